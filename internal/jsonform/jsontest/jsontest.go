// Package jsontest lets tests compare arrays as JSON text.
package jsontest

import (
	"bufio"
	"strings"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/jsonform"
)

// Text returns a as JSON.
func Text(a host.Array) string {
	var text strings.Builder
	buffered := bufio.NewWriter(&text)
	jsonform.WriteRow(buffered, a, 0, 0)
	_ = buffered.Flush() // A strings.Builder takes every write.
	return text.String()
}
