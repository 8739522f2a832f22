package pipeline

import (
	"maps"
	"slices"

	"github.com/goccy/go-yaml/ast"
	"go.starlark.net/syntax"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/suggest"
)

// The names that every loop has: one within it, and one among its results.
const turnName, turnsName = "turn", "turns"

// loop is a step whose value is a mapping. Each of its expressions is held as a step.
type loop struct {
	state, items, body, next, collect []*step
	while, limit                      *step // either may be nil
}

// results is what a loop's name stands for.
type results map[string]term

func (r documentReader) loop(key phrase, node ast.Node) *loop {
	if r.depth++; r.depth > graph.MaxLoopDepth {
		r.keep(key.errorf("loops nest at most %d deep", graph.MaxLoopDepth))
	}
	fields := r.fields(node, "state", "for", "while", "limit", "steps", "next", "collect")
	if fields["while"] == nil && fields["for"] == nil {
		r.keep(key.errorf(`step %s: a mapping is a loop, and needs "while" or "for"`, key.text))
	}
	l, inside, outside := &loop{}, r.naming(), r.naming()
	l.state, l.items = inside.entriesOf(fields["state"], `first values, such as "total: 0"`), inside.entriesOf(fields["for"], `values, such as "row: x"`)
	r.entries(fields["steps"], `steps, such as "half: n // 2"`, func(key phrase, node ast.Node) { l.body = append(l.body, inside.step(key, node)) })
	for _, s := range l.state {
		outside.define(s.key, s.key.text)
	}
	l.next, l.collect = r.naming().entriesOf(fields["next"], `next values, such as "total: total + x"`), outside.entriesOf(fields["collect"], `values, such as "sizes: len(x)"`)
	for name, names := range map[string]documentReader{turnName: inside, turnsName: outside} {
		if taken, ok := names.defined[name]; ok {
			r.keep(taken.errorf("a loop defines %q itself", name))
		}
	}
	for _, s := range l.next {
		if !slices.Contains(namesOf(l.state), s.key.text) {
			r.keep(s.key.errorf("the loop has no state named %.60q%s", s.key.text, suggest.Hint(s.key.text, namesOf(l.state))))
		}
	}
	if fields["for"] != nil && len(l.items) == 0 {
		r.failf(fields["for"], `expected values, such as "row: x"`)
	}
	l.while, l.limit = r.optional(key, fields["while"]), r.optional(key, fields["limit"])
	return l
}

// naming returns a reader for names that hide those of r.
func (r documentReader) naming() documentReader {
	r.defined = map[string]phrase{}
	return r
}

// entriesOf reads a mapping from names to expressions.
func (r documentReader) entriesOf(node ast.Node, what string) (entries []*step) {
	r.entries(node, what, func(key phrase, node ast.Node) {
		r.define(key, key.text)
		entries = append(entries, r.optional(key, node))
	})
	return entries
}

// optional reads an expression, if there is a node.
func (r documentReader) optional(key phrase, node ast.Node) *step {
	if node == nil {
		return nil
	}
	return &step{key: key, results: []string{key.text}, expression: r.expression(node)}
}

func namesOf(steps []*step) (names []string) {
	for _, s := range steps {
		names = append(names, s.results...)
	}
	return names
}

// freeNames calls visit for each name that s takes from outside.
func (s *step) freeNames(visit func(string)) {
	switch {
	case s == nil:
	case s.loop == nil:
		freeNames(s.tree, visit)
	default:
		l := s.loop
		visitFree(slices.Concat(l.state, l.items, []*step{l.limit}), nil, visit)
		visitFree([]*step{l.while}, append(namesOf(l.state), turnName), visit)
		visitFree(slices.Concat(l.body, l.next, l.collect), append(namesOf(slices.Concat(l.state, l.items, l.body)), turnName), visit)
	}
}

func visitFree(steps []*step, hidden []string, visit func(string)) {
	isHidden := map[string]bool{}
	for _, name := range hidden {
		isHidden[name] = true
	}
	for _, s := range steps {
		s.freeNames(func(name string) {
			if !isHidden[name] {
				visit(name)
			}
		})
	}
}

// loopBuilder adds one loop to the graph. It keeps its first error, and builds nothing after that.
type loopBuilder struct {
	*builder
	*loop
	key     phrase
	outside map[string]term
	err     error

	states, elements, collected []*graph.Node
}

