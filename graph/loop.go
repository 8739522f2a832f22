package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// DefaultLimit is the most turns of a loop that has While and no Limit.
	DefaultLimit = 1_000_000
	// MaxLoopDepth is how deep loops may nest.
	MaxLoopDepth = 6
)

// Loop describes a loop for [Graph.Loop]. Its functions read and assign Go variables, as the body of a Go loop would.
//
// They are called a few times while the graph is built, and never while it runs. So they should do nothing but build
// steps. They may use any value from outside, and what they build cannot be used after the loop.
type Loop struct {
	// State holds the first values. It is what the functions see at the start of a turn, what Body leaves in it for
	// the next, and in the end the last values. Lengths may change from turn to turn; types and ranks may not.
	State []Variable
	// Collect is assigned by Body. In the end it holds each turn's value along a new first axis: scalars make a
	// vector, and vectors a list. An array of more dimensions must keep its shape.
	Collect []Variable

	// A loop needs While, For or Turns, and ends as soon as one of them says so.
	//
	// While gives the scalar that is tested before each turn.
	While func(turn Value[int64]) Value[bool]
	// For holds arrays or lists of one length. Within Body, each holds its next element or row instead.
	For []Variable
	// Turns is the most turns to take.
	Turns Int
	// Limit is the number of turns after which a loop that would go on is a fault. See [DefaultLimit].
	Limit Int

	// Body builds one turn. Turns are numbered from 0.
	Body func(turn Value[int64])
}

// Variable is a pointer to a [Value], or what [NodeVariable] returns.
type Variable interface{ address() **Node }

func (x *Value[T]) address() **Node {
	if x == nil {
		return nil
	}
	return &x.node
}

type nodeVariable struct{ node **Node }

func (v nodeVariable) address() **Node { return v.node }

// NodeVariable returns the Go variable that x points to as a loop's Variable.
func NodeVariable(x **Node) Variable { return nodeVariable{x} }

func valuesOf(variables []Variable) []*Node {
	return each(variables, func(v Variable) *Node { return *v.address() })
}

func assign(variables []Variable, values []*Node) {
	for i, v := range variables {
		*v.address() = values[i]
	}
}

// Loop adds a loop, and returns its number of turns. Loops may nest.
//
// The whole loop runs on the device. What does not change from turn to turn is computed once, and a scatter into
// state that is not read again changes it in place. A fault in a turn names that turn.
func (g *Graph) Loop(spec Loop) Value[int64] {
	if g.Err() != nil {
		return Value[int64]{&Node{graph: g}}
	}
	b := &loopBuilder{graph: g, spec: spec, step: g.currentStep(), outer: g.loop}
	if !b.begin() {
		return Value[int64]{&Node{graph: g}}
	}
	// Each length is taken to stay the same, until a trace of the body shows that it does not.
	nodes, loops, region := len(g.nodes), len(g.loops), g.region
	for b.trace() && b.refineExtents() {
		g.nodes, g.loops, g.region = g.nodes[:nodes], g.loops[:loops], region
	}
	return Value[int64]{b.end()}
}

// loop is one trace of a loop's body.
type loop struct {
	*ir.Loop
	outer *loop
	turn  *Node
	// carried holds the variables that the user does not see. They join the Loop once its last region is known.
	carried []carried
}

type carried struct{ state, first, next *ir.Node }

// sees reports whether steps in l may use those of another loop. Nil stands for the top level.
func (l *loop) sees(other *loop) bool { return l == other || l != nil && l.outer.sees(other) }

func (l *loop) depth() int {
	if l == nil {
		return 0
	}
	return 1 + l.outer.depth()
}

func (l *loop) carry(state, first, next *ir.Node) {
	l.carried = append(l.carried, carried{state, first, next})
}

// loopBuilder adds one loop.
type loopBuilder struct {
	graph *Graph
	spec  Loop
	step  *step
	outer *loop

	*loop
	turns, limit *Node // either may be nil
	// variables are the turn, whether to take it, and the user's state.
	variables []*variable
	collected []*Node
}

const ownVariables = ir.WhileVariable + 1

// add adds an operation that belongs to the loop's own step.
func (b *loopBuilder) add(lower func(*lowering) array) *Node {
	defer b.inStep()()
	return b.graph.build(lower)
}

// inStep makes the loop the step of the operations that follow, and returns what undoes that.
func (b *loopBuilder) inStep() (restore func()) {
	g := b.graph
	step, frontEnd := g.step, g.frontEnd
	g.step, g.frontEnd = b.step, true
	return func() { g.step, g.frontEnd = step, frontEnd }
}

// begin adds what comes before the first turn, and reports whether all is well.
func (b *loopBuilder) begin() bool {
	spec := b.spec
	zero := b.add(func(l *lowering) array {
		b.checkSpec()
		return array{flat: l.Int64(0)}
	})
	if !zero.Valid() {
		return false
	}
	if len(spec.For) > 0 || !omitted(spec.Turns) {
		b.turns = b.add(b.countTurns)
	}
	if omitted(spec.Limit) && spec.While != nil {
		spec.Limit = DefaultLimit
	}
	if !omitted(spec.Limit) {
		b.limit = b.add(func(l *lowering) array { return array{flat: l.integer("a limit", spec.Limit)} })
	}
	known := map[*ir.Node]*extent{}
	for _, first := range slices.Concat([]*Node{zero, b.goesOn(zero)}, valuesOf(spec.State)) {
		v := &variable{}
		v.first = b.add(func(l *lowering) array { return v.begin(l, first, known) })
		b.variables = append(b.variables, v)
	}
	return b.graph.Err() == nil
}

