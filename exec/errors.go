package exec

import (
	"errors"
	"fmt"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/elem"
)

// Errors to look for with [errors.Is]. After any of them, the next run works.
var (
	// ErrOutOfMemory means that the device, or its limit, has no room for what was asked.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrClosed means that something was used after its Close, or after that of its device.
	ErrClosed = errors.New("closed")
	// ErrOverlap means that an output's buffer shares memory with an input or with another output.
	ErrOverlap = errors.New("buffers overlap")
	// ErrWrongDevice means that a buffer, a pointer or a stream belongs to another device.
	ErrWrongDevice = errors.New("wrong device")
	// ErrTooSmall means that an output does not fit in the buffer given for it.
	ErrTooSmall = errors.New("buffer too small")
	// ErrInvalid means a name, a type or a shape that does not suit its use, or an input with no data.
	ErrInvalid = errors.New("invalid argument")
)

// DriverError is the failure of a call to the CUDA driver.
type DriverError = driver.Error

// Cause is the kind of a [Fault].
type Cause = ir.Cause

// The causes of faults.
const (
	OutOfRange     = ir.OutOfRange
	DivisionByZero = ir.DivisionByZero
	Empty          = ir.Empty
	Negative       = ir.Negative
	BadOffsets     = ir.BadOffsets
	BadLength      = ir.BadLength
	OutOfMemory    = ir.OutOfMemory
)

// Fault is an error in the data: an index out of range, say, or lengths that disagree. Of several,
// a run reports that of the earliest step, and there the lowest position.
type Fault struct {
	Step     string // or the input at fault
	Cause    Cause
	Position int64 // in the step's result, or -1 if the fault has none
	Values   []int64
	message  string
	check    int // the place of the check that failed, if one did
}

const noPosition = -1

// Error names the step, the cause, the values and the position.
func (f *Fault) Error() string {
	text := f.message
	if f.Step != "" {
		text = f.Step + ": " + text
	}
	if f.Position != noPosition {
		text += fmt.Sprintf(", at position %d", f.Position)
	}
	return text
}

// Is makes a fault whose cause is memory match [ErrOutOfMemory].
func (f *Fault) Is(target error) bool { return target == ErrOutOfMemory && f.Cause == OutOfMemory }

// checkFault describes the failure of a check.
func checkFault(check *ir.Node, failed *failure) *Fault {
	f := &Fault{Step: check.Fault.Step, Cause: check.Fault.Cause, Position: failed.Position, check: check.Fault.Place}
	if check.Scalar() {
		f.Position = noPosition
	}
	var shown []any
	for i, operand := range check.Args[1:] {
		value := failed.Values[i]
		f.Values = append(f.Values, value)
		if operand.Type == elem.U64 {
			shown = append(shown, uint64(value))
		} else {
			shown = append(shown, value)
		}
	}
	f.message = fmt.Sprintf(check.Fault.Format, shown...)
	return f
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

func noRoom(size int64, reason error) error {
	return fmt.Errorf("%w: no room for %d bytes: %w", ErrOutOfMemory, size, reason)
}

func closed(what string) error { return fmt.Errorf("the %s is %w", what, ErrClosed) }

// about says which input or output err concerns.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		fault.Step = name
		return fault
	}
	return fmt.Errorf("%s: %w", name, err)
}
