// Package fail holds the errors that the parts of exec share. Package exec documents them.
package fail

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/graph/ir"
)

// The errors to look for with errors.Is.
var (
	ErrOutOfMemory = errors.New("out of memory")
	ErrClosed      = errors.New("closed")
	ErrOverlap     = errors.New("buffers overlap")
	ErrWrongDevice = errors.New("wrong device")
	ErrTooSmall    = errors.New("buffer too small")
	ErrInvalid     = errors.New("invalid argument")
)

// Invalid returns an ErrInvalid.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// NoRoom returns the ErrOutOfMemory of an allocation.
func NoRoom(size int64, reason error) error {
	return fmt.Errorf("%w: no room for %d bytes: %w", ErrOutOfMemory, size, reason)
}

// Closed returns an ErrClosed.
func Closed(what string) error { return fmt.Errorf("the %s is %w", what, ErrClosed) }

// About says which input or output err concerns.
func About(name string, err error) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		fault.Step = name
		return fault
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Fault is an error in the data.
type Fault struct {
	Step     string
	Cause    ir.Cause
	Position int64
	Values   []int64
	Message  string
	Turns    []Turn // of the loops around the step, the outermost first
	Check    int    // the Fault.Place of the check that failed, if one did
}

// Turn is one turn of a loop. See exec.Turn.
type Turn struct {
	Loop   string
	Number int64
}

// NoPosition is the Position of a fault that has none.
const NoPosition = -1

// Length returns the fault of lengths that disagree.
func Length(message string, values ...int64) *Fault {
	return &Fault{Cause: ir.BadLength, Position: NoPosition, Values: values, Message: message}
}

func (f *Fault) Error() string {
	text := f.Message
	if f.Step != "" {
		text = f.Step + ": " + text
	}
	if f.Position != NoPosition {
		text += fmt.Sprintf(", at position %d", f.Position)
	}
	for _, turn := range slices.Backward(f.Turns) {
		if f.Cause != ir.OverLimit || turn.Loop != f.Step {
			text += fmt.Sprintf(", in turn %d of %s", turn.Number, turn.Loop)
		}
	}
	return text
}

// Is makes a fault whose cause is memory match ErrOutOfMemory.
func (f *Fault) Is(target error) bool { return target == ErrOutOfMemory && f.Cause == ir.OutOfMemory }
