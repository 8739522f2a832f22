package planner

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// Verify returns the first way in which p, as far as it has been filled in, is wrong. An error means a bug in Weft.
func (p *Plan) Verify() error {
	nodes := p.Module.Nodes()
	if i := slices.IndexFunc(nodes, func(n *ir.Node) bool { return !n.Kind.IsCore() }); i >= 0 {
		return fmt.Errorf("%v: it was not lowered", nodes[i])
	}
	for _, k := range p.Kernels {
		if err := k.Verify(); err != nil {
			return fmt.Errorf("kernel %d: %w", k.ID, err)
		}
		if slices.ContainsFunc(k.After, func(before int) bool { return before >= k.ID }) {
			return fmt.Errorf("kernel %d waits for a later one", k.ID)
		}
	}
	if p.Streams == 0 {
		return nil
	}
	return p.verifyMemory()
}

// verifyMemory checks that each kernel waits for those that write what it reads, or that used its memory before.
func (p *Plan) verifyMemory() error {
	users, awaits := map[*fusion.Buffer][]int{}, make([]map[int]bool, len(p.Kernels))
	for _, k := range p.Kernels {
		awaits[k.ID] = map[int]bool{}
		for _, before := range k.After {
			awaits[k.ID][before] = true
			for earlier := range awaits[before] {
				awaits[k.ID][earlier] = true
			}
		}
		for _, b := range k.Buffers {
			if b.Role != fusion.Input && b.Node.Kind != ir.State && !k.Writes(b) && (len(users[b]) == 0 || !awaits[k.ID][users[b][0]]) {
				return fmt.Errorf("kernel %d does not wait for %v", k.ID, b)
			}
			users[b] = append(users[b], k.ID)
		}
	}
	for _, slot := range p.Slots {
		if slot[0].Node.Kind == ir.State {
			continue
		}
		for i, b := range slot[1:] {
			if slices.ContainsFunc(users[slot[i]], func(user int) bool { return !awaits[users[b][0]][user] }) {
				return fmt.Errorf("%v overwrites %v too soon", b, slot[i])
			}
		}
	}
	return nil
}
