package run

import (
	"context"
	"slices"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/planner"
)

// turns returns the turn at which each of some loops last ended.
func (f *frame) turns(ctx context.Context, loops []*planner.Loop) ([]int64, error) {
	turns := make([]int64, len(loops))
	for i, l := range loops {
		word := alignedBytes(int64(elem.I64.Size()))
		if err := f.run.program.Device.backend.Read(ctx, word, f.Vectors[l.Turn.ID].Memory()); err != nil {
			return nil, err
		}
		turns[i] = elem.Slice[int64](word)[0]
	}
	return turns, nil
}

// inTurns returns the fault of a check that failed in the last launch, with the turns that it failed in.
func (f *frame) inTurns(ctx context.Context, fault *fail.Fault, check *ir.Node) error {
	loops := f.LoopsAround(check.Fault.Region)
	turns, err := f.turns(ctx, loops)
	if err != nil {
		return err
	}
	for i, l := range loops {
		fault.Turns = append(fault.Turns, fail.Turn{Loop: l.Name, Number: turns[i]})
	}
	return fault
}

// spareFor adds to what a capacity needed. A later turn of a loop may need more still, and the run starts again each time.
// So there the capacity grows by a factor, even once memory has run out.
func (r *Run) spareFor(f *frame, param *ir.Node, need int64) int64 {
	repeats := func(check *ir.Node) bool { return check.Fault.Grow == param && len(f.LoopsAround(check.Region)) > 0 }
	switch {
	case !slices.ContainsFunc(f.Module.Checks, repeats):
		return r.withSpare(need)
	case r.exact:
		return need + need/8
	}
	return max(r.withSpare(need), 2*f.Size(param))
}
