package reference

import (
	"cmp"
	"maps"
	"slices"
)

// Loop is a step that repeats others.
type Loop struct {
	State, For, Steps, Next, Collect []Step
	While, Limit                     string
}

const (
	defaultLimit = 1_000_000
	// maxTurns is the most turns that the reference takes.
	maxTurns = 5000
)

// needed returns the loop with only what its wanted results need, and the names that it takes from outside.
func (l Loop) needed(name string, wanted map[string]bool) (Loop, map[string]bool) {
	unwanted := func(s Step) bool { return !wanted[name+"."+s.Names] }
	l.Collect = slices.DeleteFunc(slices.Clone(l.Collect), unwanted)
	inside, outside := map[string]bool{}, map[string]bool{}
	for _, s := range l.State {
		inside[s.Names] = !unwanted(s)
	}
	want(inside, append(expressions(l.Collect), l.While)...)
	var next, body []Step
	for range len(l.State) + 1 {
		next = slices.DeleteFunc(slices.Clone(l.Next), func(s Step) bool { return !inside[s.Names] })
		want(inside, expressions(next)...)
		body = needed(l.Steps, inside)
	}
	l.State = slices.DeleteFunc(slices.Clone(l.State), func(s Step) bool { return !inside[s.Names] })
	for _, s := range slices.Concat(l.State, l.For, l.Steps, []Step{{Names: "turn"}}) {
		maps.DeleteFunc(inside, func(used string, _ bool) bool { return s.defines(used) })
	}
	l.Next, l.Steps = next, body
	maps.Copy(outside, inside)
	want(outside, append(expressions(slices.Concat(l.State, l.For)), l.Limit)...)
	maps.DeleteFunc(outside, func(_ string, used bool) bool { return !used })
	return l, outside
}

func expressions(steps []Step) []string { return each(steps, func(s Step) string { return s.Expr }) }

// loopRun is one run of a loop.
type loopRun struct {
	*machine
	*Loop
	name      string
	outside   Scope
	state     Scope
	collected [][]*Value
}

// runLoop gives a name to each result of a loop, as in "search.turns".
func (m *machine) runLoop(step Step) {
	r := &loopRun{machine: m, Loop: step.Loop, name: step.Names, outside: m.scope, state: Scope{}, collected: make([][]*Value, len(step.Loop.Collect))}
	for name := range step.takes {
		if v := m.scope[name]; v != nil {
			m.reported = earliest(m.reported, v.poison())
		}
	}
	results := r.run()
	m.scope = r.outside
	for _, s := range slices.Concat(r.State, r.Collect, []Step{{Names: "turns"}}) {
		m.scope[r.name+"."+s.Names] = cmp.Or(results[s.Names], failed)
	}
}

// value evaluates one of the loop's own expressions. No where can hide a fault in it.
func (r *loopRun) value(s Step) *Value {
	if r.step = r.name; s.Names != "" {
		r.step += "." + s.Names
	}
	v := valueOf(r.eval(parse(s.Expr)))
	r.reported = earliest(r.reported, v.poison())
	requireSettled(v.Exact() && len(v.Data) <= 1<<21, "a loop's value is too large, or only known roughly")
	return v
}

// strong returns v as a value that was not written in an expression.
func strong(v *Value) *Value {
	if v == failed {
		return v
	}
	return v.with(v.Type, v.Data)
}

// run returns the results, or nil after a fault.
func (r *loopRun) run() Scope {
	for _, s := range r.State {
		r.state[s.Names] = strong(r.value(s))
	}
	items, limit := each(r.For, r.value), literal("i64", Int(defaultLimit))
	if r.Limit != "" {
		limit = r.value(Step{Expr: r.Limit})
	}
	if r.reported == nil && slices.ContainsFunc(items, func(v *Value) bool { return v.Len() != items[0].Len() }) {
		r.fail("length")
	}
	turn := 0
	for goesOn := r.goesOn(0, items); goesOn && r.reported == nil; turn++ {
		requireSettled(turn < maxTurns, "too many turns")
		r.turns = append(r.turns, int64(turn))
		if turn >= limit.Data[0].index() {
			r.fail("limit")
		}
		r.takeTurn(turn, items)
		goesOn = r.goesOn(turn+1, items)
		r.turns = slices.Clip(r.turns[:len(r.turns)-1])
	}
	if r.reported != nil {
		return nil
	}
	requireSettled(turn > 0 || len(r.Collect) == 0, "the reference learns the type of what is collected from a turn")
	for i, s := range r.Collect {
		r.state[s.Names] = collect(r.collected[i])
	}
	r.state["turns"] = size(turn)
	return r.state
}

func (r *loopRun) fail(cause string) {
	r.step = r.name
	r.order++
	r.reported = earliest(r.reported, (&call{machine: r.machine}).fault(cause, -1))
}

func (r *loopRun) enter(turn int) {
	r.scope = maps.Clone(r.outside)
	maps.Copy(r.scope, r.state)
	r.scope["turn"] = size(turn)
}

func (r *loopRun) goesOn(turn int, items []*Value) bool {
	r.enter(turn)
	if r.reported != nil {
		return false
	}
	remains := len(items) == 0 || turn < items[0].Len()
	if r.While == "" {
		return remains
	}
	holds := r.value(Step{Expr: r.While})
	requireSettled(remains || r.reported == nil, "a condition fails after the last item")
	return r.reported == nil && holds.Data[0].nonzero() && remains
}

func (r *loopRun) takeTurn(turn int, items []*Value) {
	r.enter(turn)
	for i, s := range r.For {
		r.scope[s.Names] = valueOf(r.invoke("[]", &call{machine: r.machine, args: []any{items[i], size(turn)}}))
	}
	r.runSteps(r.Steps)
	for i, s := range r.Collect {
		r.collected[i] = append(r.collected[i], r.value(s))
	}
	for _, s := range r.Next {
		next, old := r.value(s), r.state[s.Names]
		if next != failed && next.weak {
			next = next.with(old.Type, each(next.Data, old.Type.Cast))
		}
		require(next == failed || next.Type == old.Type && next.Axes() == old.Axes() && next.IsList() == old.IsList(), "state changes its type")
		requireSettled(next == failed || next.ones == old.ones, "an axis of 1 may or may not be broadcast")
		requireSettled(next == failed || next.width == old.width, "state whose vectors change is not covered")
		r.state[s.Names] = strong(next)
	}
}

// collect joins the values of the turns along a new first axis.
func collect(values []*Value) *Value {
	first := values[0]
	all := &Value{Type: first.Type}
	for _, v := range values {
		all.Data = append(all.Data, v.Data...)
	}
	if !first.IsList() && first.Axes() != 1 {
		require(!slices.ContainsFunc(values, func(v *Value) bool { return !v.SameShape(first) }), "a collected array changes its shape")
		all.Shape, all.ones = append([]int{len(values)}, first.Shape...), first.ones
		return all
	}
	all.Offsets = make([][]int, 1+len(first.Offsets))
	for depth := range all.Offsets {
		all.Offsets[depth] = []int{0}
	}
	for _, v := range values {
		for depth, level := range append([][]int{{0, v.Len()}}, v.Offsets...) {
			start := all.Offsets[depth][len(all.Offsets[depth])-1]
			all.Offsets[depth] = append(all.Offsets[depth], each(level[1:], func(end int) int { return start + end })...)
		}
	}
	all.width = first.width
	return all
}
