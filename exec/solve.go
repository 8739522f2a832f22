package exec

import (
	"context"
	"errors"

	"github.com/weft/weft/graph/ir"
)

// execute runs the main plan, and returns the frame that holds its outputs.
func (r *run) execute(ctx context.Context) (*frame, error) {
	p := r.program
	known := p.room.Load()
	r.room, r.exact = known, false
	r.lane.begin(r.stream)
	f, err := r.solve(ctx, p.main)
	if err != nil && errors.Is(err, ErrOutOfMemory) && p.main.guessesSizes() {
		if err := r.lane.drain(); err != nil {
			return nil, err
		}
		r.room, r.exact = &room{frugal: true}, true
		r.lane.begin(r.stream)
		f, err = r.solve(ctx, p.main)
	}
	if err == nil && r.room != known {
		p.room.Store(r.room)
	}
	return f, err
}

// solve launches a plan until all its results have had room, or it finds a fault.
func (r *run) solve(ctx context.Context, p *plan) (*frame, error) {
	f, err := r.frame(p)
	if err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		failed, err := f.launch(ctx)
		if err != nil {
			return nil, err
		}
		if failed != nil {
			err = r.answer(ctx, f, failed)
		} else {
			r.checkPins(f)
			err = r.checkLengths(f)
		}
		if err != nil {
			return nil, err
		}
		if r.room == f.room {
			return f, nil
		}
	}
	return nil, ctx.Err()
}

func (r *run) frame(p *plan) (*frame, error) {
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

// answer makes the room that a failed check asks for, or else returns the fault to report. Asking for
// more elements than the device has bytes is a fault.
func (r *run) answer(ctx context.Context, f *frame, failed *failure) error {
	check := f.Module.Checks[failed.Check]
	if param, need := check.Fault.Grow, failed.Values[0]; param != nil && need <= r.program.device.info.Memory {
		r.grow(f, param, need)
		return nil
	}
	if checks := checksToDiagnose(f.Plan, failed.Check); checks > 0 {
		f.release()
		if _, err := r.solve(ctx, r.program.diagnosis(checks)); err != nil {
			return err
		}
	}
	return checkFault(check, failed)
}

// grow raises a capacity to need, and with it the outputs that are exactly that long. If they cannot
// fit, that is then known before any kernel walks so far.
func (r *run) grow(f *frame, param *ir.Node, need int64) {
	size := need
	if len(f.Fixed) == 0 {
		size = r.withSpare(need)
	}
	r.room = r.room.withCapacity(param, capacity{guess: f.size(f.guesses[param]), size: size})
	for _, b := range f.outputs {
		if b.Bound == param && b.Node.Len.Kind != ir.Count {
			r.room = r.room.withLength(b, r.withSpare(need))
		}
	}
}

// checkPins asks for another launch if a capacity that groups floats was not the one for this data.
func (r *run) checkPins(f *frame) {
	for _, pin := range f.Fixed {
		need, guess := f.count(f.locate(pin.Need)), f.size(f.guesses[pin.Param])
		if f.size(pin.Param) != pinned(need, guess) {
			r.room = r.room.withCapacity(pin.Param, capacity{guess: guess, size: need})
		}
	}
}

// checkLengths makes room for the outputs that turned out longer than their memory.
func (r *run) checkLengths(f *frame) error {
	if f.results == nil {
		return nil
	}
	for _, t := range r.targets {
		if need := f.length(&f.results[t.output.values]); need > t.len {
			return t.tooSmall(need)
		}
	}
	for i := range f.results {
		result := &f.results[i]
		if result.buffer != nil && result.buffer.Elastic && f.length(result) > f.vectors[result.buffer.ID].len {
			r.room = r.room.withLength(result.buffer, r.withSpare(f.length(result)))
		}
	}
	return nil
}

// withSpare adds to a size that was needed, so that somewhat larger data needs no second try.
func (r *run) withSpare(need int64) int64 {
	if r.exact {
		return need
	}
	return max(need, need+need/4)
}
