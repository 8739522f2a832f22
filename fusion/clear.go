package fusion

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// clearings returns the programs that zero buffers, by the program that each runs before.
//
// If a program probes one table while it fills another, both are in memory at once, so one launch clears both.
func (f *fuser) clearings(programs []*Program) map[*Program]*Program {
	cleared, filler := map[*Program][]*Buffer{}, map[*Buffer]*Program{}
	for _, p := range programs {
		before := p
		for _, in := range p.Items {
			if earlier := filler[in.Buffer]; in.Code == Probe && earlier != nil && earlier.Region == p.Region {
				before = earlier
			}
		}
		for _, in := range p.Items {
			if in.Code != Insert && (in.Code != AtomicScatter || in.Index > 0) {
				continue
			}
			at := p
			if in.Code == Insert {
				if at = before; at == p {
					filler[in.Buffer] = p
				}
			}
			cleared[at] = append(cleared[at], in.Buffer)
			p.Cuts = append(p.Cuts, Cut{in.Buffer, cutClear})
		}
	}
	clearings := map[*Program]*Program{}
	for _, p := range programs {
		if len(cleared[p]) > 0 {
			clearings[p] = f.clearing(cleared[p])
		}
	}
	return clearings
}

// clearing returns the program that zeroes some buffers. It runs over the longest, and its stores past the end of the others are dropped.
func (f *fuser) clearing(buffers []*Buffer) *Program {
	e := newEmitter()
	p, longest := e.program, buffers[0].Bound
	for _, b := range buffers {
		if b.Bound != longest {
			longest = f.Builder.Bound(f.Builder.Map(elem.Max, longest, b.Bound))
		}
		if !slices.Contains(p.Steps, b.Node.Step) {
			p.Steps = append(p.Steps, b.Node.Step)
		}
		e.effect(Instr{Code: Store, Buffer: b}, place{index: e.position(InItems, nil)}, e.constant(elem.Int(b.Type, 0)))
	}
	p.Name, p.Len, p.Bounds.Len = "weft_clear", e.arg(longest), longest
	e.finish()
	return p
}
