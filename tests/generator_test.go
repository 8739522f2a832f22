package tests

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/tests/reference"
)

// kind says whether v can fill a hole in a step that works on x.
type kind func(v, x *reference.Value) bool

func anyValue(_, _ *reference.Value) bool { return true }
func shaped(v, _ *reference.Value) bool   { return v.Axes() > 0 }
func flat(v, _ *reference.Value) bool     { return v.Axes() == 1 }
func tables(v, _ *reference.Value) bool   { return v.Axes() == 2 && !v.IsList() }
func lists(v, _ *reference.Value) bool    { return v.IsList() }
func integers(v, _ *reference.Value) bool { return v.Type.Integer() }

var holes = map[string]kind{
	"any": anyValue, "flat": flat, "list": lists, "index": integers,
	"like":   (*reference.Value).SameShape,
	"flags":  func(v, x *reference.Value) bool { return v.Type == "bool" && v.SameShape(x) },
	"scalar": func(v, _ *reference.Value) bool { return v.Axes() == 0 },
	"array":  func(v, x *reference.Value) bool { return !v.IsList() && v.Axes() == x.Axes() },
	"perRow": func(v, x *reference.Value) bool { return v.Axes() == 1 && x.Axes() > 0 && v.Len() == x.Len() },
}

// families holds the shapes of the inputs that one graph may use.
var families = [][]string{
	{"%s[n]", "%s[n]", "%s[n]", "%s"},
	{"%s[n]", "%s[n]", "%s[k]", "%s"},
	{"%s[r, c]", "%s[r, c]", "%s[r]", "%s[c]", "%s"},
	{"%s[r, 3, c]", "%s[r, 3, c]", "%s[r, 1, c]", "%s[r, 4]", "%s[k]"},
	{"list<%s>", "list<%s>", "%s[r]", "%s"},
	{"list<%s>", "list<%s>", "%s[r]", "%s[n]", "%s[k]"},
	{"list<%s>", "%s[r, c]", "%s[k, c]", "%s[r]"},
	{"list<list<%s>>", "list<list<%s>>", "list<%s>", "%s[r]"},
}

// fillers holds the ways to fill a random graph's inputs.
var fillers = map[string]filler{
	"small": small, "spread": spread, "edges": edges,
	"positive": between(1, 6), "sparse": rarely(40, small, between(0, 0)), "rareEdges": rarely(200, edges, small),
}

// generator grows a program. It tries each step on sample data, which tells it the step's type and shape.
type generator struct {
	program
	grammar
	seed    uint64
	sample  reference.Scope
	depth   map[string]int // of each value that later steps may use: the steps on its longest path
	used    map[string]bool
	fills   map[string]string
	nesting int // the loops around the steps

	random *rand.Rand // for the step being written
	x      string
	needs  []string
}

// randomProgram makes at most one step for each gene. Taking a gene away seldom changes the steps
// that did not use it, so failures shrink well.
func (language grammar) randomProgram(seed uint64, genes []uint32) *generator {
	g := &generator{grammar: language, seed: seed, depth: map[string]int{}, used: map[string]bool{}, fills: map[string]string{}}
	r := random(seed, "inputs")
	for i, shape := range oneOf(r, g.families...) {
		name := fmt.Sprint("x", i)
		t := oneOf(r, "f32", "i32", "i64", oneOf(r, reference.Types...), oneOf(r, reference.Types...))
		g.fills[name] = oneOf(r, "small", "small", "positive", oneOf(r, slices.Sorted(maps.Keys(fillers))...))
		in := input{name, strings.ReplaceAll(shape, "%s", string(t)), fillers[g.fills[name]]}
		if fill := logicalFillers[in.declared().Type]; fill != nil {
			in.fill = fill
		}
		g.inputs = append(g.inputs, in)
		g.depth[name] = 0
	}
	g.sample = layout{n: 61, r: 14, c: 6, k: 23, rows: "random", seed: seed}.data(g.inputs)
	for _, gene := range genes {
		g.grow(fmt.Sprintf("v%x", gene))
	}
	for _, step := range g.steps {
		for _, name := range step.Results() {
			if step.Loop == nil && (!g.used[name] && !strings.HasSuffix(name, "_2") || random(seed, "output", name).IntN(6) == 0) {
				g.outputs = append(g.outputs, name)
			}
		}
	}
	// Leave some steps unused. Their checks and their shapes must then change nothing.
	unused := func(name string) bool { return random(seed, "unused", name).IntN(5) == 0 }
	if kept := slices.DeleteFunc(slices.Clone(g.outputs), unused); len(kept) > 0 {
		g.outputs = kept
	}
	g.inputs = slices.DeleteFunc(g.inputs, func(in input) bool { return !g.used[in.name] })
	return g
}

