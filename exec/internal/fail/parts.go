package fail

import "fmt"

// InRow is a fault in a part, with the row that brings it on, or -1.
type InRow struct {
	*Fault
	Row int64
}

func (e *InRow) Unwrap() error { return e.Fault }

// Mismatch says why one of some partials cannot be used.
type Mismatch struct {
	Index  int
	Reason string
}

func (e *Mismatch) Error() string { return fmt.Sprintf("partial %d: %s", e.Index+1, e.Reason) }
