package exec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/planner/chunk"
)

// chunkedRun is the state of one call to RunInChunks.
type chunkedRun struct {
	Chunks
	program *Program
	split   *split

	given   []Binding  // of the inputs that are not cut
	uploads []*loading // that those bindings use
	noRows  Piece      // of the inputs that are cut
	uneven  bool       // the last piece had more rows of one input than of another
	budget  budget

	soFar       *Result // the partials
	fault       *Fault  // the first so far; split then only looks for earlier ones
	gathered    map[string]*convert.Builder
	held        int64 // bytes in gathered
	done, known int64
}

func (r *chunkedRun) release() {
	r.soFar.Close()
	for _, upload := range r.uploads {
		upload.close()
	}
}

// begin readies the run for pieces like the first.
func (r *chunkedRun) begin(ctx context.Context, first Piece) (err error) {
	r.noRows, r.gathered = first.slice(0, 0), map[string]*convert.Builder{}
	for i, b := range r.given {
		if b.kind != fromArray || convert.Axes(b.array) == 0 {
			continue
		}
		upload := r.program.device.load(ctx, Piece{b.name: b.array})
		r.uploads = append(r.uploads, upload)
		if err := upload.wait(); err != nil {
			return err
		}
		r.given[i] = upload.bindings[0]
	}
	if r.soFar, err = r.split.start.Run(ctx, slices.Concat(r.given, r.noRows.bindings())...); err != nil {
		return err
	}
	fixed, err := r.footprint(r.noRows)
	r.budget = newBudget(r.program.device.pool.limit, fixed)
	return err
}

// bindings returns all that one of the split's programs takes, given the rows of the inputs that are cut.
func (r *chunkedRun) bindings(p *Program, rows []Binding) []Binding {
	same := func(name string) string { return name }
	return slices.Concat(r.given, rows, r.split.partialsFor(p, r.soFar, same))
}

func (r *chunkedRun) footprint(rows Piece) (int64, error) {
	return r.split.chunk.footprint(r.bindings(r.split.chunk, rows.bindings()))
}

// accept checks a piece, and begins the run if it is the first.
func (r *chunkedRun) accept(ctx context.Context, piece Piece) (err error) {
	first := r.split == nil
	if first {
		if r.split, err = r.program.split(piece.names()); err != nil {
			return err
		}
	}
	if _, err := r.program.footprint(slices.Concat(r.given, piece.bindings())); err != nil {
		return err
	}
	sameShape := func(a, b Array) bool { return slices.Equal(a.Shape, b.Shape) }
	switch {
	case len(piece) == 0:
		return invalid("a piece holds no inputs")
	case first:
		return r.begin(ctx, piece)
	case r.uneven:
		return invalid("a piece holds more rows of one input than of another")
	case !slices.Equal(piece.names(), r.noRows.names()) || !maps.EqualFunc(piece.slice(0, 0), r.noRows, sameShape):
		return invalid("a piece differs from the first in its inputs, or in their shapes past the first axis")
	}
	return nil
}

// runPiece cuts a piece into chunks, and loads each while the one before it runs.
func (r *chunkedRun) runPiece(ctx context.Context, piece Piece) error {
	if err := r.accept(ctx, piece); err != nil {
		return err
	}
	rows, even := piece.rows()
	r.uneven, r.known = !even, r.known+int64(rows)
	for current := r.cut(ctx, piece, 0); current != nil; {
		var next *stretch
		if current.end < rows {
			next = r.cut(ctx, piece, current.end)
		}
		err := r.runChunk(ctx, current)
		current.close()
		if err != nil && next != nil {
			next.close()
		}
		switch {
		case err == nil:
			current = next
		case errors.Is(err, errTooLarge) && current.end-current.start > 1:
			r.budget.input = piece.bytesOf(current.start, current.end) / 2
			current = r.cut(ctx, piece, current.start)
		default:
			return err
		}
	}
	return nil
}

// errTooLarge means that a smaller chunk should be tried, if there is one.
var errTooLarge = errors.New("even a chunk of one row does not fit")

