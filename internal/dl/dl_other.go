//go:build !linux

package dl

import "errors"

var errSystem = errors.New("GPUs are supported on Linux only")

func open(string) (uintptr, error)            { return 0, errSystem }
func symbol(uintptr, string) (uintptr, error) { return 0, errSystem }
func call(uintptr, []uintptr) uintptr         { panic(errSystem) }

// Disable fails: no library can be loaded on this system.
func (*Library) Disable(string) error { return errSystem }