func (g *generator) grow(name string) {
	if g.loops && g.nesting < maxRandomDepth && random(g.seed, name, "kind").IntN(loopShare) == 0 {
		g.growLoop(name)
	}
	for attempt := 0; attempt < 40 && g.sample[name] == nil; attempt++ {
		// A form gets several tries, or those that are seldom valid would hardly appear.
		form := g.randomForm(random(g.seed, name, attempt/5))
		g.random, g.needs = random(g.seed, name, "attempt", attempt), nil
		g.x = g.choose(form.subject)
		expr := g.expand(form.text)
		if slices.Contains(g.needs, "") {
			continue
		}
		results, err := reference.Eval(g.sample, expr)
		if err == nil && len(results[0].Data) < 2000 && results[0].Axes() < 5 {
			g.keep(name, expr, results)
		}
	}
}

func (g *generator) randomForm(r *rand.Rand) form {
	var tickets []form
	for _, f := range g.forms {
		tickets = append(tickets, slices.Repeat([]form{f}, f.weight)...)
	}
	return oneOf(r, tickets...)
}

func (g *generator) keep(name, expr string, results []*reference.Value) {
	depth := 0
	for _, need := range g.needs {
		g.used[need], depth = true, max(depth, g.depth[need]+1)
	}
	names := []string{name, name + "_2"}[:len(results)]
	for i, v := range results {
		// An inexact value ends its chain, since a later comparison could go either way.
		if g.sample[names[i]] = v; v.Exact() {
			g.depth[names[i]] = depth
		}
	}
	g.steps = append(g.steps, reference.Step{Names: strings.Join(names, ", "), Expr: expr})
}

var (
	innermostChoice = regexp.MustCompile(`\{[^{}]*\}`)
	placeholder     = regexp.MustCompile(`\$\w+`)
)

func (g *generator) expand(text string) string {
	for strings.Contains(text, "{") {
		text = innermostChoice.ReplaceAllStringFunc(text, func(choice string) string {
			return oneOf(g.random, strings.Split(choice[1:len(choice)-1], ";")...)
		})
	}
	return placeholder.ReplaceAllStringFunc(text, func(word string) string {
		if phrase, ok := phrases[word[1:]]; ok {
			return g.expand(phrase)
		}
		name := g.x
		if word != "$x" {
			name = g.choose(holes[word[1:]])
		}
		g.needs = append(g.needs, name)
		return name
	})
}

// choose returns the name of a value that fits, or "". Each value draws a random weight of its own and
// the largest wins, so removing another value leaves the choice as it is. Deep values draw larger
// weights, which makes for long chains.
func (g *generator) choose(fits kind) string {
	draw, winner, best := g.random.Uint64(), "", 0.0
	for name, depth := range g.depth {
		v := g.sample[name]
		weight := float64(1+2*depth) / random(draw, name).ExpFloat64()
		if len(v.Data) < 2 {
			weight /= 3
		}
		if weight > best && fits(v, cmp.Or(g.sample[g.x], v)) {
			winner, best = name, weight
		}
	}
	return winner
}
