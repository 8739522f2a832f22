package graph

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Windows returns every run of width neighbours, along a new last axis, as NumPy's sliding_window_view does.
// It takes the option [Axis], the last by default, which becomes as long as there are windows. A list takes
// only its last axis, and gives a list of vectors. A row shorter than width has no windows, and a width below 1 is a fault.
//
// A reduction along the new axis costs the same at every width, and each of its results depends on that window alone.
func (x *Node) Windows(width Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		axis, given := gather(opts, axisOption).axis(a.rank(), -1), l.integer("a width", width)
		l.checkShape(l.Less(given, l.Int64(1)), ir.OutOfRange, "the width %v is out of range: a window holds at least one element", given)
		width := l.length(given)
		if !a.isList() {
			return l.windowsOfArray(a, axis, width)
		}
		rows := l.foldAlong(a.shape, axis, false).rows
		_, end := l.Bounds(rows, l.RowID(rows))
		fits := l.Fill(l.Map(elem.Le, width, l.Sub(end, l.Iota(rows.Len))), rows.Len)
		starts := l.kept(fits)
		return l.regroup(array{shape{dims: []*ir.Node{starts.Len, width}}, l.windows(a.flat, starts, width, l.Size(1))}, a.levels, fits)
	})
}

func (l *lowering) windowsOfArray(a array, axis int, width *ir.Node) array {
	length := a.dims[axis]
	dims := withAxis(a.dims, axis, l.Limit(l.Next(l.Sub(length, width)), length))
	starts, c := l.Iota(l.Product(dims...)), l.coordinates(dims, axis, axis+1)
	if !l.Product(dims[:axis]...).Is(1) {
		starts = l.GatherAlong(l.Iota(a.flat.Len), length, c, c.Along)
	}
	return array{shape{dims: append(dims, width)}, l.windows(a.flat, starts, width, c.Stride)}
}

// windows is [ir.Builder.Windows], and notes its rows.
func (l *lowering) windows(x, starts, width, stride *ir.Node) *ir.Node {
	flat := l.Windows(x, starts, width, stride)
	l.graph.windows[flat.Rows] = true
	return flat
}

// meanOfWindows returns the mean of each window of F64 elements in one sum, since a second would double the work.
// Scaled down by a power of two that is at least the width, they lose digits only below about 1e-300, and cannot overflow.
func (l *lowering) meanOfWindows(x *ir.Node, rows *ir.Rows) *ir.Node {
	shrink := l.timesPowerOfTwo(l.float(1), l.Neg(l.Map(elem.QuotShift, rows.Width)))
	return l.Map(elem.Div, l.ReduceRows(ir.Sum, rows, l.Mul(x, shrink))[0], l.Mul(l.Cast(F64, rows.Width), shrink))
}
