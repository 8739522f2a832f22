package run

import (
	"context"
	"errors"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/planner"
)

// Observation is what one warm run did.
type Observation struct {
	Plan      *planner.Plan
	Counts    backend.Counts
	Bytes     []int64            // that each kernel reads and writes
	Intervals []backend.Interval // one for each launch
	Turns     []int64            // by loop
}

// Observe counts and traces a run of its own, which other goroutines' runs do not show up in.
func (p *Program) Observe(ctx context.Context, bindings []Binding) (o Observation, err error) {
	err = p.Use(func() (err error) {
		defer panics.Recover(&err)
		q, counts, err := p.kernels.NewCountedQueue()
		if err != nil {
			return err
		}
		r := p.newRun(q)
		defer func() { err = errors.Join(err, r.close()) }()
		if err := r.bind(bindings); err != nil {
			return err
		}
		o, err = r.observe(ctx, counts)
		return err
	})
	return o, err
}

func (r *Run) observe(ctx context.Context, counts func() backend.Counts) (o Observation, err error) {
	if err := r.execute(ctx); err != nil {
		return o, err
	}
	cold := counts()
	if err := r.execute(ctx); err != nil {
		return o, err
	}
	all, f := counts(), r.main
	o.Plan, o.Bytes = f.Plan, make([]int64, len(f.Kernels))
	o.Counts = backend.Counts{
		Launches: all.Launches - cold.Launches, Waits: all.Waits - cold.Waits, Allocations: all.Allocations - cold.Allocations,
	}
	for i, k := range f.Kernels {
		for _, b := range k.Buffers {
			o.Bytes[i] += f.bytesHeld(b)
		}
	}
	if o.Turns, err = f.turns(ctx, f.Loops); err == nil && len(f.Kernels) > 0 {
		o.Intervals, err = f.launcher.Trace(ctx)
	}
	return o, err
}

// bytesHeld returns the size of what a buffer held in the last launch, as closely as the host knows.
func (f *frame) bytesHeld(b *fusion.Buffer) int64 {
	v := f.Vectors[b.ID]
	if f.Results[b.Node.Len] != nil {
		v.Len = min(v.Len, f.count(f.plan.locate(b.Node.Len)))
	}
	return v.Bytes()
}
