package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A short last axis of constant length, such as the x, y and z of a point or the taps of a filter, is unrolled. Each of its
// components becomes an array, so that a reduction along it is element-wise:
//
//	sum(d * d, axis=-1)    becomes    d0*d0 + d1*d1 + d2*d2
//	sum(d * f, axis=1)     becomes    stack(sum(d0 * f, axis=1), sum(d1 * f, axis=1), sum(d2 * f, axis=1))
//
// The forces between n points are then one kernel, with no array of n × n. The components of anything
// but broadcasts and windows are strided reads, which not every back end is quick at.

const (
	maxUnrolledWidth = 4
	// maxUnrolledWindow is the most F32 values whose plain sum is within the error that a sum may have.
	maxUnrolledWindow = 16
	maxUnrolledMaps   = 96
)

// component names element k of each row of a width.
type component struct {
	of       *ir.Node
	width, k int64
}

// unroll replaces a reduction along a short axis, or along the axis before one, and an output that has one.
func (l *lowering) unroll(n *ir.Node) *ir.Node {
	if l.channels == nil {
		l.channels = l.channelCounts()
	}
	if count := l.channels[l.Old()]; count != nil {
		return l.interleaveChannels(n, count.Value.Int())
	}
	if n.Kind == ir.Field && l.fields[l.Old().Args[0]] != nil {
		return l.fields[l.Old().Args[0]][n.Field]
	}
	if n.Kind != ir.Reduce || !l.repaysUnrolling(n) {
		return nil
	}
	unroll := l.combineComponents
	if n.Rows.Strided() {
		unroll = l.reduceComponents
	}
	l.fields[l.Old()] = unroll(n)
	return l.fields[l.Old()][0]
}

func (l *lowering) repaysUnrolling(n *ir.Node) bool {
	rows, op := n.Rows, n.Operator
	if l.limits.HeldWidth == 0 || rows == nil || rows.Ragged() || rows.Slabs != nil || op.Kind.Locates() ||
		op.Meaning == ir.Moments || op.Meaning == ir.F32Moments {
		return false
	}
	maps, leaves := mapsOf(n.Args...)
	kinds := map[ir.Kind]int{}
	for _, x := range leaves {
		if x.Kind == ir.Broadcast && !x.Rows.Ragged() && x.Rows.Slabs == nil || x.Kind == ir.Windows && x.Rows == rows {
			kinds[x.Kind]++
		}
	}
	last, limit := rows.Width, int64(maxUnrolledWidth)
	switch spread := kinds[ir.Broadcast] > 0 && kinds[ir.Broadcast]+kinds[ir.Windows] == len(leaves); {
	case spread && rows.Strided():
		last = rows.Stride
	case !spread && (kinds[ir.Windows] == len(leaves) || !l.readsComponents(rows, leaves)):
		return false
	case slices.ContainsFunc(leaves, isWindows) && !slices.ContainsFunc(leaves, func(x *ir.Node) bool { return !isRearranged(x) }):
		limit = maxUnrolledWindow
	}
	return isShort(last, limit, maps)
}

// isShort reports whether an axis has a constant length of at most limit, and some maps are few enough to repeat for each component.
func isShort(length *ir.Node, limit int64, maps []*ir.Node) bool {
	if length.Kind != ir.Const {
		return false
	}
	width := length.Value.Int()
	return 2 <= width && width <= limit && len(maps) <= maxTermMaps && int64(len(maps))*width <= maxUnrolledMaps
}

// readsComponents reports whether strided reads of some arrays are the best way to reduce their rows. Rows whose result is
// broadcast back are better held, unless that is unrolled too.
func (l *lowering) readsComponents(rows *ir.Rows, arrays []*ir.Node) bool {
	if l.wanted == nil {
		l.wanted = rowsWorthHolding(l.module)
	}
	old := l.Old().Rows
	return l.limits.FastStrides && !rows.Strided() && rows.Len.Host && (!l.wanted[shapeOf(old)] || l.hasChannels(old)) &&
		!slices.ContainsFunc(arrays, func(x *ir.Node) bool { return x.Streamed })
}

func isWindows(x *ir.Node) bool { return x.Kind == ir.Windows }

