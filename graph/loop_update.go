package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// update returns a scatter into the state of the innermost loop, in a form whose cost follows the number of values and
// not the size of base. The op is 0 for a scatter that replaces. It returns nil for any other scatter.
func (l *lowering) update(op elem.Op, base *ir.Node, s scatter) *ir.Node {
	current, state := l.graph.loop, base.Updated()
	if current == nil || state.Kind != ir.State || state.Region != current.First || op != 0 && !ir.CanUpdate(op, base.Type) {
		return nil
	}
	if op == elem.Add && l.result.declared != 0 {
		return nil
	}
	if s.values.Len.Is(1) {
		return l.Update(op, base, l.Gather(s.at, l.Size(0)), l.Gather(s.values, l.Size(0)))
	}
	at := s.at
	if op == 0 && s.values.Filled() == nil && !at.Len.Is(1) {
		at = l.lastOfRepeats(at, l.Bound(s.rows))
	}
	if !s.width.Is(1) {
		c := l.coordinates([]*ir.Node{at.Len, s.width}, 0, 1)
		at = l.Add(l.Mul(l.Cast(elem.Index, l.Gather(at, c.Along)), s.width), c.Inner)
	}
	return l.Update(op, base, at, s.values)
}

// lastOfRepeats returns the indices at, which lie below n, as I64 and with -1 for each that comes again later.
// The loop keeps the greatest stamp that each place has got. Stamps rise from turn to turn, so none is ever cleared.
func (l *lowering) lastOfRepeats(at, n *ir.Node) *ir.Node {
	current := l.graph.loop
	stamp := l.Add(l.Mul(current.turn.flat, l.Cast(I64, l.Bound(at.Len))), l.Cast(I64, l.Iota(at.Len)))
	stamps := l.State(current.Loop, I64, n)
	latest := l.Update(elem.Max, stamps, at, stamp)
	current.carry(stamps, l.Fill(l.Int64(0), n), latest)
	return l.Where(l.Equal(l.Gather(latest, at), stamp), l.Cast(I64, at), l.Int64(-1))
}
