package planner

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner/lower"
)

const (
	// maxQuestions bounds the depth of a family's tree, and so the number of its plans. Any further
	// choice falls to the strategy that serves every size.
	maxQuestions = 12
	// questionsPerCapacity are allowed besides for each adaptive capacity, so that every join and grouping gets its choice.
	questionsPerCapacity = 2
	// maxCapacity is more elements than any device can hold.
	maxCapacity = 1 << 40
)

// question asks whether a Host integer, which follows from the inputs' Params and the capacities, is at most a limit.
type question struct {
	size  *ir.Node
	limit int64
}

// questions gives the sizes that different passes ask about one set of nodes, so that equal sizes are the same node.
type questions struct {
	builder *ir.Builder
	inputs  map[*ir.Node]bool
	limit   int // on the questions of one lowering
}

func newQuestions(m *ir.Module) *questions {
	nodes := m.Shared()
	q := &questions{builder: ir.BuilderAfter(nodes), inputs: map[*ir.Node]bool{}, limit: maxQuestions}
	for _, c := range m.Capacities {
		if c.Adaptive {
			q.limit += questionsPerCapacity
		}
	}
	for _, n := range nodes {
		q.inputs[n] = true
	}
	return q
}

// sizes answers the passes of one lowering. It calls ask only for what earlier answers do not imply.
func (qs *questions) sizes(ask func(question) bool) lower.Sizes {
	type answer struct {
		question
		yes bool
	}
	var answers []answer
	copies := map[*ir.Node]*ir.Node{}
	return func(n *ir.Node, limit int64) bool {
		q := question{qs.upperBound(n, copies), limit}
		if q.size.Kind == ir.Const {
			return q.size.Value.Int() <= limit
		}
		for _, a := range answers {
			if a.size == q.size && (a.yes && a.limit <= limit || !a.yes && a.limit >= limit) {
				return a.yes
			}
		}
		if len(answers) == qs.limit {
			return false
		}
		answers = append(answers, answer{q, ask(q)})
		return answers[len(answers)-1].yes
	}
}

// upperBound copies the Host scalar n. A capacity that a pass has added is unknown until a plan is chosen, so it is taken at its greatest.
func (qs *questions) upperBound(n *ir.Node, copies map[*ir.Node]*ir.Node) *ir.Node {
	switch b := qs.builder; {
	case copies[n] != nil:
	case qs.inputs[n]:
		return n
	case n.Kind == ir.Const:
		return b.Const(n.Value)
	case n.Kind == ir.Param:
		return b.Size(maxCapacity)
	default:
		copies[n] = b.MapLike(n, ir.Each(n.Args, func(a *ir.Node) *ir.Node { return qs.upperBound(a, copies) })...)
	}
	return copies[n]
}
