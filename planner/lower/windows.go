package lower

import (
	"cmp"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// A reduction of windows follows van Herk, and Gil and Werman. The array is cut into blocks as long as a window, so each
// window is the end of one block and the start of the next:
//
//	| a b c d | e f g h |
//	    b c d               a reverse scan of the block
//	            e           an exclusive scan of the next
//
// That takes three combinations for a window of any width, and none involves an element from outside it.

// maxDirectWidth is the widest window whose elements are combined one by one, which fuses with more than scans do.
const maxDirectWidth = 6

// sliding is the state of the pass that lowers windows.
type sliding struct {
	gathered map[*ir.Node]*ir.Node   // the Windows that each gather stands for
	rows     map[*ir.Rows]bool       // those of the Windows
	fields   map[*ir.Node][]*ir.Node // the results of each old Reduce of windows
	uncut    map[*ir.Node]*ir.Node   // for an array of results, the same with the unused rest of the last block
}

// windows replaces a Windows with a gather, and a reduction of each window with two scans.
func (l *lowering) windows(n *ir.Node) *ir.Node {
	if l.sliding == nil {
		l.sliding = &sliding{map[*ir.Node]*ir.Node{}, map[*ir.Rows]bool{}, map[*ir.Node][]*ir.Node{}, map[*ir.Node]*ir.Node{}}
	}
	switch s := l.sliding; {
	case n.Kind == ir.Windows:
		x, starts, stride := n.Args[0], n.Args[1], n.Args[2]
		gathered := l.Gather(x, l.Add(l.Gather(starts, l.RowID(n.Rows)), l.Mul(l.Ranks(n.Rows, n.Len), stride)))
		s.gathered[gathered], s.rows[n.Rows] = n, true
		return gathered
	case n.Kind == ir.IfHeld && s.rows[n.Rows]:
		return n.Args[1] // the formula of one pass is a plain reduction
	case n.Kind == ir.Reduce && s.rows[n.Rows]:
		if fields := l.reduceWindows(n); fields != nil {
			s.fields[l.Old()] = fields
			return fields[0]
		}
	case n.Kind == ir.Field && s.fields[l.Old().Args[0]] != nil:
		return s.fields[l.Old().Args[0]][n.Field]
	case n.Kind == ir.Gather && n.Args[1].Kind == ir.Iota && s.uncut[n.Args[0]] != nil:
		return l.cut(s.uncut[n.Args[0]], n.Len)
	}
	return l.mapBeforeCut(n)
}

// window is where the windows of a reduction lie, and what it combines.
type window struct {
	starts, width, stride *ir.Node
	size                  *ir.Node // of the array that they lie in
	op                    *ir.Operator
	elementsAt            func(at *ir.Node) []*ir.Node
}

// reduceWindows returns the fields of the Reduce n, or nil unless its operands are maps of windows that lie alike.
func (l *lowering) reduceWindows(n *ir.Node) []*ir.Node {
	w := l.findWindow(n)
	switch {
	case w == nil:
		return nil
	case n.Operator.Kind.Locates():
		values := w.elementsAt
		w.op = l.locating(n.Operator.Kind, n.Args[0].Type)
		w.elementsAt = func(at *ir.Node) []*ir.Node { return append(values(at), at) }
		rank := l.Quot(l.Sub(l.slide(w)[1], w.starts), w.stride)
		return []*ir.Node{l.Add(l.Mul(l.Iota(n.Len), w.width), rank)}
	case n.Operator == ir.Sum && n.Args[0].Type == elem.F32: // neither part of a window may overflow by itself
		values := w.elementsAt
		w.elementsAt = func(at *ir.Node) []*ir.Node { return []*ir.Node{l.Cast(elem.F64, values(at)[0])} }
		sum := l.Cast(n.Type, l.slide(w)[0])
		return []*ir.Node{cmp.Or(l.mapBeforeCut(sum), sum)}
	}
	return l.slide(w)
}

func (l *lowering) findWindow(n *ir.Node) *window {
	maps, leaves := mapsOf(n.Args...)
	sources := ir.Each(leaves, func(x *ir.Node) *ir.Node { return l.sliding.gathered[x] })
	if len(leaves) == 0 || len(maps) > maxTermMaps || slices.Contains(sources, nil) {
		return nil
	}
	first := sources[0]
	if slices.ContainsFunc(sources, func(s *ir.Node) bool { return s.Rows != n.Rows || !slices.Equal(s.Args[1:], first.Args[1:]) }) {
		return nil
	}
	elementsAt := func(at *ir.Node) []*ir.Node {
		replaced := map[*ir.Node]*ir.Node{}
		for i, leaf := range leaves {
			replaced[leaf] = l.Gather(sources[i].Args[0], at)
		}
		l.remap(maps, replaced, at.Len)
		return ir.Each(n.Args, func(a *ir.Node) *ir.Node { return replaced[a] })
	}
	return &window{first.Args[1], n.Rows.Width, first.Args[2], first.Args[0].Len, n.Operator, elementsAt}
}

// slide returns the combination of each window.
func (l *lowering) slide(w *window) []*ir.Node {
	if w.width.Kind == ir.Const && w.width.Value.Int() <= maxDirectWidth {
		total := w.elementsAt(w.starts)
		for k := int64(1); k < w.width.Value.Int(); k++ {
			total = l.Combine(w.op, total, w.elementsAt(l.Add(w.starts, l.Mul(l.Size(k), w.stride))))
		}
		return total
	}
	// A window can start only in a whole block.
	block := l.Product(w.width, w.stride)
	blocks := l.FloorDivide(w.size, block)
	rows := l.AxisRows(blocks, w.width, w.stride)
	at := l.Iota(l.Product(blocks, block))
	ends := l.Scan(plain(w.op, true), ir.ScanOptions{Rows: rows, Reverse: true}, w.elementsAt(at)...)
	beginnings := l.Scan(plain(w.op, false), ir.ScanOptions{Rows: rows, Exclusive: true}, w.elementsAt(l.Add(at, block))...)
	return ir.Each(l.Combine(w.op, ends, beginnings), func(total *ir.Node) *ir.Node {
		if w.starts.Kind == ir.Iota {
			return l.cut(total, w.starts.Len)
		}
		return l.Gather(total, w.starts)
	})
}

// plain returns op for a scan, without the shortcuts that hold only for a reduction. A reverse scan has later elements
// on the left, so for that it also exchanges the operands.
func plain(op *ir.Operator, reverse bool) *ir.Operator {
	switch {
	case op.Kind != ir.CustomKind:
		return op
	case reverse:
		return ir.Custom(op.Identity, op.Right, op.Left, op.Result, op.Commutative)
	}
	return ir.Custom(op.Identity, op.Left, op.Right, op.Result, op.Commutative)
}

// locating returns ArgMin or ArgMax as an operator on an element of type t and its position.
func (l *lowering) locating(kind ir.OperatorKind, t elem.Type) *ir.Operator {
	const value, position = 0, 1
	a, b := []*ir.Node{l.Operand(t), l.Operand(elem.Index)}, []*ir.Node{l.Operand(t), l.Operand(elem.Index)}
	keeps := elem.Le
	if kind == ir.ArgMaxKind {
		keeps = elem.Ge
	}
	holds := l.Or(l.Map(keeps, a[value], b[value]), l.Differ(a[value], a[value]))
	first := l.Or(l.Negative(b[position]), l.And(holds, l.Map(elem.Ge, a[position], l.Size(0))))
	winner := []*ir.Node{l.Where(first, a[value], b[value]), l.Where(first, a[position], b[position])}
	return ir.Custom([]*ir.Node{l.Zero(t), l.Size(-1)}, a, b, winner, false)
}

// cut returns the first n elements of x. Unlike a gather, that does not take a kernel after the one that computes x.
func (l *lowering) cut(x, n *ir.Node) *ir.Node {
	first := l.Scatter(n, l.Iota(x.Len), x)
	l.sliding.uncut[first] = x
	return first
}

// mapBeforeCut applies the Map n of arrays that have been cut to the whole of those, so that it joins their kernel.
func (l *lowering) mapBeforeCut(n *ir.Node) *ir.Node {
	i := slices.IndexFunc(n.Args, func(a *ir.Node) bool { return l.sliding.uncut[a] != nil })
	if n.Kind != ir.Map || i < 0 {
		return nil
	}
	whole := *n
	whole.Len = l.sliding.uncut[n.Args[i]].Len
	return l.cut(l.MapLike(&whole, ir.Each(n.Args, func(a *ir.Node) *ir.Node {
		if uncut := l.sliding.uncut[a]; uncut != nil && uncut.Len == whole.Len {
			return uncut
		} else if a.Scalar() {
			return a
		}
		return l.View(a, whole.Len)
	})...), n.Len)
}