func (r *chunkedRun) runChunk(ctx context.Context, s *stretch) error {
	result, err := r.compute(ctx, s)
	if err != nil {
		return err
	}
	defer result.Close()
	rows, err := result.piece(r.split.Streamed)
	if err != nil {
		return err
	}
	merge := r.split.merge
	later := r.split.partialsFor(merge, result, chunk.Later)
	merged, err := merge.Run(ctx, append(r.bindings(merge, r.noRows.bindings()), later...)...)
	if err != nil {
		return err
	}
	r.soFar.Close()
	r.soFar, r.done = merged, r.done+int64(s.end-s.start)
	return r.deliver(rows)
}

// compute runs the kernels of one chunk. After a fault the run goes on, since an earlier step may
// yet fail in a later chunk.
func (r *chunkedRun) compute(ctx context.Context, s *stretch) (*Result, error) {
	for {
		var result *Result
		err := s.wait()
		if err == nil {
			result, err = r.split.chunk.Run(ctx, r.bindings(r.split.chunk, s.bindings)...)
		}
		if fault, ok := errors.AsType[*Fault](err); ok {
			err = r.lookBefore(fault)
		} else if errors.Is(err, ErrOutOfMemory) {
			return nil, fmt.Errorf("%w: %w", errTooLarge, err)
		}
		if err != nil || result != nil {
			return result, err
		}
	}
}

// lookBefore keeps a chunk's fault, and turns the run to the checks that come before it. If there are
// none, it returns the fault.
func (r *chunkedRun) lookBefore(fault *Fault) (err error) {
	check, whole := r.split.Checks[fault.check], r.split.Plan
	if check.Base != "" {
		fault.Position += r.soFar.parts[r.soFar.program.outputNamed[check.Base].values].scalar.Int()
	}
	if r.fault = fault; check.Place == 0 {
		return fault
	}
	r.split, err = r.program.keepSplit(keyOf(r.noRows.names(), check.Place), func() (*chunk.Plan, error) {
		return whole.Before(check.Place)
	})
	return err
}

// deliver passes on a chunk's rows of the outputs.
func (r *chunkedRun) deliver(rows Piece) error {
	if r.Progress != nil {
		defer r.Progress(r.done, r.known)
	}
	for name, a := range rows {
		if r.gathered[name] == nil {
			r.gathered[name] = convert.BuilderLike(a, nil)
		}
	}
	if r.Sink != nil && len(rows) > 0 {
		return r.Sink(rows)
	}
	// A slice that grows needs room for its copy too.
	r.held += rows.bytes()
	if err := hostmem.Check(r.held); err != nil {
		return noRoom(r.held, err)
	}
	for name, a := range rows {
		r.gathered[name].Append(a)
	}
	return nil
}

// finish runs the steps that need every chunk, and puts the result together.
func (r *chunkedRun) finish(ctx context.Context) (*Result, error) {
	if r.split == nil {
		return nil, invalid("the source gave no piece, not even one with no rows")
	}
	final, err := r.split.final.Run(ctx, r.bindings(r.split.final, r.noRows.bindings())...)
	if err != nil {
		return nil, err
	}
	defer final.Close()
	if r.fault != nil {
		return nil, r.fault
	}
	outputs, err := final.piece(final.Names())
	if err != nil {
		return nil, err
	}
	for name, rows := range r.gathered {
		if outputs[name], err = rows.Array(); err != nil {
			return nil, err
		}
	}
	return r.program.resultOf(outputs), nil
}

// piece copies outputs to Go's memory.
func (r *Result) piece(names []string) (_ Piece, err error) {
	arrays := Piece{}
	for _, name := range names {
		if arrays[name], err = r.program.device.array(r.value(r.program.outputNamed[name])); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

// resultOf returns a result whose outputs lie in Go's memory.
func (p *Program) resultOf(outputs Piece) *Result {
	result := &Result{program: p, parts: make([]part, len(p.results.nodes))}
	for name, a := range outputs {
		out := p.outputNamed[name]
		for i, at := range append([]int{out.values}, out.offsets...) {
			v := vectorsOf(a)[i]
			result.parts[at] = part{scalar: elem.Scalar{Type: v.Type}, len: int64(v.Len()), data: v.Data}
		}
		if out.Values.Scalar() {
			result.parts[out.values].scalar = a.Values.At(0)
		}
		sizes := slices.Clone(a.Shape)
		for _, level := range a.Offsets {
			sizes = append(sizes, level.Len()-1)
		}
		for axis, at := range out.shape {
			result.parts[at] = part{scalar: elem.Int(elem.Index, int64(sizes[axis])), len: 1}
		}
	}
	return result
}
