package exec

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/weft/weft/planner/chunk"
)

// Piece holds some consecutive rows of several inputs or outputs, by name.
type Piece map[string]Array

// Chunks says where a run in chunks gets its rows, and where it puts them. Every field is optional.
type Chunks struct {
	// Source gives the inputs to cut, a piece at a time. There must be at least one piece, and each
	// must hold the same inputs, with as many rows of one as of another. A piece may have any number
	// of rows, and is not read once the next is asked for.
	//
	// Without a Source, the largest of the inputs that are bound to Go slices are cut.
	Source iter.Seq2[Piece, error]
	// Sink gets, and may keep, each chunk's rows of the outputs that run along the cut axis. In the
	// Result those outputs then have no rows. If the run fails, what Sink has got is not to be used.
	//
	// Without a Sink, those outputs are gathered in Go's memory.
	Sink func(Piece) error
	// Progress is told how many rows are done, and how many are known of so far.
	Progress func(done, known int64)
}

// ChunkError names the step that keeps a program from running in chunks, and says why.
type ChunkError = chunk.Error

// RunInChunks is [Program.Run] for data that does not fit in the device's memory. It cuts inputs
// between the rows of their first axis, and gives what Run would, positions and faults included; only
// floats may be grouped differently. It takes neither [Into] nor [On].
//
// A program that cannot be cut gives a [*ChunkError], before any chunk runs.
func (p *Program) RunInChunks(ctx context.Context, chunks Chunks, bindings ...Binding) (*Result, error) {
	if !p.gate.enter() {
		return nil, closed("program")
	}
	defer p.gate.leave()
	if slices.ContainsFunc(bindings, func(b Binding) bool { return b.kind == intoBuffer || b.kind == onStream }) {
		return nil, invalid("a run in chunks takes neither Into nor On")
	}
	r := &chunkedRun{Chunks: chunks, program: p, given: slices.Clone(bindings)}
	defer r.release()
	if r.Source == nil {
		if err := r.cutLargest(); err != nil {
			return nil, err
		}
	}
	for piece, err := range r.Source {
		if err == nil {
			err = r.runPiece(ctx, piece)
		}
		if err != nil {
			return nil, err
		}
	}
	return r.finish(ctx)
}

// cutLargest makes the Source from bindings. It cuts the largest inputs that can be, until the rest
// leave most of the memory to the chunks.
func (r *chunkedRun) cutLargest() error {
	p := r.program
	if _, err := p.footprint(r.given); err != nil {
		return err
	}
	arrays := Piece{}
	for _, b := range r.given {
		if b.kind == fromArray {
			arrays[b.name] = b.array
		}
	}
	groups := slices.DeleteFunc(chunk.Groups(p.main.Source), func(names []string) bool { return len(arrays.only(names)) < len(names) })
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(arrays.only(b).bytes(), arrays.only(a).bytes()) })

	var names []string
	var refusal error
	rest := arrays.bytes()
	for _, group := range groups {
		if names != nil && rest <= p.device.pool.limit/4 {
			break
		}
		if _, err := p.split(slices.Concat(names, group)); err != nil {
			refusal = cmp.Or(refusal, err)
		} else if size := arrays.only(group).bytes(); refusal == nil || size > p.device.pool.limit/4 {
			names, rest = append(names, group...), rest-size
		}
	}
	if names == nil || rest >= p.device.pool.limit && refusal != nil {
		return cmp.Or[error](refusal, &ChunkError{Step: "the inputs", Reason: "none is in a Go slice and has a first axis of a named size"})
	}
	r.given = slices.DeleteFunc(r.given, func(b Binding) bool { return slices.Contains(names, b.name) })
	r.Source = func(yield func(Piece, error) bool) { yield(arrays.only(names), nil) }
	return nil
}