func (b *builder) buildLoop(s *step) error {
	body, err := inDependencyOrder(s.loop.body)
	if err != nil {
		return err
	}
	l := &loopBuilder{builder: b, loop: s.loop, key: s.key, outside: b.names, collected: make([]*graph.Node, len(s.loop.collect))}
	l.states, l.elements = each(l.state, l.strong), each(l.items, l.strong)
	spec := graph.Loop{State: variables(l.states), For: variables(l.elements), Collect: variables(l.collected)}
	spec.Body = func(turn graph.Value[int64]) { l.buildTurn(turn, body) }
	if l.limit != nil {
		spec.Limit = l.strong(l.limit)
	}
	if l.while != nil {
		spec.While = l.condition
	}
	if l.err != nil {
		return l.err
	}
	b.enter(s.key)
	turns := b.graph.Loop(spec)
	if b.names = l.outside; l.err == nil && b.buildError() != "" {
		return s.key.errorf("step %s: %s", s.key.text, b.buildError())
	}
	all := results{turnsName: value{node: turns.Node(), weak: true}}
	define(all, l.state, l.states)
	define(all, l.collect, l.collected)
	b.names[s.results[0]] = all
	return l.err
}

func variables(nodes []*graph.Node) (all []graph.Variable) {
	for i := range nodes {
		all = append(all, graph.NodeVariable(&nodes[i]))
	}
	return all
}

func define(names map[string]term, entries []*step, nodes []*graph.Node) {
	for i, s := range entries {
		names[s.key.text] = value{node: nodes[i]}
	}
}

// convert evaluates one of the loop's expressions as a step, and returns what to makes of its value.
func (l *loopBuilder) convert(s *step, to func(value) *graph.Node) (node *graph.Node) {
	name := s.key
	if name != l.key {
		name.text = l.key.text + "." + name.text
	}
	if l.err == nil {
		l.err = l.attemptStep(name, s.expression, func(t term) { node = to(valueOf(t)) })
	}
	return node
}

func (l *loopBuilder) strong(s *step) *graph.Node { return l.convert(s, value.strong) }

// enterTurn brings the state and the turn into scope.
func (l *loopBuilder) enterTurn(turn graph.Value[int64]) {
	l.names = maps.Clone(l.outside)
	l.names[turnName] = value{node: turn.Node(), weak: true}
	define(l.names, l.state, l.states)
}

func (l *loopBuilder) condition(turn graph.Value[int64]) graph.Value[bool] {
	l.enterTurn(turn)
	return graph.Typed[bool](l.convert(l.while, func(v value) *graph.Node {
		if v.node.Type() != graph.Bool || v.node.Rank() != 0 {
			failf("while needs one bool, not %v; any and all make one of many", v.node)
		}
		return v.node
	}))
}

func (l *loopBuilder) buildTurn(turn graph.Value[int64], body []*step) {
	l.enterTurn(turn)
	define(l.names, l.items, l.elements)
	for _, s := range body {
		if l.err == nil {
			l.err = l.buildStep(s)
		}
	}
	copy(l.collected, each(l.collect, l.strong))
	for _, s := range l.next {
		state := &l.states[slices.Index(namesOf(l.state), s.key.text)]
		*state = l.convert(s, func(v value) *graph.Node { return nextValue(*state, v) })
	}
}

// nextValue gives a literal or a size the type of the state that it replaces.
func nextValue(state *graph.Node, v value) *graph.Node {
	next := v.strong()
	if t := state.Type(); v.weak && promote(t, v) == t {
		next = v.as(t)
	}
	if next.Type() != state.Type() || next.Rank() != state.Rank() || next.Depth() != state.Depth() {
		failf("state keeps its type and rank, but %v becomes %v; cast its first value or its next", state, next)
	}
	return next
}

// result returns what e takes from a loop, as in search.depth.
func (b *builder) result(e *syntax.DotExpr, scope locals) term {
	all, ok := b.eval(e.X, scope).(results)
	if !ok {
		failf("values have no methods or fields; write x.sum() as sum(x), and x.shape[0] as len(x)")
	}
	if all[e.Name.Name] == nil {
		failf("the loop has no result named %.60q%s", e.Name.Name, suggest.Hint(e.Name.Name, slices.Sorted(maps.Keys(all))))
	}
	return all[e.Name.Name]
}
