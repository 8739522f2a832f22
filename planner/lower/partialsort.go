package lower

import (
	"math"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// maxPartialReads is the most selections that take the place of one sort.
const maxPartialReads = 4

// partialRead is a Gather or a Pick that reads little of each sorted row. One of its fields is set.
type partialRead struct {
	ranks *ir.Node // of the one element that is read in each row
	k     *ir.Node // the length of the prefix that is read
}

// partialSort turns sort(x)[k] into a selection and sort(x)[:k] into a top-k, if nothing else needs that sort.
func (l *lowering) partialSort(n *ir.Node) *ir.Node {
	if l.partlyRead == nil {
		l.partlyRead = partlyReadSorts(l.module)
	}
	if len(n.Args) == 0 || !l.partlyRead[l.Old().Args[0]] {
		return nil
	}
	read, ok := partialReadOf(l.Builder, n)
	if !ok {
		return nil
	}
	sort := n.Args[0]
	keys, x, rows := sort.Args[0], sort.Args[len(sort.Args)-1], sort.Rows
	l.Source, l.Origin = sort.Source, sort.Kind
	switch {
	case read.ranks != nil && sort.Kind == ir.ArgSort:
		return l.Cast(elem.I64, l.columnsOfRanks(keys, rows, read.ranks, sort.Descending))
	case read.ranks != nil:
		return l.atColumns(x, rows, l.columnsOfRanks(keys, rows, read.ranks, sort.Descending))
	case sort.Kind == ir.ArgSort:
		x = nil
	}
	r := ranking{keys: keys, rows: rows, k: read.k, descending: sort.Descending}
	if limit := ceiling(r.k); !r.k.Host && limit < math.MaxInt64 {
		r.k = l.Limit(r.k, l.Size(limit)) // the same length, with a closer bound
	}
	if l.wantsMost(r) {
		return nil
	}
	return l.firstInAnyRows(r, x)
}

// partlyReadSorts returns the sorts of m that have only a few readers, all of them partial.
func partlyReadSorts(m *ir.Module) map[*ir.Node]bool {
	nodes := m.Nodes()
	b, reads, sorts := ir.BuilderAfter(nodes), map[*ir.Node]int{}, map[*ir.Node]bool{}
	for _, n := range nodes {
		needs := n.Needs()
		if _, ok := partialReadOf(b, n); ok {
			reads[n.Args[0]]++
			sorts[n.Args[0]], needs = sorts[n.Args[0]] && reads[n.Args[0]] <= maxPartialReads, needs[1:]
		}
		for _, operand := range needs {
			delete(sorts, operand)
		}
		if isSort(n) && !slices.ContainsFunc(m.Outputs, func(out *ir.Port) bool { return out.Values == n }) {
			sorts[n] = true
		}
	}
	return sorts
}

// isSort reports whether n sorts its keys or their columns, or a whole array by other keys.
func isSort(n *ir.Node) bool {
	return n.Kind == ir.ArgSort || n.Kind == ir.Sort && (n.Rows == nil || n.Args[0] == n.Args[1])
}

// partialReadOf says how n reads a sort, if it is a partial read. Equal nodes are the same node, so it knows an
// index by having b, which made n's operands, build the parts of it again.
func partialReadOf(b *ir.Builder, n *ir.Node) (_ partialRead, ok bool) {
	if n.Kind != ir.Gather && n.Kind != ir.Pick || !isSort(n.Args[0]) {
		return partialRead{}, false
	}
	rows, at := n.Args[0].Rows, n.Args[1]
	switch {
	case rows == nil && at.Scalar():
		return partialRead{ranks: b.Cast(elem.Index, at)}, true
	case rows == nil:
		return partialRead{k: at.Len}, at.Kind == ir.Iota
	case at.Scalar():
		return partialRead{}, false
	case rows.Ragged():
		ranks := otherOperand(b, elem.Add, at, b.View(rows.Offsets, rows.Count))
		return partialRead{ranks: ranks}, ranks != nil
	}
	k := b.Divide(at.Len, rows.Count)
	if k == nil {
		return partialRead{}, false
	}
	// This undoes ir.Builder.GatherAlong.
	c := b.Split(b.Iota(at.Len), rows.Outer, k, rows.Stride)
	along := otherOperand(b, elem.Mul, otherOperand(b, elem.Add, at, c.Inner), c.Stride)
	along = otherOperand(b, elem.Add, along, b.Mul(c.Outer, rows.Width))
	if k.Is(1) {
		return partialRead{ranks: along}, along != nil
	}
	return partialRead{k: k}, along == c.Along || rows.Outer.Is(1) && at.Kind == ir.Iota
}

// otherOperand returns the y for which n is x + y, or x * y, or nil if n is nil or does not show one.
func otherOperand(b *ir.Builder, op elem.Op, n, x *ir.Node) *ir.Node {
	identity := b.Size(0)
	if op == elem.Mul {
		identity = b.Size(1)
	}
	if x.Filled() != nil {
		x = x.Filled()
	}
	if n != nil && n.Filled() != nil {
		n = n.Filled()
	}
	switch {
	case n == nil || x == identity:
		return n
	case n == x:
		return identity
	case op == elem.Mul && n.Is(0):
		return n
	case n.Kind == ir.Map && n.Op == op && slices.Contains(n.Args, x):
		return n.Args[1-slices.Index(n.Args, x)]
	}
	return nil
}
