package chunk

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

func (s *splitter) readText(n *ir.Node) value {
	var args []*ir.Node
	for _, t := range n.Texts() {
		t = s.text(n, t)
		args = append(args, t.Bytes, t.Start, t.End)
	}
	return value{node: s.with(n, args...)}
}

// text allows what gather does: strings that are whole, or that lie in the chunk's own bytes.
func (s *splitter) text(user *ir.Node, t ir.Text) ir.Text {
	start, end := s.operand(user, t.Start), s.operand(user, t.End)
	if !s.isStreamed(t.Bytes) {
		return ir.Text{Bytes: s.table(user, t.Bytes), Start: s.global(start), End: s.global(end)}
	}
	if origin := s.origin(t.Bytes.Len); !start.countsFrom(origin) || !end.countsFrom(origin) {
		refuse(user.Step, readsElsewhere)
	}
	return ir.Text{Bytes: s.stream(t.Bytes).node, Start: start.node, End: end.node}
}

// likelyKeySize is the most bytes for each key that a first run sets aside.
const likelyKeySize = 64

// pack copies the strings of t so that they lie end to end. Its capacity has a fault like the given one.
func (m *module) pack(like *ir.Fault, t ir.Text) ir.Text {
	capacity := m.reserve(m.Map(elem.Min, m.Bound(t.Bytes.Len), m.Product(m.Size(likelyKeySize), m.Bound(t.End.Len))), false)
	lengths := m.TextLengths(t)
	size := m.PackedLen(lengths, capacity)
	m.checkCapacities(like, size, capacity)
	return m.packedText(m.PackText(t, size), m.PackedEnds(lengths, size))
}

// packedText returns the strings that lie end to end in bytes, given where each ends.
func (m *module) packedText(bytes, ends *ir.Node) ir.Text {
	at := m.Iota(ends.Len)
	return ir.Text{Bytes: bytes, Start: m.Where(m.Equal(at, m.Size(0)), m.Size(0), m.Gather(ends, m.Sub(at, m.Size(1)))), End: ends}
}

// isCutText reports whether n is the GroupKey of text whose strings are cut.
func (c *classes) isCutText(n *ir.Node) bool {
	return n.Kind == ir.GroupKey && c.isGrouping(n.Args[0]) && columnOf(n).IsText() && c.isStreamed(columnOf(n).Text.Bytes)
}

func columnOf(groupKey *ir.Node) ir.Column { return groupKey.Args[0].Args[0].Columns()[groupKey.Field] }

// mergedText returns what stands for the streamed array x in the final module, if user reads it as the dictionary of a
// grouping's keys. The dictionary is gone by then, but the merged keys hold the strings that are wanted. Otherwise it returns nil.
func (s *splitter) mergedText(user, x *ir.Node) *ir.Node {
	var keys []*ir.Node
	for _, arg := range user.Args {
		keys = append(keys, s.textKeysBehind(arg)...)
	}
	if keys = slices.Compact(keys); len(keys) != 1 {
		return nil
	}
	rows, merged := columnOf(keys[0]).Text, s.allKeys(keys[0].Args[0])[keys[0].Field].Text
	switch {
	case x == rows.Bytes:
		return merged.Bytes
	case isTakenFrom(rows.Start, x):
		return merged.Start
	case isTakenFrom(rows.End, x):
		return merged.End
	}
	return nil
}

// textKeysBehind returns the keys, of text that is cut, whose numbers or places in the dictionary the final node n holds.
func (s *splitter) textKeysBehind(n *ir.Node) (keys []*ir.Node) {
	switch {
	case n.Type != elem.Index || s.isWhole(n) || s.isStreamed(n):
	case s.isCutText(n):
		return []*ir.Node{n}
	case n.Kind == ir.Gather && s.isStreamed(n.Args[0]), n.Kind == ir.Sort, n.Kind == ir.GroupBy:
		return s.textKeysBehind(n.Args[1])
	case n.Kind == ir.Gather, n.Kind == ir.Compact, n.Kind == ir.Broadcast:
		return s.textKeysBehind(n.Args[0])
	case n.Kind == ir.GroupKey:
		return s.textKeysBehind(columnOf(n).Values)
	case n.Kind == ir.Map:
		for _, arg := range n.Args {
			keys = slices.Compact(append(keys, s.textKeysBehind(arg)...))
		}
	}
	return keys
}

// isTakenFrom reports whether filters and gathers lead from x to y.
func isTakenFrom(y, x *ir.Node) bool {
	for y != x && (y.Kind == ir.Compact || y.Kind == ir.Gather) {
		y = y.Args[0]
	}
	return y == x
}
