package chunk

import "github.com/weft/weft/graph/ir"

// readText allows what gather does: strings that are whole, or that lie in the chunk's own bytes.
func (s *splitter) readText(n *ir.Node) value {
	var args []*ir.Node
	for _, t := range n.Texts() {
		start, end := s.operand(n, t.Start), s.operand(n, t.End)
		if !s.isStreamed(t.Bytes) {
			args = append(args, s.table(n, t.Bytes), s.global(start), s.global(end))
			continue
		}
		if origin := s.origin(t.Bytes.Len); !start.countsFrom(origin) || !end.countsFrom(origin) {
			refuse(n.Step, readsElsewhere)
		}
		args = append(args, s.stream(t.Bytes).node, start.node, end.node)
	}
	return value{node: s.with(n, args...)}
}
