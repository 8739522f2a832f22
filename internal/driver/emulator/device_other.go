//go:build !linux

package emulator

import (
	"errors"

	"github.com/weft/weft/internal/driver"
)

// New fails on this system.
func New(Options) (driver.Driver, error) { return nil, errors.New("the emulator needs Linux") }
