package run

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// prepareResult allocates what collect will fill.
func (f *frame) prepareResult() {
	if f.result == nil {
		f.result = &Result{program: f.run.program, parts: make([]part, len(f.plan.results))}
	}
}

// collect takes the outputs of a launch that went well.
func (f *frame) collect(ctx context.Context) (*Result, error) {
	f.prepareResult()
	result := f.result
	f.result = nil
	if err := f.fill(ctx, result); err != nil {
		return nil, errors.Join(err, result.Close())
	}
	return result, nil
}

func (f *frame) fill(ctx context.Context, result *Result) error {
	allExclusive := true
	for slot := range result.parts {
		p := &result.parts[slot]
		f.fillPart(slot, p)
		allExclusive = allExclusive && p.placement == exclusive
	}
	for _, t := range f.run.targets {
		// No kernel wrote an output that is a scalar, an input, or the same as another output.
		if p := &result.parts[t.output.slot]; p.block != t.Block {
			if err := result.program.Device.copyTo(ctx, t.Block, p.vector()); err != nil {
				return err
			}
		}
	}
	if allExclusive {
		return nil
	}
	return result.track(ctx)
}

func (f *frame) fillPart(slot int, p *part) {
	from := &f.plan.results[slot]
	p.len = f.length(from)
	if from.length == nil {
		p.scalar = f.scalar(from)
		return
	}
	v := f.Vectors[from.buffer.ID]
	v.Len = p.len
	v.Block.Retain()
	p.scalar.Type, p.block, p.placement = v.Type, v.Block, f.placementOf(slot, &v)
}

func (f *frame) placementOf(slot int, v *backend.Vector) placement {
	from, t := &f.plan.results[slot], f.run.targetIn(v.Block)
	switch {
	case t != nil && t.output.slot == slot: // the caller asked for it to be there
		return exclusive
	case t != nil:
		return aliased
	case from.buffer.Role == fusion.Input:
		// Nothing can write the device's copy of a Go slice, or the offsets of a list in a buffer.
		if !v.Block.Pooled() || v.Data == nil && !from.inputOffsets {
			return aliased
		}
	case isOversized(v):
		return oversized
	}
	return exclusive
}

// targetIn returns the caller's buffer for an output that lies in b, or nil.
func (r *Run) targetIn(b *pool.Block) *target {
	for i := range r.targets {
		if r.targets[i].Block == b {
			return &r.targets[i]
		}
	}
	return nil
}

// ResultOf returns a result whose outputs lie in Go's memory.
func (p *Program) ResultOf(outputs map[string]host.Array) *Result {
	result := &Result{program: p, parts: make([]part, p.slots)}
	for name, a := range outputs {
		out, vectors := p.outputNamed[name], valueOf(a).parts
		data, shape := result.partsOf(out)
		for i, v := range vectors {
			data[i] = part{scalar: elem.Scalar{Type: v.Type}, len: v.Len, data: v.Data}
		}
		if out.Values.Scalar() {
			data[0].scalar = a.Values.At(0)
		}
		sizes := slices.Clone(a.Shape)
		for _, level := range a.Offsets {
			sizes = append(sizes, level.Len()-1)
		}
		for axis := range shape {
			shape[axis] = part{scalar: elem.Int(elem.Index, int64(sizes[axis])), len: 1}
		}
	}
	return result
}
