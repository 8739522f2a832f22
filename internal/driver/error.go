package driver

import "fmt"

// Code is a CUresult.
type Code int32

// The codes that Weft tells apart.
const (
	InvalidValue   Code = 1
	OutOfMemory    Code = 2
	StubLibrary    Code = 34
	NoDevice       Code = 100
	InvalidDevice  Code = 101
	InvalidImage   Code = 200
	NoBinary       Code = 209
	NotReady       Code = 600
	IllegalAddress Code = 700
	DriverMismatch Code = 803
)

// Error returns the code's number, so that errors.Is can look for a Code.
func (c Code) Error() string { return fmt.Sprintf("CUDA error %d", int32(c)) }

// Error is the failure of a call to the driver.
type Error struct {
	Call string
	Code Code
	Text string // the driver's own words
}

// Error names the call and says what the driver said.
func (e *Error) Error() string { return fmt.Sprintf("%s: %s (%v)", e.Call, e.Text, e.Code) }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }
