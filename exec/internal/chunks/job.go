package chunks

import (
	"context"
	"maps"
	"slices"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/planner/chunk"
)

// job is the state of one call.
type job struct {
	Options
	*Runner
	given  []run.Binding  // of the inputs that are not cut
	takers []*run.Program // of chunks: only the first program, if it alone can read what is given

	whole *chunk.Plan
	plan  *chunk.Plan // whole, or after a fault the one that only looks for earlier faults
	fault *fail.Fault // the first so far

	noRows   Piece // of the inputs that are cut
	settings Piece
	tables   []values       // given, on each device
	uploads  []*run.Loading // that the tables use
	totals   Piece          // of the passes so far
	gathered gathering      // the streamed outputs

	done, expected int64 // rows, over all passes
	inCallback     bool  // the caller's code is running, and a panic is the caller's own
}

// withJob calls work with a new job.
func (c *Runner) withJob(options Options, bindings []run.Binding, work func(*job) error) error {
	return use(c.programs, func() (err error) {
		j := &job{Options: options, Runner: c, totals: Piece{}}
		defer func() {
			for _, upload := range j.uploads {
				upload.Close()
			}
		}()
		defer func() {
			if j.inCallback {
				return
			}
			if value := recover(); value != nil {
				err = panics.Error(value)
			}
		}()
		if err := j.resolve(bindings); err != nil {
			return err
		}
		return work(j)
	})
}

func (j *job) resolve(bindings []run.Binding) error {
	for _, b := range bindings {
		if b.Kind == run.IntoBuffer || b.Kind == run.OnStream {
			return fail.Invalid("a run in chunks takes neither Into nor On")
		}
		b, err := j.lead().Resolve(b)
		if err != nil {
			return err
		}
		j.given = append(j.given, b)
	}
	if j.takers = j.programs; !AreOnHost(j.given) {
		j.takers = j.programs[:1]
	}
	return nil
}

// AreOnHost reports whether every binding gives an input from the host's memory.
func AreOnHost(bindings []run.Binding) bool {
	return !slices.ContainsFunc(bindings, func(b run.Binding) bool {
		return b.Kind != run.FromArray && b.Kind != run.FromSlice && b.Kind != run.FromScalar
	})
}

func (j *job) callBack(f func()) {
	j.inCallback = true
	f()
	j.inCallback = false
}

// runWhole makes every pass over the source, and then runs the steps that need their totals.
func (j *job) runWhole(ctx context.Context) (*run.Result, error) {
	if j.Source == nil {
		if err := j.cutLargest(); err != nil {
			return nil, err
		}
	}
	var rows int64
	for i := 0; i == 0 || i < len(j.plan.Passes); i++ {
		p := &pass{job: j, index: i}
		totals, err := p.run(ctx)
		switch {
		case err != nil:
			return nil, err
		case i > 0 && j.fault == nil && p.rows != rows:
			return nil, fail.Invalid("the source gave %d rows, and then %d: this program reads it %d times", rows, p.rows, len(j.plan.Passes))
		}
		maps.Copy(j.totals, totals)
		rows = p.rows
	}
	return j.finish(ctx, j.tables[0])
}

// eachPiece calls f with the pieces of the source, until it returns false or an error.
func (j *job) eachPiece(f func(Piece) (bool, error)) error {
	more := true
	j.inCallback = true
	for piece, err := range j.Source {
		if j.inCallback = false; err == nil {
			more, err = f(piece)
		}
		if err != nil || !more {
			return err
		}
		j.inCallback = true
	}
	j.inCallback = false
	return nil
}

// accept checks a piece, and readies the job for pieces like it if it is the first.
func (j *job) accept(ctx context.Context, piece Piece) (err error) {
	if j.whole == nil {
		if j.whole, err = j.splitAlong(piece.names(), chunk.InOrder); err != nil {
			return err
		}
		j.plan = j.whole
	}
	if _, err := j.lead().Footprint(slices.Concat(j.given, piece.bindings())); err != nil {
		return err
	}
	sameShape := func(a, b host.Array) bool { return slices.Equal(a.Shape, b.Shape) }
	switch {
	case len(piece) == 0:
		return fail.Invalid("a piece holds no inputs")
	case !slices.Equal(piece.names(), j.whole.Inputs):
		return fail.Invalid("a piece holds the inputs %q, but those that are cut are %q", piece.names(), j.whole.Inputs)
	case j.noRows == nil:
		return j.begin(ctx, piece.slice(0, 0))
	case !maps.EqualFunc(piece.slice(0, 0), j.noRows, sameShape):
		return fail.Invalid("a piece differs from the first in its shapes past the first axis")
	}
	return nil
}

// begin copies the inputs that are not cut to each device, and finds the settings.
func (j *job) begin(ctx context.Context, noRows Piece) (err error) {
	for _, p := range j.takers {
		tables, err := j.upload(ctx, p.Device, j.given)
		if err != nil {
			return err
		}
		j.tables = append(j.tables, tables)
	}
	j.noRows = noRows
	j.settings, err = j.evaluate(ctx, j.whole.Settings, j.tables[0], noRows.values())
	return err
}

// upload returns the bindings with their arrays on a device, where they stay until the job ends.
func (j *job) upload(ctx context.Context, d *run.Device, bindings []run.Binding) (values, error) {
	loaded := valuesOf(bindings)
	for name, b := range loaded {
		if b.Kind != run.FromArray || convert.Axes(b.Array) == 0 {
			continue
		}
		upload := d.Load(ctx, b)
		j.uploads = append(j.uploads, upload)
		if err := upload.Wait(); err != nil {
			return nil, err
		}
		loaded[name] = upload.Bindings[0]
	}
	return loaded, nil
}

// lookBefore keeps a fault if it is the first so far, and turns the job to the checks that come before it.
// The job goes on, since an earlier step may yet fail in a later chunk.
func (j *job) lookBefore(fault *fail.Fault) {
	j.fault, j.plan = fault, j.before(j.whole, fault.Check)
}

// finish runs the steps that need every chunk, and puts the result together.
func (j *job) finish(ctx context.Context, tables values) (*run.Result, error) {
	outputs, err := j.evaluate(ctx, j.plan.Final, tables, j.settings.values(), j.totals.values())
	switch {
	case err != nil:
		return nil, err
	case j.fault != nil:
		return nil, j.fault
	}
	rows, err := j.gathered.piece()
	if err != nil {
		return nil, err
	}
	maps.Copy(outputs, rows)
	return j.lead().ResultOf(outputs), nil
}
