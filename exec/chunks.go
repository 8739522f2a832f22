package exec

import (
	"context"
	"iter"

	"github.com/weft/weft/exec/internal/chunks"
	"github.com/weft/weft/planner/chunk"
)

// Piece holds some consecutive rows of several inputs or outputs, by name.
type Piece map[string]Array

// Chunks says where a run in chunks gets its rows, and where it puts them. Every field is optional.
type Chunks struct {
	// Source gives the inputs to cut, a piece at a time. There must be at least one piece, and each
	// must hold the same inputs, with as many rows of one as of another. A piece may have any number
	// of rows, and is not read once the next is asked for. A program that needs a result of all the
	// rows by element, as x - mean(x) does, ranges over the Source more than once.
	//
	// Without a Source, the largest of the inputs that are bound to Go slices are cut.
	Source iter.Seq2[Piece, error]
	// Sink gets, and may keep, each chunk's rows of the outputs that run along the cut axis. In the
	// Result those outputs then have no rows. If the run fails, what Sink has got is not to be used.
	//
	// Without a Sink, those outputs are gathered in Go's memory.
	Sink func(Piece) error
	// Progress is told how many rows are done, and how many are known of so far. A row counts once for each pass.
	Progress func(done, known int64)
}

// ChunkError names the step that keeps a program from running in chunks, and says why.
type ChunkError = chunk.Error

// RunInChunks is [Program.Run] for data that does not fit in the device's memory. It cuts inputs
// between the rows of their first axis, and gives what Run would, positions and faults included; only
// floats may be grouped differently. It takes neither [Into] nor [On].
//
// A program that cannot be cut gives a [*ChunkError], before any chunk runs.
func (p *Program) RunInChunks(ctx context.Context, c Chunks, bindings ...Binding) (*Result, error) {
	result, err := p.chunks.Run(ctx, c.inner(), innerBindings(bindings))
	return publicResult(result), public(err)
}

func (c Chunks) inner() chunks.Options {
	o := chunks.Options{Progress: c.Progress}
	if c.Source != nil {
		o.Source = func(yield func(chunks.Piece, error) bool) {
			c.Source(func(piece Piece, err error) bool { return yield(chunks.Piece(piece), err) })
		}
	}
	if c.Sink != nil {
		o.Sink = func(piece chunks.Piece) error { return c.Sink(Piece(piece)) }
	}
	return o
}

// Fits reports whether the inputs, with the most that a run can foresee needing for them, are within
// the device's memory limit.
func (p *Program) Fits(bindings ...Binding) (bool, error) {
	need, err := p.inner.Footprint(innerBindings(bindings))
	return need.Total <= p.device.inner.Limit(), public(err)
}
