// Package panics turns a panic in Weft's own code into an error, so that a bug in Weft fails one call
// and not the process that made it.
package panics

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrInternal is what every error from this package matches.
var ErrInternal = errors.New("internal error in Weft")

// Recover stops a panic and puts it in *err. It must be deferred directly.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = Error(value)
	}
}

// Error describes a recovered value. Called while the panic is handled, it includes the stack.
func Error(value any) error {
	return fmt.Errorf("%w, please report it: %v\n%s", ErrInternal, value, debug.Stack())
}

// Catch calls f, and returns its error or its panic.
func Catch(f func() error) (err error) {
	defer Recover(&err)
	return f()
}
