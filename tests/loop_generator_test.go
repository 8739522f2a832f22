package tests

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/tests/reference"
)

// loopShare is how many steps of a random graph there are for each loop, and maxRandomDepth how deep those nest.
const loopShare, maxRandomDepth = 7, 2

// growLoop adds a loop whose body is a small random program, and a step for each of its results.
func (g *generator) growLoop(name string) {
	for attempt := 0; attempt < 10 && g.sample[name] == nil; attempt++ {
		g.random, g.x = random(g.seed, name, "loop", attempt), ""
		loop := g.randomLoop(name, attempt)
		steps := []reference.Step{{Names: name + "_loop", Loop: loop}}
		for i, s := range slices.Concat(loop.State, loop.Collect) {
			steps = append(steps, reference.Step{Names: name + []string{"", "_2", "_3"}[i], Expr: name + "_loop." + s.Names})
		}
		outputs := reference.NamesOf(steps[1:])
		results, err := reference.Run(g.sample, steps, outputs)
		if err != nil || slices.ContainsFunc(outputs, func(name string) bool { return len(results[name].Data) > 2000 || results[name].Axes() > 4 }) {
			continue
		}
		g.steps = append(g.steps, steps...)
		for _, name := range outputs {
			g.sample[name], g.depth[name] = results[name], 3
		}
	}
}

func (g *generator) randomLoop(name string, attempt int) *reference.Loop {
	r, loop := g.random, &reference.Loop{While: fmt.Sprint("turn < ", 1+g.random.IntN(4))}
	body := &generator{grammar: g.grammar, seed: g.seed, sample: maps.Clone(g.sample), depth: maps.Clone(g.depth), used: g.used, nesting: g.nesting + 1}
	declare := func(entries *[]reference.Step, name, expr string, sample string) {
		if values, err := reference.Eval(g.sample, sample); err == nil {
			*entries = append(*entries, reference.Step{Names: name, Expr: expr})
			g.used[expr], body.sample[name], body.depth[name] = true, values[0], 20
		}
	}
	for i := range 1 + r.IntN(2) {
		first := g.choose(anyValue)
		declare(&loop.State, fmt.Sprint(name, "_s", i), first, first)
	}
	if whole := g.choose(shaped); r.IntN(3) == 0 && whole != "" {
		declare(&loop.For, name+"_item", whole, whole+"[0]")
	}
	declare(new([]reference.Step), "turn", "", "len([0]) - 1")
	for i := range 1 + r.IntN(4) {
		body.grow(fmt.Sprintf("%s_%d%d", name, attempt, i))
	}
	body.random, body.x = r, ""
	made := slices.DeleteFunc(reference.NamesOf(body.steps), func(name string) bool { return body.depth[name] == 0 })
	for _, s := range loop.State {
		loop.Next = append(loop.Next, reference.Step{Names: s.Names, Expr: body.nextValue(s.Names, append(made, reference.NamesOf(loop.State)...))})
	}
	// A matrix can be collected only if no turn can change its shape.
	made = slices.DeleteFunc(made, func(name string) bool { return body.sample[name].Axes() > 1 && len(body.sample[name].Shape) > 0 })
	if len(made) > 0 && r.IntN(2) == 0 {
		loop.Collect = []reference.Step{{Names: "each", Expr: oneOf(r, made...)}}
	}
	loop.Steps = body.steps
	return loop
}

// nextValue returns an expression of the type and rank of some state: one of the candidates, or else a change in place.
func (g *generator) nextValue(state string, candidates []string) string {
	old := g.sample[state]
	if g.x, g.needs = state, nil; old.Axes() == 1 && g.random.IntN(2) == 0 {
		expr := g.expand(fmt.Sprintf("scatter($x, flatten(i64($any)) %% maximum(len($x), 1), %s(turn){;, op='min';, op='max';, op='add'})", old.Type))
		g.used[g.needs[1]] = true
		return expr
	}
	for _, name := range candidates {
		if v := g.sample[name]; name != state && v.Axes() == old.Axes() && len(v.Offsets) == len(old.Offsets) {
			return fmt.Sprintf("%s(%s)", old.Type, name)
		}
	}
	return state
}
