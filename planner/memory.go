package planner

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// clock holds, for each stream, 1 plus the latest of its kernels that is known to have ended.
type clock [maxStreams]int

func (c clock) covers(other clock) bool {
	for s := range c {
		if c[s] < other[s] {
			return false
		}
	}
	return true
}

func (c *clock) advance(other clock) {
	for s := range c {
		c[s] = max(c[s], other[s])
	}
}

// slot is memory that temporaries take turns in.
type slot struct {
	index int
	free  clock // when all users of its latest buffer have ended
}

// maxSlots limits the slots that are tried for a buffer, which keeps planning linear.
const maxSlots = 64

// shareMemory lets a temporary take over the memory of one with the same bound, once every kernel
// that uses the older is sure to have ended. It never makes a kernel wait longer for that.
func shareMemory(p *Plan) {
	starts, lastUse := p.clocks()
	p.holdThroughLoops(lastUse)
	slots := map[*ir.Node][]slot{} // by bound, the latest to be taken last
	placed := map[*fusion.Buffer]bool{}
	for _, b := range slices.Concat(p.Slots...) {
		placed[b] = true
	}
	for _, k := range p.Kernels {
		for _, b := range k.Buffers {
			if b.Role != fusion.Temporary || placed[b] {
				continue
			}
			placed[b] = true
			alike := slots[b.Bound]
			alike = alike[max(0, len(alike)-maxSlots):]
			taken := slot{len(p.Slots), lastUse[b]}
			if i := slices.IndexFunc(alike, func(s slot) bool { return starts[k.ID].covers(s.free) }); i >= 0 {
				taken.index = alike[i].index
				alike = slices.Delete(alike, i, i+1)
			} else {
				p.Slots = append(p.Slots, nil)
			}
			p.Slots[taken.index] = append(p.Slots[taken.index], b)
			slots[b.Bound] = append(alike, taken)
		}
	}
}

// clocks returns what has ended when each kernel starts, and when each buffer's last user has ended.
func (p *Plan) clocks() (starts []clock, lastUse map[*fusion.Buffer]clock) {
	starts, lastUse = make([]clock, len(p.Kernels)), map[*fusion.Buffer]clock{}
	ends := make([]clock, len(p.Kernels))
	for _, k := range p.Kernels {
		for _, before := range k.After {
			starts[k.ID].advance(ends[before])
		}
		ends[k.ID] = starts[k.ID]
		ends[k.ID][k.Stream] = k.ID + 1
		for _, b := range k.Buffers {
			used := lastUse[b]
			used.advance(ends[k.ID])
			lastUse[b] = used
		}
	}
	return starts, lastUse
}
