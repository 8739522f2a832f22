package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Module returns the flat form of the graph as it stands, or else the first mistake made in building it.
// It may be called again, and from several goroutines at once.
func (g *Graph) Module() (*ir.Module, error) {
	if err := g.Err(); err != nil {
		return nil, err
	}
	if len(g.outputs) == 0 {
		return nil, &Error{Message: "the graph has no outputs"}
	}
	g.finishing.Lock()
	defer g.finishing.Unlock()

	l := &lowering{Builder: g.builder, graph: g}
	m := &ir.Module{Inputs: slices.Clone(g.inputs), Outputs: each(g.outputs, (*Node).port)}
	guards := l.guards()
	checked := map[*ir.Node]*loop{}
	for _, n := range g.nodes {
		if guard := guards[n]; guard != nil {
			l.addChecks(m, n, guard, checked)
		}
	}
	m.Loops = g.loops
	m.DropDeadLoops()
	return m, nil
}

// addChecks adds the checks of n to m, but for those that cannot be the first to fail.
// Checked holds the loop of each that has been added.
func (l *lowering) addChecks(m *ir.Module, n *Node, guard *ir.Node, checked map[*ir.Node]*loop) {
	for _, c := range n.checks {
		l.Step = n.step.String()
		applies := l.Bool(true)
		if c.guarded {
			applies = guard
		}
		bad := l.And(c.bad, applies)
		if earlier, ok := checked[bad]; bad.IsFalse() || ok && n.loop.sees(earlier) {
			continue
		}
		checked[bad] = n.loop
		fault := ir.Fault{Step: l.Step, Cause: c.cause, Format: c.format, Place: len(m.Checks), Region: n.region}
		if c.grow != nil {
			fault.Grow = c.grow.Param
			m.Capacities = append(m.Capacities, *c.grow)
		}
		m.Checks = append(m.Checks, c.node(fault, applies))
	}
}

// guards returns, for each node that an output needs, which of its elements may fault: those that
// are used other than through a branch that a where did not take. A scalar stands for all elements.
func (l *lowering) guards() map[*Node]*ir.Node {
	always := l.Bool(true)
	guards := map[*Node]*ir.Node{}
	for _, n := range slices.Concat(l.graph.outputs, l.graph.neededInLaterTurns()) {
		guards[n] = always
	}
	for _, user := range slices.Backward(l.graph.nodes) {
		if guards[user] == nil {
			continue
		}
		for i, n := range user.operands {
			guard := always
			if user.byElement && user.scope == nil && user.loop == n.loop && n.mayFault && guards[n] != always {
				guard = l.guardOfOperand(user, i, guards[user])
			}
			if guards[n] != nil && guard != always {
				guard = l.Or(guards[n], guard)
			}
			guards[n] = guard
		}
	}
	return guards
}

// guardOfOperand returns which elements of operand i the element-wise step user needs, given its own guard.
func (l *lowering) guardOfOperand(user *Node, i int, guard *ir.Node) *ir.Node {
	l.Step = user.step.String()
	switch {
	case user.condition != nil && i == 1:
		guard = l.And(guard, user.condition)
	case user.condition != nil && i == 2:
		guard = l.And(guard, l.Map(elem.Not, user.condition))
	}
	if guard.Scalar() {
		return guard
	}
	return l.unspread(guard, user.shape, user.operands[i].shape)
}
