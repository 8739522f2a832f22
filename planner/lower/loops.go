package lower

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// guardHoistedCheck keeps a check that lies before its step's loop from failing if that loop takes no turn.
// The host never tests such a check, since an earlier step of the first turn may fail too.
func (l *lowering) guardHoistedCheck(n *ir.Node) *ir.Node {
	if n.Kind != ir.Check {
		return nil
	}
	bad := n.Args[0]
	for _, loop := range ir.LoopsAround(l.module.Loops, n.Fault.Region) {
		if !loop.Holds(l.Old().Region) {
			entered := l.Replacement(loop.Variables[ir.WhileVariable].First).Args[0]
			if bad = l.And(bad, entered); bad.Host && !bad.IsFalse() {
				bad = l.Carry(0, bad)
			}
		}
	}
	return l.Check(*n.Fault, bad, n.Args[1:]...)
}

// maxCrowdedUpdate is the longest array for which adding to all of its elements costs less than atomics that may all meet at one.
const maxCrowdedUpdate = 4 * ir.MaxSmallScatter

// crowdedUpdate turns sums into a short array of state into a histogram, whose bins are privatised.
func (l *lowering) crowdedUpdate(n *ir.Node) *ir.Node {
	if n.Kind != ir.Update || n.Op != elem.Add || n.Args[0].Scalar() || !l.atMost(n.Len, maxCrowdedUpdate) {
		return nil
	}
	return l.Add(n.Base(), l.Cast(n.Type, l.AtomicScatter(elem.Add, n.Len, n.Args[0], l.Cast(elem.I64, n.Args[1]))))
}
