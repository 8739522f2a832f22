package lower

import (
	"cmp"
	"math"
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
	gathered map[*ir.Node]*ir.Node // the Windows that each gather stands for
	rows     map[*ir.Rows]bool     // those of the Windows
	uncut    map[*ir.Node]*ir.Node // for an array of results, the same with the unused rest of the last block
}

// windows replaces a Windows with a gather, and a reduction of each window with two scans.
func (l *lowering) windows(n *ir.Node) *ir.Node {
	if l.sliding == nil {
		l.sliding = &sliding{map[*ir.Node]*ir.Node{}, map[*ir.Rows]bool{}, map[*ir.Node]*ir.Node{}}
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
			l.fields[l.Old()] = fields
			return fields[0]
		}
	case n.Kind == ir.Field && l.fields[l.Old().Args[0]] != nil:
		return l.fields[l.Old().Args[0]][n.Field]
	case n.Kind == ir.Gather && n.Args[1].Kind == ir.Iota && s.uncut[n.Args[0]] != nil:
		return l.cut(s.uncut[n.Args[0]], n.Len)
	}
	return l.mapBeforeCut(n)
}

// window is where the windows of a reduction lie, and what it combines.
type window struct {
	starts, width, stride *ir.Node
	elementsAt            func(at *ir.Node) []*ir.Node // the operands of the reduction, at any positions

	// The scans give a result for each position of the whole blocks, and not only for starts. Tried holds those
	// positions. For windows that are combined directly, it is starts, and there are no blocks.
	tried  *ir.Node
	blocks *ir.Node // their number
}

// reduceWindows returns the fields of the Reduce n, or nil unless its operands are maps of windows that lie alike.
func (l *lowering) reduceWindows(n *ir.Node) []*ir.Node {
	w := l.findWindow(n)
	if w == nil {
		return nil
	}
	var totals []*ir.Node
	switch op := n.Operator; {
	case op.Kind.Locates():
		found := l.slide(w, l.locating(op.Kind, n.Args[0].Type), func(at *ir.Node) []*ir.Node { return append(w.elementsAt(at), at) })
		located := l.Add(l.Mul(l.Iota(n.Len), w.width), l.atStarts(w, l.Quot(l.Sub(found[1], w.tried), w.stride)))
		return []*ir.Node{cmp.Or(l.mapBeforeCut(located), located)}
	case op == ir.Sum && n.Args[0].Type == elem.F32: // neither part of a window may overflow by itself
		totals = l.slide(w, op, func(at *ir.Node) []*ir.Node { return []*ir.Node{l.Cast(elem.F64, w.elementsAt(at)[0])} })
		totals[0] = l.Cast(n.Type, totals[0])
	case op.Meaning == ir.Moments || op.Meaning == ir.F32Moments:
		totals = l.slideMoments(w)
	default:
		totals = l.slide(w, op, w.elementsAt)
	}
	return ir.Each(totals, func(total *ir.Node) *ir.Node { return l.atStarts(w, total) })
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
	w := &window{starts: first.Args[1], width: n.Rows.Width, stride: first.Args[2], tried: first.Args[1]}
	w.elementsAt = func(at *ir.Node) []*ir.Node {
		replaced := map[*ir.Node]*ir.Node{}
		for i, leaf := range leaves {
			replaced[leaf] = l.Gather(sources[i].Args[0], at)
		}
		l.remap(maps, replaced, at.Len)
		return ir.Each(n.Args, func(a *ir.Node) *ir.Node { return replaced[a] })
	}
	if w.width.Kind != ir.Const || w.width.Value.Int() > maxDirectWidth {
		w.blocks = l.FloorDivide(first.Args[0].Len, l.Product(w.width, w.stride))
		w.tried = l.Iota(l.Product(w.blocks, w.width, w.stride))
	}
	return w
}

// slide returns the combination of the terms in the window at each position that is tried.
func (l *lowering) slide(w *window, op *ir.Operator, termsAt func(at *ir.Node) []*ir.Node) []*ir.Node {
	if w.blocks == nil {
		total := termsAt(w.tried)
		for k := int64(1); k < w.width.Value.Int(); k++ {
			total = l.Combine(op, total, termsAt(l.Add(w.tried, l.Mul(l.Size(k), w.stride))))
		}
		return total
	}
	rows, next := l.AxisRows(w.blocks, w.width, w.stride), l.Add(w.tried, l.Product(w.width, w.stride))
	ends := l.Scan(plain(op, true), ir.ScanOptions{Rows: rows, Reverse: true, Reduces: true}, termsAt(w.tried)...)
	beginnings := l.Scan(plain(op, false), ir.ScanOptions{Rows: rows, Exclusive: true, Reduces: true}, termsAt(next)...)
	return l.Combine(op, ends, beginnings)
}

// slideMoments is slide for [ir.Moments]. It sums the distances from an element of the window, and their squares. That
// takes no division for each term, and the subtraction at the end cancels at most a factor of the width.
func (l *lowering) slideMoments(w *window) []*ir.Node {
	const value = 1
	pivot := w.elementsAt(w.tried)[value]
	if w.blocks != nil { // the last of a block lies in every window that starts there
		c := l.Split(l.Iota(l.Product(w.blocks, w.stride)), w.blocks, l.Size(1), w.stride)
		last := l.Add(l.Mul(l.Sub(l.Mul(l.Next(c.Outer), w.width), l.Size(1)), w.stride), c.Inner)
		pivot = l.Broadcast(w.elementsAt(l.Fill(last, l.Product(w.blocks, w.stride)))[value], l.AxisRows(w.blocks, w.width, w.stride), w.tried.Len)
	}
	distance := func(at *ir.Node) *ir.Node { return l.Sub(w.elementsAt(at)[value], pivot) }
	sum := l.slide(w, ir.Sum, func(at *ir.Node) []*ir.Node { return []*ir.Node{distance(at)} })[0]
	squares := l.slide(w, ir.Sum, func(at *ir.Node) []*ir.Node { return []*ir.Node{l.Mul(distance(at), distance(at))} })[0]

	count, zero := l.Cast(elem.F64, w.width), l.Zero(elem.F64)
	shift := l.Mul(sum, l.Map(elem.Div, l.Const(elem.ScalarOf(1.0)), count))
	// Squares that overflow stay infinite, but an infinite element makes them NaN.
	excess := l.Add(l.Map(elem.Min, l.Mul(sum, shift), l.Const(elem.ScalarOf(math.MaxFloat64))), l.Mul(sum, zero))
	return []*ir.Node{l.Fill(count, w.tried.Len), l.Add(pivot, shift), l.Map(elem.Max, l.Sub(squares, excess), zero)}
}

// atStarts keeps, of the results for the positions that were tried, those of the windows.
func (l *lowering) atStarts(w *window, results *ir.Node) *ir.Node {
	switch {
	case w.blocks == nil:
		return results
	case w.starts.Kind == ir.Iota && results.Filled() == nil:
		return l.cut(results, w.starts.Len)
	}
	return l.Gather(results, w.starts)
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