func (b *loopBuilder) checkSpec() {
	spec := b.spec
	require(spec.While != nil || len(spec.For) > 0 || !omitted(spec.Turns), "a loop needs a condition, values to go through or a number of turns")
	require(b.outer.depth() < MaxLoopDepth, "loops nest at most %d deep", MaxLoopDepth)
	requireFewVariables(len(spec.State) + len(spec.Collect))
	seen := map[**Node]bool{nil: true}
	for _, v := range slices.Concat(spec.State, spec.Collect, spec.For) {
		require(v != nil && !seen[v.address()], "a loop's variable is nil, or is given twice")
		seen[v.address()] = true
	}
}

// requireFewVariables leaves a third of a loop's variables for the planner.
func requireFewVariables(count int) {
	const limit = ir.MaxVariables * 2 / 3
	require(count <= limit, "a loop carries at most %d values, counting each length that changes", limit)
}

// countTurns returns the I64 number of turns that For and Turns allow.
func (b *loopBuilder) countTurns(l *lowering) array {
	var limits []*ir.Node
	for i, a := range each(valuesOf(b.spec.For), l.inspect) {
		require(a.rank() > 0, "a loop goes through arrays or lists, not through a scalar")
		if i == 0 {
			limits = append(limits, l.Cast(I64, a.len()))
		}
		l.sameLength(l.result.operands[0].len(), a.len())
	}
	if !omitted(b.spec.Turns) {
		limits = append(limits, l.Map(elem.Max, l.integer("a number of turns", b.spec.Turns), l.Int64(0)))
	}
	if len(limits) == 1 {
		return array{flat: limits[0]}
	}
	return array{flat: l.Map(elem.Min, limits...)}
}

// goesOn returns whether to take a turn, given the state that the user's variables hold now.
func (b *loopBuilder) goesOn(turn *Node) *Node {
	var holds *Node
	if b.spec.While != nil {
		holds = b.spec.While(Value[int64]{turn}).node
		b.add(func(l *lowering) array { return array{flat: l.scalar("a loop's condition", holds, Bool)} })
	}
	if b.turns == nil {
		return holds
	}
	defer b.inStep()()
	remains := turn.Lt(b.turns)
	if holds == nil {
		return remains
	}
	return Apply("where", remains, holds, remains)
}

// trace builds the body once, and reports whether all is well.
func (b *loopBuilder) trace() bool {
	g := b.graph
	g.region++
	b.loop = &loop{Loop: &ir.Loop{Name: b.step.String(), First: g.region}, outer: b.outer}
	g.loop, g.loops = b.loop, append(g.loops, b.Loop)
	states := each(b.variables, func(v *variable) *Node {
		v.state = b.add(v.enter)
		return v.state
	})
	b.turn = states[ir.TurnVariable]
	assign(b.spec.State, states[ownVariables:])
	following := b.add(b.countTurn)
	b.traceBody()
	nexts := valuesOf(b.spec.State)
	if g.Err() != nil {
		return false
	}
	for i, next := range slices.Concat([]*Node{following, b.goesOn(following)}, nexts) {
		v := b.variables[i]
		v.next = b.add(func(l *lowering) array { return v.accept(l, next) })
	}
	return g.Err() == nil
}

func (b *loopBuilder) traceBody() {
	wholes := valuesOf(b.spec.For)
	defer assign(b.spec.For, wholes)
	assign(b.spec.For, each(wholes, func(whole *Node) *Node {
		defer b.inStep()()
		return whole.Take(b.turn)
	}))
	if b.spec.Body != nil && b.graph.Err() == nil {
		b.spec.Body(Value[int64]{b.turn})
	}
	b.collected = valuesOf(b.spec.Collect)
}

// countTurn returns the number of the next turn, and makes it a fault to take this one after the limit.
func (b *loopBuilder) countTurn(l *lowering) array {
	turn := l.use(b.turn).flat
	if b.limit != nil {
		limit := l.use(b.limit).flat
		l.checkShape(l.Map(elem.Ge, turn, limit), ir.OverLimit, "the loop still goes on at its limit of %v turns", limit)
	}
	return array{flat: l.Add(turn, l.Int64(1))}
}

// end closes the loop, gives the user's variables their last values, and returns the number of turns.
func (b *loopBuilder) end() *Node {
	g := b.graph
	b.End = g.region + 1
	for _, v := range b.variables {
		v.next = b.add(v.leave)
	}
	collector := &collector{loopBuilder: b, tallies: map[[2]*ir.Node]*tally{}}
	collections := each(b.collected, collector.collect)
	b.add(b.link)

	g.loop, g.region = b.outer, b.End
	lasts := each(b.variables, func(v *variable) *Node { return b.add(v.last) })
	assign(b.spec.State, lasts[ownVariables:])
	assign(b.spec.Collect, each(collections, b.add))
	return lasts[ir.TurnVariable]
}

// link gives the flat loop its variables, and says which steps depend on each other from turn to turn.
func (b *loopBuilder) link(l *lowering) array {
	requireFewVariables(len(b.spec.State) + len(b.carried))
	for _, v := range b.variables {
		v.state.later = append(v.state.later, v.next, b.turn, b.variables[ir.WhileVariable].state)
		b.Add(l.Builder, v.plain.flat, v.first.flat, v.next.flat)
	}
	for _, c := range b.carried {
		b.Add(l.Builder, c.state, c.first, c.next)
	}
	return b.turn.array
}

// neededInLaterTurns returns the steps that outputs need only because a loop's state does.
func (g *Graph) neededInLaterTurns() (needed []*Node) {
	seen := map[*Node]bool{}
	for todo := slices.Clone(g.outputs); len(g.loops) > 0 && len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; !seen[n] {
			seen[n] = true
			todo, needed = append(append(todo, n.operands...), n.later...), append(needed, n.later...)
		}
	}
	return needed
}
