package fusion

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// textEdges returns the edges of a ReadText node to the bytes that it reads.
func textEdges(n *ir.Node) (found []edge) {
	for _, t := range n.Texts() {
		found = append(found, edge{t.Bytes, whole})
	}
	return found
}

// textWeight returns the weight of a ReadText node. All but a word take a loop.
func textWeight(n *ir.Node) int {
	if ir.TextOp(n.Field) == ir.TextWord {
		return wordWeight
	}
	return searchWeight
}

// wordWeight is that of an unaligned load of 8 bytes.
const wordWeight = 8

func (l *lowering) readText(n *ir.Node, at place) *Instr {
	bounds := l.operands(n.TextBounds(), at)
	inner := innermost(bounds...)
	in := Instr{Code: ReadText, Scope: inner.Scope, Type: n.Type, Index: n.Field, Value: n.Value}
	for i, t := range n.Texts() {
		start, end := l.spread(bounds[2*i], inner), l.spread(bounds[2*i+1], inner)
		if i == 0 && at.mask != nil && inner.Scope == InItems && ir.TextOp(n.Field) != ir.TextWord {
			end = l.apply(elem.Where, elem.Index, at.mask, end, start) // no loop over a string that a filter has dropped
		}
		in.Args = append(in.Args, l.emit(Instr{Code: Capacity, Type: elem.Index, Buffer: l.source(t.Bytes)}), start, end)
	}
	if ir.TextOp(n.Field) == ir.TextHash {
		in.Args = append(in.Args, l.scalar(n.Args[3]))
	}
	return l.emitBeside(in, inner)
}
