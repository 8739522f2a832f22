package run

import (
	"context"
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
		result.release()
		return nil, err
	}
	if result.oversized {
		result.program.Device.oversized.Add(result)
	}
	return result, nil
}

func (f *frame) fill(ctx context.Context, result *Result) error {
	for slot := range result.parts {
		p := &result.parts[slot]
		if err := f.fillPart(ctx, slot, p); err != nil {
			return err
		}
		result.oversized = result.oversized || p.oversized
	}
	for _, t := range f.run.targets {
		// No kernel wrote an output that is a scalar, an input, or the same as another output.
		if p := &result.parts[t.output.slot]; p.block != t.Block {
			if err := result.program.Device.copyTo(ctx, t.Block, p.vector()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *frame) fillPart(ctx context.Context, slot int, p *part) (err error) {
	from := &f.plan.results[slot]
	p.len = f.length(from)
	if from.length == nil {
		p.scalar = f.scalar(from)
		return nil
	}
	v := f.Vectors[from.buffer.ID]
	v.Len = p.len
	switch t := f.run.targetIn(v.Block); {
	case f.isCallers(from, &v) || t != nil && t.output.slot != slot:
		v, err = f.run.program.Device.clone(ctx, v)
	default:
		v.Block.Retain()
		p.oversized = t == nil && from.buffer.Role == fusion.Output && isOversized(&v)
	}
	p.scalar.Type, p.block = v.Type, v.Block
	return err
}

// isCallers reports whether a part of the outputs is an input that the caller can still change. Lists
// often keep their input's offsets, and those of a Buffer never change.
func (f *frame) isCallers(from *planResult, v *backend.Vector) bool {
	if from.buffer.Role != fusion.Input {
		return false
	}
	isOwnCopy := v.Data != nil
	return !v.Block.Pooled() || !isOwnCopy && !from.inputOffsets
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

// isOversized reports whether a block wastes enough to be worth a copy.
func isOversized(v *backend.Vector) bool {
	const negligible = 4 << 10
	return v.Block.Size > v.Bytes()+v.Bytes()/2+negligible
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
