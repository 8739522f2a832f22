package exec

import (
	"errors"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/panics"
)

// Errors to look for with [errors.Is]. After any of them, the next run works.
var (
	// ErrOutOfMemory means that the device, or its limit, has no room for what was asked.
	ErrOutOfMemory = fail.ErrOutOfMemory
	// ErrClosed means that something was used after its Close, or after that of its device.
	ErrClosed = fail.ErrClosed
	// ErrOverlap means that an output's buffer shares memory with an input or with another output.
	ErrOverlap = fail.ErrOverlap
	// ErrWrongDevice means that a buffer, a pointer or a stream belongs to another device.
	ErrWrongDevice = fail.ErrWrongDevice
	// ErrTooSmall means that an output does not fit in the buffer given for it.
	ErrTooSmall = fail.ErrTooSmall
	// ErrInvalid means a name, a type or a shape that does not suit its use, or an input with no data.
	ErrInvalid = fail.ErrInvalid
	// ErrInternal means a bug in Weft. The error holds the stack, for a report.
	ErrInternal = panics.ErrInternal
)

// DriverError is the failure of a call to the CUDA driver.
type DriverError struct {
	Call string // such as "cuMemAlloc_v2"
	Code int    // the CUresult
	Text string // the driver's own words
}

// Error names the call and says what the driver said.
func (e *DriverError) Error() string {
	return (&driver.Error{Call: e.Call, Code: driver.Code(e.Code), Text: e.Text}).Error()
}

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
	OverLimit      = ir.OverLimit
)

// Fault is an error in the data: an index out of range, say, or lengths that disagree. Of several,
// a run reports that of the earliest step, and there the lowest position.
type Fault struct {
	Step     string // or the input at fault
	Cause    Cause
	Position int64 // in the step's result, or -1 if the fault has none
	Values   []int64
	Turns    []Turn // of the loops around the step, the outermost first
	message  string
}

// Turn is one turn of a loop. Turns are numbered from 0.
type Turn struct {
	Loop   string
	Number int64
}

// Error names the step, the cause, the values, the position and the turn.
func (f *Fault) Error() string { return f.inner().Error() }

// Is makes a fault whose cause is memory match [ErrOutOfMemory].
func (f *Fault) Is(target error) bool { return f.inner().Is(target) }

func (f *Fault) inner() *fail.Fault {
	inner := &fail.Fault{Step: f.Step, Cause: f.Cause, Position: f.Position, Values: f.Values, Message: f.message}
	for _, turn := range f.Turns {
		inner.Turns = append(inner.Turns, fail.Turn(turn))
	}
	return inner
}

// public returns err such that errors.As finds this package's types in it.
func public(err error) error {
	if f, ok := errors.AsType[*fail.Fault](err); ok {
		fault := &Fault{Step: f.Step, Cause: f.Cause, Position: f.Position, Values: f.Values, message: f.Message}
		for _, turn := range f.Turns {
			fault.Turns = append(fault.Turns, Turn(turn))
		}
		return fault
	}
	if e, ok := errors.AsType[*driver.Error](err); ok {
		return &withDriverError{err, &DriverError{Call: e.Call, Code: int(e.Code), Text: e.Text}}
	}
	return err
}

type withDriverError struct {
	error
	cause *DriverError
}

func (e *withDriverError) Unwrap() []error { return []error{e.error, e.cause} }