// combineComponents returns the fields of the Reduce n along its last axis.
func (l *lowering) combineComponents(n *ir.Node) (total []*ir.Node) {
	op, width := n.Operator, n.Rows.Width.Value.Int()
	// The mantissas of a few narrow floats have a product in range.
	isPlainProduct := op.Meaning == ir.ScaledProduct && n.Args[1].Filled() != nil
	for k := range width {
		terms := ir.Each(n.Args, func(x *ir.Node) *ir.Node { return l.component(component{x, width, k}, n.Len) })
		switch terms[0] = l.Cast(n.Type, terms[0]); {
		case k == 0 && op == ir.Sum && n.Type.Is(elem.Float): // a sum of -0 is 0
			total = l.Combine(op, []*ir.Node{l.Zero(n.Type)}, terms)
		case k == 0:
			total = terms
		case isPlainProduct:
			total = []*ir.Node{l.Mul(total[0], terms[0]), l.Add(total[1], terms[1])}
		default:
			total = l.Combine(op, total, terms)
		}
	}
	return total
}

// reduceComponents returns the fields of the Reduce n, whose rows lie a short stride apart.
func (l *lowering) reduceComponents(n *ir.Node) (fields []*ir.Node) {
	width, rows := n.Rows.Stride.Value.Int(), l.AxisRows(n.Rows.Outer, n.Rows.Width, l.Size(1))
	parts := make([][]*ir.Node, len(n.Args))
	for k := range width {
		args := ir.Each(n.Args, func(x *ir.Node) *ir.Node {
			return l.component(component{x, width, k}, l.Product(n.Rows.Outer, n.Rows.Width))
		})
		totals := l.Reduce(n.Operator, rows, args...)
		if totals[0].Type != n.Type {
			totals[0] = l.WideSum(rows, args[0])
		}
		for i, total := range totals {
			parts[i] = append(parts[i], total)
		}
	}
	for _, of := range parts {
		fields = append(fields, l.Interleave(of...))
	}
	return fields
}

// component returns c as an array of length n.
func (l *lowering) component(c component, n *ir.Node) *ir.Node {
	if c.of.Scalar() {
		return c.of
	}
	if l.components[c] == nil {
		x := l.computeComponent(c, n)
		if x == nil {
			x = l.elementsAt(c.of, l.Add(l.Mul(l.Iota(n), l.Size(c.width)), l.Size(c.k)))
		}
		l.components[c] = l.Fill(x, n)
	}
	return l.View(l.components[c], n)
}

// computeComponent returns c from the operands of its array, or nil if it has to be gathered.
func (l *lowering) computeComponent(c component, n *ir.Node) *ir.Node {
	switch x := c.of; {
	case n.Is(1):
		return l.elementsAt(x, l.Size(c.k))
	case x.Kind == ir.Broadcast && !x.Rows.Ragged() && x.Rows.Slabs == nil:
		return l.broadcastComponent(c, n)
	case x.Kind == ir.Windows && x.Rows.Width.Is(c.width):
		return l.View(l.Gather(x.Args[0], l.Add(x.Args[1], l.Mul(l.Size(c.k), x.Args[2]))), n)
	case x.Kind == ir.Map && !slices.ContainsFunc(x.Args, func(a *ir.Node) bool { return a.Streamed }):
		like := *x
		like.Len = n
		return l.MapLike(&like, ir.Each(x.Args, func(a *ir.Node) *ir.Node { return l.component(component{a, c.width, c.k}, n) })...)
	}
	return nil
}

// broadcastComponent is computeComponent for a Broadcast, which either stretches the last axis or keeps it.
func (l *lowering) broadcastComponent(c component, n *ir.Node) *ir.Node {
	x, old, width := c.of.Args[0], c.of.Rows, l.Size(c.width)
	along, stride := old.Width, l.Divide(old.Stride, width)
	if !old.Strided() {
		along, stride = l.Divide(old.Width, width), old.Stride
	}
	if along == nil || stride == nil || l.Product(old.Outer, along, stride) != n {
		return nil
	}
	if old.Strided() {
		x = l.component(component{x, c.width, c.k}, l.Product(old.Outer, stride))
	}
	if along.Is(1) && isSlice(x) {
		return l.elementsAt(x, l.Iota(n))
	}
	if along.Is(1) {
		return l.View(x, n)
	}
	return l.Broadcast(x, l.AxisRows(old.Outer, along, stride), n)
}
