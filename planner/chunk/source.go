package chunk

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/planner/lower"
)

// source is a module that is ready to be cut.
type source struct {
	ir.Module
	ties ties
	// diffs gives, for each Diff and its length, an equal node that reads nothing ahead. It is slower, and so is
	// used only for an array that is cut.
	diffs map[*ir.Node]*ir.Node
	// gathers gives an equal Gather for each Broadcast.
	gathers map[*ir.Node]*ir.Node
}

func prepare(m *ir.Module) source {
	s := source{ties: tiesOf(m), diffs: map[*ir.Node]*ir.Node{}, gathers: map[*ir.Node]*ir.Node{}}
	m = ir.Rewrite(m, unrounded) // its own copy, to build on
	for _, pass := range lower.ForChunks {
		m = pass.Apply(m, nil, lower.Limits{})
	}
	nodes := m.Nodes()
	b := ir.BuilderAfter(nodes)
	for _, n := range nodes {
		if n.Kind == ir.Diff {
			inOrder := lower.DiffInOrder(b, n)
			s.diffs[n], s.diffs[n.Len] = inOrder, inOrder.Len
		}
		if n.Kind == ir.Broadcast {
			b.Source = n.Source
			s.gathers[n] = b.Gather(n.Args[0], b.RowID(n.Rows))
		}
	}
	s.Module = *m
	return s
}

// unrounded parts a float sum by key from its rounding, so that the chunks' sums can merge in between.
func unrounded(r *ir.Rewriter, n *ir.Node) *ir.Node {
	if n.Kind != ir.ReduceByKey || n.Op != elem.Add || !n.Type.Is(elem.Float) {
		return nil
	}
	return r.RoundSums(n.Type, r.ExactSums(n.Args[0], n.Args[1], n.Args[2], n.Args[3]), r.Const(elem.ScalarOf(1.0)))
}

// ties joins the lengths of inputs that checks hold equal row for row, so that they are cut alike.
type ties map[*ir.Node]*ir.Node

func tiesOf(m *ir.Module) ties {
	lengths := map[*ir.Node]*ir.Node{} // by the length itself for a first axis, and else by its offsets
	for _, in := range m.Inputs {
		if canBeCut(in) {
			lengths[in.Shape[0]] = in.Shape[0]
		}
		for level, offsets := range in.Offsets {
			lengths[offsets] = inner(in, level)
		}
	}
	t := ties{}
	for _, check := range m.Checks {
		if check.Kind != ir.CheckLengths && check.Kind != ir.CheckRowLengths {
			continue
		}
		if a, b := t.first(lengths[check.Args[0]]), t.first(lengths[check.Args[1]]); a != nil && b != nil && a != b {
			t[b] = a
		}
	}
	return t
}

// first returns the length that stands for all those tied to n.
func (t ties) first(n *ir.Node) *ir.Node {
	for t[n] != nil {
		n = t[n]
	}
	return n
}

// Groups returns the names of the inputs that could be cut. Those of a group have the same rows.
func Groups(m *ir.Module) (groups [][]string) {
	t, places := tiesOf(m), map[*ir.Node]int{}
	for _, in := range m.Inputs {
		if !canBeCut(in) {
			continue
		}
		rows := t.first(in.Shape[0])
		if _, ok := places[rows]; !ok {
			places[rows], groups = len(groups), append(groups, nil)
		}
		groups[places[rows]] = append(groups[places[rows]], in.Name)
	}
	return groups
}
