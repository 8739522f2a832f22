package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Descending makes a sort put the greatest first, and NaN before that.
const Descending Flag = "descending"

// Smallest makes [Node.TopK] take the least elements, the least first, and NaN after all others.
const Smallest Flag = "largest=False"

// Sort returns the elements of each row in rising order. Equal ones keep their order, -0 equals 0 and
// NaN comes last. It takes the options [Descending] and [Axis], the last by default.
//
// If only a few elements of each sorted row are used, or only its start, they are selected without a sort.
func (x *Node) Sort(opts ...Option) *Node {
	if x.Type() == Str {
		return x.rearrange(func(l *lowering, a array) array {
			order, _ := l.sortText(x, opts)
			return array{a.shape, l.Gather(a.flat, order)}
		})
	}
	return x.reorder(func(l *lowering, a array) array {
		rows, descending := l.sortOptions(a, opts)
		return array{a.shape, l.Sort(a.flat, a.flat, rows, descending)}
	})
}

// ArgSort returns the I64 index, within its row, that each element of [Node.Sort] had. It takes the
// same options.
//
// To sort one vector by another, write values.Take(keys.ArgSort()). If their lengths are known to
// be equal, one sort moves both.
func (x *Node) ArgSort(opts ...Option) *Node {
	if x.Type() == Str {
		return x.measure(func(l *lowering, a array) array {
			order, rows := l.sortText(x, opts)
			return array{a.shape, l.Cast(I64, l.Gather(l.Ranks(rows, order.Len), order))}
		})
	}
	return x.compare(func(l *lowering, a array) array {
		rows, descending := l.sortOptions(a, opts)
		return array{a.shape, l.ArgSort(a.flat, rows, descending)}
	})
}

// sortText returns the position that each string of the sorted x had among them all, and the rows that are sorted.
func (l *lowering) sortText(x *Node, opts []Option) (order *ir.Node, rows *ir.Rows) {
	rows, descending := l.sortOptions(x.array, opts)
	require(!rows.Strided(), "text is sorted only along its last axis")
	key := []ir.Column{l.column(x, x.flat)}
	if key[0].Descending = descending; rows != nil {
		key = slices.Insert(key, 0, ir.Column{Values: l.RowID(rows)})
	}
	return l.ArgSortKey(l.Key(key...)), rows
}

func (l *lowering) sortOptions(a array, opts []Option) (rows *ir.Rows, descending bool) {
	s := gather(opts, axisOption, Descending)
	return l.foldAlong(a.shape, s.axis(a.rank(), -1), false).rows, s.has(Descending)
}

// TopK returns the k greatest elements of each row, the greatest first, and their I64 indices in the row.
// NaN comes before all, and of equal elements the first. A row shorter than k gives all that it has.
// It takes the options [Smallest] and [Axis], the last by default. A negative k is a fault.
func (x *Node) TopK(k Int, opts ...Option) (values, indices *Node) {
	results := x.Graph().buildAll(2, func(l *lowering) []array {
		a, s := l.ordered(x), gather(opts, axisOption, Smallest)
		axis, wanted := s.axis(a.rank(), -1), l.integer("k", k)
		l.checkShape(l.Negative(wanted), ir.Negative, "k is negative: %v", wanted)
		rows, k := l.foldAlong(a.shape, axis, false).rows, l.Limit(wanted, l.Size(elem.MaxSize))

		top := shape{}
		if a.isList() {
			top.levels = append(slices.Clone(a.levels[:axis-1]), l.Truncate(rows, k))
		} else {
			top.dims = withAxis(a.dims, axis, l.Map(elem.Min, a.dims[axis], k))
		}
		values, indices := l.TopK(a.flat, rows, k, !s.has(Smallest))
		return []array{{top, values}, {top, indices}}
	})
	return results[0].Cast(x.Type()), results[1]
}
