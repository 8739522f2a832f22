package fusion

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// scatter lowers an AtomicScatter or a Scatter to its buffer.
func (l *lowering) scatter(b *Buffer, at place) {
	n := b.Node
	l.steps[n] = true
	args := l.operands(n.Args, at)
	if n.Kind == ir.Scatter && n.Args[0].Kind == ir.Iota && at.mask == nil {
		l.effect(Instr{Code: Store, Buffer: b}, at, args[1])
		return
	}
	if n.Kind == ir.Scatter {
		l.effect(Instr{Code: Scatter, Buffer: b, Mask: at.mask}, at, args...)
		return
	}
	if args[0] = l.spread(args[0], at.index); n.Exact {
		args[1] = l.spread(args[1], at.index)
	}
	l.emit(Instr{
		Code: AtomicScatter, Scope: InItems, Op: n.Op, Args: args, Mask: at.mask,
		Buffer: b, Index: n.SmallScatter(), ByRow: l.followsRows(n), Exact: n.Exact,
	})
}

func (l *lowering) round(n *ir.Node, at place) *Instr {
	args := l.operands(n.Args[1:], at)
	inner := innermost(args...)
	args[0], args[1] = l.spread(args[0], inner), l.spread(args[1], inner)
	return l.emitBeside(Instr{Code: Round, Scope: inner.Scope, Type: n.Type, Args: args, Buffer: l.source(n.Args[0])}, inner)
}

func (l *lowering) radixRank(n *ir.Node) *Instr {
	at := l.itemsOf(n.Len)
	digits := l.spread(l.value(n.Args[0], at), at.index)
	return l.emit(Instr{Code: RadixRank, Scope: InItems, Type: elem.Index, Args: []*Instr{digits}, Mask: at.mask, Buffer: l.source(n.Args[1]), ByRow: l.followsRows(n)})
}

// followsRows reports whether the stage n has rows, and if so has the program follow them.
func (l *lowering) followsRows(n *ir.Node) bool {
	if n.Rows != nil {
		l.useRows()
	}
	return n.Rows != nil
}

func (l *lowering) rankSort(n *ir.Node, at place) *Instr {
	args := l.operands(n.Args[1:], at)
	inner := innermost(args...)
	for i, a := range args {
		args[i] = l.spread(a, inner)
	}
	return l.emitBeside(Instr{Code: RankSort, Scope: inner.Scope, Type: elem.Index, Args: args, Buffer: l.source(n.Args[0])}, inner)
}

func (l *lowering) selectInRow(n *ir.Node) *Instr {
	row := l.home(n).index
	rank := l.spread(l.value(n.Args[1], place{index: row}), row)
	return l.emit(Instr{Code: SelectInRow, Scope: InPerRow, Type: elem.Index, Args: []*Instr{rank}, Buffer: l.source(n.Args[0]), Reverse: n.Descending})
}
