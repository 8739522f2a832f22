package chunks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/planner/chunk"
)

// pass is the state of one call to [Runner.Run].
type pass struct {
	Options
	*Runner
	split *split

	given   []run.Binding  // of the inputs that are not cut
	uploads []*run.Loading // that those bindings use
	noRows  Piece          // of the inputs that are cut
	uneven  bool           // the last piece had more rows of one input than of another
	budget  budget

	soFar       *run.Result // the partials
	fault       *fail.Fault // the first so far; split then only looks for earlier ones
	gathered    map[string]*convert.Builder
	held        int64 // bytes in gathered
	done, known int64

	inCallback bool // the caller's code is running, and a panic is the caller's own
}

func (r *pass) release() {
	r.soFar.Close()
	for _, upload := range r.uploads {
		upload.Close()
	}
}

// begin readies the run for pieces like the first.
func (r *pass) begin(ctx context.Context, first Piece) (err error) {
	r.noRows, r.gathered = first.slice(0, 0), map[string]*convert.Builder{}
	for i, b := range r.given {
		if b.Kind != run.FromArray || convert.Axes(b.Array) == 0 {
			continue
		}
		upload := r.program.Device.Load(ctx, b)
		r.uploads = append(r.uploads, upload)
		if err := upload.Wait(); err != nil {
			return err
		}
		r.given[i] = upload.Bindings[0]
	}
	if r.soFar, err = r.split.start.Run(ctx, slices.Concat(r.given, r.noRows.bindings())...); err != nil {
		return err
	}
	fixed, err := r.footprint(r.noRows)
	r.budget = newBudget(r.program.Device.Limit(), fixed)
	return err
}

// bindings returns all that one of the split's programs takes, given the rows of the inputs that are cut.
func (r *pass) bindings(p *run.Program, rows []run.Binding) []run.Binding {
	same := func(name string) string { return name }
	return slices.Concat(r.given, rows, r.split.partialsFor(p, r.soFar, same))
}

func (r *pass) footprint(rows Piece) (int64, error) {
	need, err := r.split.chunk.Footprint(r.bindings(r.split.chunk, rows.bindings()))
	return need.Total, err
}

// accept checks a piece, and begins the run if it is the first.
func (r *pass) accept(ctx context.Context, piece Piece) (err error) {
	first := r.split == nil
	if first {
		if r.split, err = r.splitAlong(piece.names()); err != nil {
			return err
		}
	}
	if _, err := r.program.Footprint(slices.Concat(r.given, piece.bindings())); err != nil {
		return err
	}
	sameShape := func(a, b host.Array) bool { return slices.Equal(a.Shape, b.Shape) }
	switch {
	case len(piece) == 0:
		return fail.Invalid("a piece holds no inputs")
	case first:
		return r.begin(ctx, piece)
	case r.uneven:
		return fail.Invalid("a piece holds more rows of one input than of another")
	case !slices.Equal(piece.names(), r.noRows.names()) || !maps.EqualFunc(piece.slice(0, 0), r.noRows, sameShape):
		return fail.Invalid("a piece differs from the first in its inputs, or in their shapes past the first axis")
	}
	return nil
}

// runPiece cuts a piece into chunks, and loads each while the one before it runs.
func (r *pass) runPiece(ctx context.Context, piece Piece) error {
	if err := r.accept(ctx, piece); err != nil {
		return err
	}
	rows, even := piece.rows()
	r.uneven, r.known = !even, r.known+int64(rows)
	for current := r.cut(ctx, piece, 0); current != nil; {
		var next *span
		if current.end < rows {
			next = r.cut(ctx, piece, current.end)
		}
		err := r.runChunk(ctx, current)
		current.Close()
		if err != nil && next != nil {
			next.Close()
		}
		switch {
		case err == nil:
			current = next
		case errors.Is(err, errTooLarge) && current.end-current.start > 1:
			r.budget.halve(piece, current.start, current.end)
			current = r.cut(ctx, piece, current.start)
		default:
			return err
		}
	}
	return nil
}

// errTooLarge means that a smaller chunk should be tried, if there is one.
var errTooLarge = errors.New("even a chunk of one row does not fit")

func (r *pass) runChunk(ctx context.Context, s *span) error {
	result, err := r.compute(ctx, s)
	if err != nil {
		return err
	}
	defer result.Close()
	rows, err := pieceOf(result, r.split.Streamed)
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
	if err = r.deliver(rows); err == nil && r.Progress != nil {
		r.callBack(func() { r.Progress(r.done, r.known) })
	}
	return err
}

// compute runs the kernels of one chunk. After a fault the run goes on, since an earlier step may
// yet fail in a later chunk.
func (r *pass) compute(ctx context.Context, s *span) (*run.Result, error) {
	for {
		var result *run.Result
		err := s.Wait()
		if err == nil {
			result, err = r.split.chunk.Run(ctx, r.bindings(r.split.chunk, s.Bindings)...)
		}
		if fault, ok := errors.AsType[*fail.Fault](err); ok {
			err = r.lookBefore(fault)
		} else if errors.Is(err, fail.ErrOutOfMemory) {
			return nil, fmt.Errorf("%w: %w", errTooLarge, err)
		}
		if err != nil || result != nil {
			return result, err
		}
	}
}

// lookBefore keeps a chunk's fault, and turns the run to the checks that come before it. If there are
// none, it returns the fault.
func (r *pass) lookBefore(fault *fail.Fault) (err error) {
	check, whole := r.split.Checks[fault.Check], r.split.Plan
	if check.Base != "" {
		base, err := r.soFar.Scalar(run.Ref{Name: check.Base}, elem.I64)
		if err != nil {
			return err
		}
		fault.Position += base.Int()
	}
	if r.fault = fault; check.Place == 0 {
		return fault
	}
	r.split, err = r.keepSplit(keyOf(r.noRows.names(), check.Place), func() (*chunk.Plan, error) {
		return whole.Before(check.Place)
	})
	return err
}

func (r *pass) callBack(f func()) {
	r.inCallback = true
	f()
	r.inCallback = false
}

// deliver passes on a chunk's rows of the outputs.
func (r *pass) deliver(rows Piece) (err error) {
	for name, a := range rows {
		if r.gathered[name] == nil {
			r.gathered[name] = convert.BuilderLike(a, nil)
		}
	}
	if r.Sink != nil && len(rows) > 0 {
		r.callBack(func() { err = r.Sink(rows) })
		return err
	}
	// A slice that grows needs room for its copy too.
	r.held += rows.bytes()
	if err := hostmem.Check(r.held); err != nil {
		return fail.NoRoom(r.held, err)
	}
	for name, a := range rows {
		r.gathered[name].Append(a)
	}
	return nil
}

// finish runs the steps that need every chunk, and puts the result together.
func (r *pass) finish(ctx context.Context) (*run.Result, error) {
	if r.split == nil {
		return nil, fail.Invalid("the source gave no piece, not even one with no rows")
	}
	final, err := r.split.final.Run(ctx, r.bindings(r.split.final, r.noRows.bindings())...)
	if err != nil {
		return nil, err
	}
	defer final.Close()
	if r.fault != nil {
		return nil, r.fault
	}
	outputs, err := pieceOf(final, final.Names())
	if err != nil {
		return nil, err
	}
	for name, rows := range r.gathered {
		if outputs[name], err = rows.Array(); err != nil {
			return nil, err
		}
	}
	return r.program.ResultOf(outputs), nil
}
