package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/nvrtc"
)

// execute runs the plan for the bound params. Its outputs are then in r.main.
func (r *Run) execute(ctx context.Context) error {
	known := r.program.learnt.Load()
	r.learnt, r.exact, r.reseeds, r.refits = known, false, 0, 0
	err := r.solvePlans(ctx)
	if err != nil && errors.Is(err, fail.ErrOutOfMemory) && r.main != nil && r.main.plan.guessesSizes() {
		if err := r.queue.Drain(); err != nil {
			return err
		}
		r.learnt, r.exact = &learnt{tight: true}, true
		err = r.solvePlans(ctx)
	}
	if err != nil {
		return err
	}
	if next := r.adapt(r.main, false); next != known {
		r.program.learnt.Store(next)
	}
	return nil
}

// solvePlans solves the plan that the run's sizes select, and any that they select once it has learnt more.
// Without NVRTC it falls back on the general plan, which Precompile always includes.
func (r *Run) solvePlans(ctx context.Context) error {
	for {
		if err := r.choosePlan(ctx); err != nil {
			return err
		}
		err := r.solve(ctx, r.main)
		if _, uncompiled := errors.AsType[*nvrtc.UnavailableError](err); uncompiled && r.main.Plan != r.program.plans.family.General() {
			r.main.plan.lacksKernels.Store(true)
			r.chosenBy, err = nil, cmp.Or(r.queue.Drain(), errOtherPlan)
		}
		if !errors.Is(err, errOtherPlan) {
			return err
		}
	}
}

// choosePlan completes the params, and sets r.main to the frame of their plan.
func (r *Run) choosePlan(ctx context.Context) (err error) {
	if err := r.readScalars(ctx); err != nil {
		return err
	}
	if r.main == nil || r.program.plans.static == nil && (r.chosenBy != r.learnt || !slices.Equal(r.main.params, r.params)) {
		for _, f := range r.frames {
			f.release()
		}
		r.main, err = r.frame(r.program.plans.choose(r.params, r.learnt))
		r.chosenBy = r.learnt
	}
	return err
}

// solve launches a frame until every capacity and output is large enough, or it finds a fault.
func (r *Run) solve(ctx context.Context, f *frame) error {
	for ctx.Err() == nil {
		failed, err := f.launch(ctx)
		if err != nil {
			return err
		}
		if failed != nil {
			err = r.handle(ctx, f, failed)
		} else {
			r.refit(f)
			err = r.checkLengths(f)
		}
		if err != nil {
			return err
		}
		if r.learnt == f.learnt {
			return nil
		}
		if r.program.plans.choose(r.params, r.learnt) != r.main.plan {
			return errOtherPlan
		}
	}
	return ctx.Err()
}

func (r *Run) frame(p *plan) (*frame, error) {
	for _, f := range r.frames {
		if f.plan == p {
			return f, nil
		}
	}
	f, err := newFrame(r, p)
	if err == nil {
		r.frames = append(r.frames, f)
	}
	return f, err
}

// handle grows the capacity that a failed check found too small, or else returns the fault to report.
// Needing more elements than the device has bytes is a fault.
func (r *Run) handle(ctx context.Context, f *frame, failed *backend.Failure) error {
	check := f.Module.Checks[failed.Check]
	switch c, need := f.Module.Capacity(check.Fault.Grow), failed.Values[0]; {
	case c == nil:
	case c.Seed:
		if r.reseed(f, c.Param) {
			return nil
		}
	case need <= r.program.Device.Info.Memory:
		r.grow(f, c, need)
		return nil
	}
	if checks := checksToDiagnose(f.Plan, failed.Check); checks > 0 {
		f.release()
		diagnosis, err := r.frame(r.main.plan.diagnosis(checks))
		if err == nil {
			err = r.solve(ctx, diagnosis)
		}
		if err != nil {
			return err
		}
	}
	return f.inTurns(ctx, faultOf(check, failed), check)
}

// faultOf describes the failure of a check.
func faultOf(check *ir.Node, failed *backend.Failure) *fail.Fault {
	f := &fail.Fault{Step: check.Fault.Step, Cause: check.Fault.Cause, Position: failed.Position * max(check.Fault.Spacing, 1), Check: check.Fault.Place}
	if check.Scalar() {
		f.Position = fail.NoPosition
	}
	var shown []any
	for i, operand := range check.Args[1:] {
		value := failed.Values[i]
		f.Values = append(f.Values, value)
		if operand.Type == elem.U64 {
			shown = append(shown, uint64(value))
		} else {
			shown = append(shown, value)
		}
	}
	f.Message = fmt.Sprintf(check.Fault.Format, shown...)
	return f
}

// grow raises a capacity to need, and with it the outputs that are exactly that long. If they cannot
// fit, that is then known before a kernel runs over that many elements.
func (r *Run) grow(f *frame, c *ir.Capacity, need int64) {
	param, size := c.Param, need
	if c.Adaptive {
		size = adaptedSize(need)
	} else if len(f.Fixed) == 0 {
		size = r.spareFor(f, param, need)
	}
	r.learnt = r.learnt.withSize(f, param, size)
	for _, b := range f.Outputs {
		if b.Bound == param && b.Node.Len.Kind != ir.Count {
			r.learnt = r.learnt.withLength(b, r.withSpare(need))
		}
	}
}

// maxRefits stops a run from going back and forth between two plans, if each rounds floats in a way that calls for the other.
const maxRefits = 8

// refit asks for another launch if a capacity that groups floats was not the one for this data.
func (r *Run) refit(f *frame) {
	if r.refits++; r.refits > maxRefits {
		return
	}
	r.learnt = r.adapt(f, true)
	for _, fixed := range f.Fixed {
		need, guess := f.count(f.plan.locate(fixed.Need)), f.Size(f.plan.guesses[fixed.Param])
		if f.Size(fixed.Param) != fixedCapacity(need, guess) {
			r.learnt = r.learnt.withCapacity(fixed.Param, capacity{guess: guess, size: need})
		}
	}
}

// checkLengths asks for another launch with more memory for the outputs that turned out longer than their memory.
func (r *Run) checkLengths(f *frame) error {
	if f.plan.results == nil {
		return nil
	}
	for _, t := range r.targets {
		if need := f.length(&f.plan.results[t.output.slot]); need > t.Len {
			return t.tooSmall(need)
		}
	}
	for i := range f.plan.results {
		result := &f.plan.results[i]
		if result.buffer != nil && result.buffer.Elastic && f.length(result) > f.Vectors[result.buffer.ID].Len {
			r.learnt = r.learnt.withLength(result.buffer, r.withSpare(f.length(result)))
		}
	}
	return nil
}

// withSpare adds to a size that was needed, so that somewhat larger data needs no second try.
func (r *Run) withSpare(need int64) int64 {
	if r.exact {
		return need
	}
	return max(need, need+need/4)
}
