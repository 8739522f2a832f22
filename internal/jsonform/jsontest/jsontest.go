// Package jsontest lets tests compare arrays as JSON text.
package jsontest

import (
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/jsonform"
)

// Text returns a as JSON.
func Text(a host.Array) string { return string(jsonform.AppendRow(nil, a, 0, 0)) }
