package fusion

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// combine lowers a scan, a reduction or an all-reduce.
func (l *lowering) combine(n *ir.Node) *Instr {
	at := l.itemsOf(domain(n))
	in := Instr{Scope: l.of(n).scope, Type: n.Type, Mask: at.mask, Operator: l.operator(n.Operator)}
	for _, a := range l.operands(n.Args, at) {
		in.Args = append(in.Args, l.spread(a, at.index))
	}
	if n.Rows != nil {
		l.useRows()
	} else if counted := l.countInstead(n, in); counted != nil {
		return counted
	}
	if n.Kind == ir.AllReduce {
		in.Code = AllReduce
		return l.emit(in)
	}
	if n.Kind == ir.Reduce {
		if in.Code = Reduce; n.Operator.Kind.Locates() {
			in.Args = append(in.Args, at.index)
		}
		return l.emit(in)
	}
	in.Code, in.ByRow, in.Exclusive, in.Reduces = Scan, n.Rows != nil, n.Exclusive, n.Reduces
	in.Reverse = n.Reverse && l.group.schedule.held
	if fields := n.Operator.Arity(); n.Heads() != nil {
		in.Args, in.Heads = in.Args[:fields], in.Args[fields]
	}
	return l.emit(in)
}

// countInstead lowers a sum or a running sum of bools as a count of bits, which is far cheaper.
// It returns nil for any other stage.
func (l *lowering) countInstead(n *ir.Node, in Instr) *Instr {
	x, w := in.Args[0], l.group.schedule
	if n.Operator != ir.Sum || len(in.Args) > 1 || !n.Type.Is(elem.Integer) ||
		x.Op != elem.Cast || x.Args[0].Type != elem.Bool || x.Args[0].Scope != InItems ||
		w.direction < 0 || w.rows != nil && w.rows.Strided() {
		return nil
	}
	mask := l.both(in.Mask, x.Args[0])
	switch {
	case n.Kind == ir.Reduce:
		return l.cast(n.Type, l.countOf(mask, InFinal))
	case n.Exclusive:
		return l.cast(n.Type, l.rank(mask))
	}
	return l.apply(elem.Add, n.Type, l.cast(n.Type, l.rank(mask)), x)
}

// count lowers a Count. If nothing else needs the ranks, a whole count drops them in the end.
func (l *lowering) count(n *ir.Node) *Instr {
	if n.Rows != nil {
		l.useRows()
	}
	return l.countOf(l.narrow(n.Args[0]), l.of(n).scope)
}

func (l *lowering) countOf(mask *Instr, scope Scope) *Instr {
	return l.emit(Instr{Code: Count, Scope: scope, Type: elem.Index, Mask: mask, Args: []*Instr{l.rank(mask)}})
}

func (l *lowering) operator(op *ir.Operator) *Operator {
	out := &Operator{Kind: op.Kind, Commutative: op.Commutative, Meaning: op.Meaning}
	values := map[*ir.Node]*Instr{}
	side := func(operands []*ir.Node) []*Instr {
		fields := make([]*Instr, len(operands))
		for i, n := range operands {
			fields[i] = &Instr{Code: Field, Scope: InOperator, Type: n.Type, Index: i}
			values[n] = fields[i]
		}
		return fields
	}
	var all func(nodes []*ir.Node) []*Instr
	all = func(nodes []*ir.Node) []*Instr {
		var found []*Instr
		for _, n := range nodes {
			switch {
			case values[n] != nil:
			case n.InOperator():
				values[n] = &Instr{Code: Map, Scope: InOperator, Type: n.Type, Op: n.Op, Args: all(n.Args)}
				out.Body = append(out.Body, values[n])
			default:
				values[n] = l.scalar(n)
			}
			found = append(found, values[n])
		}
		return found
	}
	out.Left, out.Right = side(op.Left), side(op.Right)
	out.Identity, out.Result = all(op.Identity), all(op.Result)
	return out
}

func (l *lowering) check(n *ir.Node) {
	at := l.home(n)
	position := at.index
	if at.mask != nil && !l.Exact {
		position, l.Inexact[l.checkIndex[n]] = l.position(InItems, nil), true
	}
	args := []*Instr{l.value(n.Args[0], at), position}
	for _, v := range l.operands(n.Args[1:], at) {
		args = append(args, l.cast(elem.I64, v))
	}
	l.steps[n] = true
	l.effect(Instr{Code: Check, Mask: at.mask, Index: l.checkIndex[n]}, at, args...)
}

// store writes a member to its buffer.
func (l *lowering) store(b *Buffer) {
	n := b.Node
	if b == l.ranks[n] {
		l.steps[n] = true
		l.effect(Instr{Code: Store, Buffer: b}, l.itemsOf(domain(n)), l.rank(l.narrow(n.Args[0])))
		return
	}
	at := l.home(n)
	if n.Kind == ir.Update {
		l.update(b, at)
		return
	}
	if n.Kind == ir.Table {
		l.insert(b, at)
		return
	}
	if isOneOf(n, ir.AtomicScatter, ir.Scatter) {
		l.scatter(b, at)
		return
	}
	if at.mask != nil && !l.unfused {
		at = place{index: l.position(InCompacted, l.compactedBy(at.index)), domain: at.domain}
	}
	parts, shift := []*ir.Node{n}, 0
	if isLayout(n) {
		parts, l.steps[n] = n.Args, true
	}
	if n.Kind == ir.Segment {
		zero := l.index(0)
		l.effect(Instr{Code: Store, Buffer: b}, place{index: zero}, zero)
		shift = 1
	}
	values := l.operands(parts, at)
	if at.mask == nil {
		l.effect(Instr{Code: Store, Buffer: b, Index: shift}, at, values...)
		return
	}
	// Unfused, a compaction scatters to the ranks that an earlier kernel stored.
	first := l.apply(elem.Mul, elem.Index, at.index, l.index(len(values)))
	for i, v := range values {
		to := l.apply(elem.Add, elem.Index, first, l.index(shift+i))
		l.effect(Instr{Code: Scatter, Buffer: b, Mask: at.mask}, at, to, v)
	}
}
