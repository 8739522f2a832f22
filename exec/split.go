package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/exec/internal/chunks"
	"github.com/weft/weft/exec/internal/fail"
)

// Split is a program that runs on parts of its rows: in any order, on any devices, in any processes.
// It serves many goroutines at once, until its program is closed.
//
// Run each part, merge their partials in the order of the parts, and finish the result. If [Split.Passes] is more
// than one, go from each pass to the next by [Split.Next] before that.
type Split struct{ inner *chunks.Split }

// Partial sums up some consecutive parts. Package arrowio reads and writes it. Its fields must not be changed.
type Partial struct {
	// Program is a digest of the graph and of Inputs, which names the inputs that are cut.
	Program string
	Inputs  []string
	// Tables holds a digest of each other array that was bound from the host's memory.
	Tables map[string]string

	// Pass counts from 0. IsStart marks a partial that [Split.Next] made, for a pass that is yet to be run.
	Pass    int
	IsStart bool
	// After the first pass, it stands for the parts from First up to End, out of Parts.
	First, End, Parts int
	// Rows is the number of rows in those parts.
	Rows int64
	// Sunk says that a Sink took their rows of the outputs.
	Sunk bool

	// Settings holds the parameters, and the sizes that are not cut.
	// Totals holds what earlier passes found in all parts, and Carries what they found in the parts before these.
	// Values holds what this pass found, and Outputs the rows of [Split.Streamed] that no Sink has taken.
	Settings, Totals, Carries, Values, Outputs map[string]Array
}

// Split returns the program cut between the rows of the named inputs, or else a [*ChunkError].
// Every part needs all of each other input.
func (p *Program) Split(inputs ...string) (*Split, error) {
	if len(inputs) == 0 {
		return nil, fail.Invalid("name the inputs to cut")
	}
	s, err := p.chunks.Split(inputs)
	if err != nil {
		return nil, err
	}
	return &Split{s}, nil
}

// Inputs returns the names of the inputs that are cut, sorted.
func (s *Split) Inputs() []string { return slices.Clone(s.inner.Plan.Inputs) }

// Streamed returns the names of the outputs that run along the cut axis. The last pass gives each part's rows of those.
func (s *Split) Streamed() []string { return slices.Clone(s.inner.Plan.Streamed) }

// Passes returns how often each part must be run. Reductions, bins, a top-k and groups take one pass. A step
// takes another if it needs such a result, as x - mean(x) does, or the rows before it, as a scan or an index does.
func (s *Split) Passes() int { return len(s.inner.Plan.Passes) }

// Run makes one pass over a part. For the first pass start is nil, and after that it is what [Split.Next] gave for this part.
//
// The part's rows come from c.Source, or else from the Go slices that are bound to the inputs that are cut. A part
// that does not fit runs in chunks. Bad data gives a [*PartFault].
func (s *Split) Run(ctx context.Context, start *Partial, c Chunks, bindings ...Binding) (*Partial, error) {
	p, err := s.inner.Run(ctx, (*chunks.Partial)(start), c.inner(), innerBindings(bindings))
	return publicPartial(p, err)
}

// Merge returns the partial of consecutive parts together. It is associative, but for the rounding of floats.
func (s *Split) Merge(ctx context.Context, parts ...*Partial) (*Partial, error) {
	return publicPartial(s.inner.Merge(ctx, innerPartials(parts)))
}

// Next takes the partials of all the parts, in order, and returns the start of each part's next pass.
func (s *Split) Next(ctx context.Context, parts ...*Partial) (starts []*Partial, err error) {
	made, err := s.inner.Next(ctx, innerPartials(parts))
	for _, start := range made {
		starts = append(starts, (*Partial)(start))
	}
	return starts, publicOfParts(err)
}

// Finish returns what [Program.Run] would for all the rows, given their merged partial from the last pass.
// The parameters are those of the parts. Bind only the inputs, not cut, that the remaining steps read.
func (s *Split) Finish(ctx context.Context, whole *Partial, bindings ...Binding) (*Result, error) {
	result, err := s.inner.Finish(ctx, (*chunks.Partial)(whole), innerBindings(bindings))
	return publicResult(result), publicOfParts(err)
}

// PartFault is a [Fault] in one part. Its Position counts from the start of the part.
type PartFault struct {
	*Fault
	Row int64 // of the part, from 0, that brings it on; or -1 if no row does
}

// Error names the row, and then the fault.
func (f *PartFault) Error() string {
	if f.Row < 0 {
		return f.Fault.Error()
	}
	fault := *f.Fault
	fault.Position = fail.NoPosition
	return fmt.Sprintf("row %d: %v", f.Row, &fault)
}

// Unwrap returns the fault.
func (f *PartFault) Unwrap() error { return f.Fault }

// PartialError says why a partial does not go with a program, its parameters or the other partials. It matches [ErrInvalid].
type PartialError struct {
	Index  int // among the partials of the call
	Reason string
}

// Error says which partial it is, and why.
func (e *PartialError) Error() string { return (*fail.Mismatch)(e).Error() }

// Unwrap returns [ErrInvalid].
func (e *PartialError) Unwrap() error { return ErrInvalid }

func innerPartials(parts []*Partial) (inner []*chunks.Partial) {
	for _, p := range parts {
		inner = append(inner, (*chunks.Partial)(p))
	}
	return inner
}

func publicPartial(p *chunks.Partial, err error) (*Partial, error) {
	if err != nil {
		return nil, publicOfParts(err)
	}
	return (*Partial)(p), nil
}

// publicOfParts is public for the errors of a Split.
func publicOfParts(err error) error {
	if e, ok := errors.AsType[*fail.Mismatch](err); ok {
		return (*PartialError)(e)
	}
	if e, ok := errors.AsType[*fail.InRow](err); ok {
		fault, _ := errors.AsType[*Fault](public(e.Fault))
		return &PartFault{fault, e.Row}
	}
	return public(err)
}
