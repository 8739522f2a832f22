package planner

import (
	"slices"

	"github.com/weft/weft/fusion"
)

// maxStreams is more than the kernels that a GPU can usefully run at once.
const maxStreams = 8

// orderKernels makes each kernel wait for those that write what it reads. State that changes in place needs
// more than that, so in a plan with loops each kernel waits for the one before.
func orderKernels(p *Plan) {
	if len(p.Loops) > 0 {
		for before, k := range p.Kernels[1:] {
			k.After = []int{before}
		}
		return
	}
	writer := map[*fusion.Buffer]int{}
	for _, k := range p.Kernels {
		for _, cut := range k.Cuts {
			k.After = append(k.After, writer[cut.Buffer])
		}
		slices.Sort(k.After)
		k.After = slices.Compact(k.After)
		for in := range k.All() {
			if in.Writes() {
				writer[in.Buffer] = k.ID
			}
		}
	}
}

// assignStreams lets independent branches overlap. A kernel carries on the stream of one that it
// waits for; a new branch takes a new stream, or queues behind the one that has been idle longest.
//
//	0 ── 2 ── 3    stream 0
//	     ╱
//	    1          stream 1
func assignStreams(p *Plan) {
	var tails []int // the latest kernel of each stream
	for _, k := range p.Kernels {
		k.Stream = slices.IndexFunc(tails, func(tail int) bool { return slices.Contains(k.After, tail) })
		switch {
		case k.Stream >= 0:
		case len(tails) < maxStreams && !p.Options.OneStream || len(tails) == 0:
			k.Stream, tails = len(tails), append(tails, k.ID)
		default:
			oldest := slices.Min(tails)
			k.Stream, k.After = slices.Index(tails, oldest), append(k.After, oldest)
			slices.Sort(k.After)
		}
		tails[k.Stream] = k.ID
	}
	p.Streams = len(tails)
}

// dropImpliedWaits leaves each kernel waiting only for those that none of its others wait for.
// A kernel that waits for just one can be launched early.
func dropImpliedWaits(p *Plan) {
	starts, _ := p.clocks()
	for _, k := range p.Kernels {
		var implied clock
		for _, before := range k.After {
			implied.advance(starts[before])
		}
		k.After = slices.DeleteFunc(k.After, func(before int) bool { return implied[p.Kernels[before].Stream] > before })
	}
}
