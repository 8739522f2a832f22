package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/graph/ir"
)

// sameLength requires two lengths to be equal.
func (l *lowering) sameLength(a, b *ir.Node) {
	if a == b {
		return
	}
	format := "the lengths %v and %v disagree" + l.whichAxes(shape.lengths, a, b)
	require(a.Kind != ir.Const || b.Kind != ir.Const, format, a.Value, b.Value)
	l.checkEqual(a, b, ir.BadLength, format)
}

// sameLevels requires the rows of two lists to have equal lengths, for as many levels as b has.
func (l *lowering) sameLevels(a, b []*ir.Rows) {
	l.sameLength(a[0].Count, b[0].Count)
	for i := range b {
		first, second := a[i], b[i]
		if first.Offsets == second.Offsets {
			continue
		}
		rows := l.Iota(first.Count)
		l.addCheck(check{
			cause:  ir.BadLength,
			format: "the row lengths %v and %v disagree" + l.whichAxes(shape.offsets, first.Offsets, second.Offsets),
			bad:    l.Differ(l.Widths(first, rows), l.Widths(second, rows)),
			node: func(fault ir.Fault, _ *ir.Node) *ir.Node {
				return l.CheckRowLengths(fault, first.Count, first.Offsets, second.Offsets)
			},
		})
	}
}

// lengths returns the length of each axis of an array, or of the first axis of a list.
func (s shape) lengths() []*ir.Node {
	if s.isList() {
		return []*ir.Node{s.len()}
	}
	return s.dims
}

// offsets returns the offsets of each axis of a list; the first has none.
func (s shape) offsets() []*ir.Node {
	return append([]*ir.Node{nil}, each(s.levels, func(rows *ir.Rows) *ir.Node { return rows.Offsets })...)
}

// whichAxes says, as the end of a format, which operands have a and b among their axes, and where. If several
// axes have them, it takes the pair that a broadcast would align.
func (l *lowering) whichAxes(axes func(shape) []*ir.Node, a, b *ir.Node) string {
	type place struct{ operand, axis, fromEnd int }
	find := func(n *ir.Node) (places []place) {
		for i, x := range l.result.operands {
			for axis, own := range axes(x.shape) {
				if own == n && slices.Index(l.result.operands, x) == i {
					places = append(places, place{i, axis, x.rank() - axis})
				}
			}
		}
		return places
	}
	var pairs [][2]place
	for _, first := range find(a) {
		for _, second := range find(b) {
			if first.operand != second.operand {
				pairs = append(pairs, [2]place{first, second})
			}
		}
	}
	if len(pairs) == 0 {
		return ""
	}
	gap := func(p [2]place) int { return max(p[0].fromEnd-p[1].fromEnd, p[1].fromEnd-p[0].fromEnd) }
	p := slices.MinFunc(pairs, func(p, q [2]place) int { return cmp.Compare(gap(p), gap(q)) })
	text := fmt.Sprintf(": axis %d of %s, and axis %d of %s", p[0].axis, l.operandName(p[0].operand), p[1].axis, l.operandName(p[1].operand))
	return strings.ReplaceAll(text, "%", "%%")
}

// operandName returns what the user calls operand i: an input, an earlier step, or else its place in the call.
func (l *lowering) operandName(i int) string {
	x, index := l.result.operands[i], 0
	for x.name == "" && x.step == l.result.step && x.byElement && len(x.operands) == 1 { // such as a promotion
		x = x.operands[0]
	}
	for k, earlier := range l.result.operands[:i] {
		if slices.Index(l.result.operands, earlier) == k {
			index++
		}
	}
	switch {
	case x.name != "":
		return x.name
	case x.step != l.result.step:
		return x.step.String()
	}
	return fmt.Sprint("operand ", index+1)
}
