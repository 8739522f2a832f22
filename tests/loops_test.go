package tests

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/devconfig"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/tests/reference"
)

// looping adds a loop named l, written as a YAML mapping, and makes outputs of some of its results.
func (p program) looping(loop string, results ...string) program {
	var steps yaml.MapSlice
	if err := yaml.UnmarshalWithOptions([]byte("l: {"+loop+"}"), &steps, yaml.UseOrderedMap()); err != nil {
		panic(err)
	}
	p.steps = slices.Concat(p.steps, readSteps(steps))
	for _, name := range results {
		p = p.compute(name + ": l." + name)
	}
	return p
}

var (
	loopInputs = with(input{"x", "i32[n]", between(0, 9)}, input{"w", "f32[n]", small}, input{"m", "i64[r, c]", small}, input{"rows", "list<i32>", between(0, 9)})
	// places are indices into x, with repeats.
	places = `at: "(iota(n // 3) * (turn + 2) + x[:n // 3]) % n"`

	loops = map[string]program{
		"scalars":             loopInputs.looping(`state: {a: n, b: 1, c: 0.5}, while: a > 1, next: {a: "where(a % 2 == 0, a // 2, 3 * a + 1)", b: a, c: 2}, collect: {each: b}`, "a", "b", "c", "turns"),
		"state that swaps":    loopInputs.looping(`state: {a: x, b: "x[x > 4]", same: x}, while: turn < 3, next: {a: b, b: a}`, "a", "b", "same"),
		"one next for two":    loopInputs.looping(`state: {a: x, b: x + 1}, while: turn < 3, steps: {c: "cumsum(a - b, dtype=i32)"}, next: {a: c, b: c}`, "a", "b"),
		"a stencil":           loopInputs.looping(`state: {a: x}, while: turn < 4, next: {a: "a + shift(a, 1) - shift(a, -1)"}`, "a"),
		"state that wanes":    loopInputs.looping(`state: {a: x, b: w}, while: len(a) > 0, steps: {keep: a > min(a)}, next: {a: "a[keep]", b: "b[keep]"}, collect: {sums: sum(b), firsts: "a[:3]"}`, "sums", "firsts"),
		"state that grows":    loopInputs.looping(`state: {a: "w[:50]"}, while: turn < 6, next: {a: "concat(a, -a[:len(a) // 2], a[a > 0])"}, collect: {sums: sum(a)}`, "a", "sums"),
		"a matrix's rows":     loopInputs.looping(`state: {a: m}, while: turn < 3, next: {a: "concat(a, a[:2] + turn)"}, collect: {tops: "m[:2] * turn"}`, "a", "tops"),
		"a list as state":     loopInputs.looping(`state: {a: rows, b: rows}, while: turn < 3, next: {a: "a[a > turn]", b: b + 1}, collect: {each: a}`, "a", "b", "each"),
		"rows of a list":      loopInputs.looping(`for: {row: "rows[:40]", i: "iota(len(rows))[:40]"}, state: {best: 0}, next: {best: "best + sum(row) * i"}, collect: {sorted: sort(row)}`, "best", "sorted"),
		"for and while":       loopInputs.looping(`for: {v: x}, state: {total: 0}, while: total < 2000, next: {total: total + v}, collect: {each: total}`, "each", "turns"),
		"hoisted steps":       loopInputs.looping(`state: {a: x}, while: turn < 3, steps: {big: x > 3, rank: "i32(argsort(x))"}, next: {a: "a[rank] + i32(sum(a[big]))"}`, "a"),
		"set in place":        loopInputs.looping(`state: {a: x}, while: turn < 4, steps: {`+places+`}, next: {a: "scatter(a, at, a[at] + i32(iota(len(at))))"}`, "a"),
		"extremes in place":   loopInputs.looping(`state: {a: w, b: x}, while: turn < 4, steps: {`+places+`}, next: {a: "scatter(a, at, w[:len(at)] - turn, op='min')", b: "scatter(b, at, x[:len(at)] + turn, op='max')"}`, "a", "b"),
		"sums in place":       loopInputs.looping(`state: {a: x}, while: turn < 4, steps: {`+places+`}, next: {a: "scatter(scatter(a, at, 2, op='add'), at[:1], -1)"}`, "a"),
		"old and new":         loopInputs.looping(`state: {a: x}, while: turn < 4, steps: {`+places+`, b: "scatter(a, at, -turn, op='min')"}, next: {a: b}, collect: {some: "sum(b[at] < a[at])", all: "sum(b != a)"}`, "a", "some", "all"),
		"rows in place":       loopInputs.looping(`state: {a: m}, while: "turn < minimum(r, 5)", next: {a: "scatter(a, [turn, 0, turn], stack(m[0], m[turn], a[0] + 1))"}`, "a"),
		"one element":         loopInputs.looping(`state: {a: x}, while: "turn < minimum(n, 9)", next: {a: "scatter(a, argmax(a), -turn)"}`, "a"),
		"pairs from before":   loopInputs.compute("_d: sum(m[:40, None] * m[:40], axis=-1)").looping(`state: {a: m}, while: turn < 3, next: {a: "a + sum(_d + sum(a))"}`, "a"),
		"filter from before":  loopInputs.compute("_k: x[x > 2]").looping(`state: {a: x, b: x}, while: turn < 3, steps: {`+places+`}, next: {a: "scatter(a, at, turn, op='max')", b: "b + i32(sum(isin(_k, a)))"}`, "a", "b"),
		"keys that spread":    loopInputs.looping(`state: {a: f64(0)}, while: turn < 4, steps: {k: "x * (1 + 9000 * (turn % 2))", "i, j": "join(k, k[:2])"}, next: {a: "a + sum(f64(unique(k))) + len(i)"}`, "a"),
		"sorts of what grows": loopInputs.looping(`state: {a: "x[:3]"}, while: turn < 5, steps: {b: "repeat(a, a % 3 + 1)"}, next: {a: "sort(b) + i32(iota(len(b)))"}, collect: {each: unique(b)}`, "a", "each"),
		"nested":              loopInputs.looping(`state: {a: x}, while: turn < 3, steps: {outer: turn, inner: {state: {b: a}, while: turn < outer + 1, next: {b: "concat(b[1:], a[:2] + turn)"}, collect: {s: sum(b)}}}, next: {a: inner.b}, collect: {sums: inner.s}`, "a", "sums"),

		"a fault in a turn":        loopInputs.looping(`state: {a: 0}, while: turn < 9, steps: {bad: "x[x > 2] // (4 - turn)"}, next: {a: a + sum(bad)}`, "a"),
		"a fault in an inner turn": loopInputs.looping(`state: {a: 0}, while: turn < 9, steps: {outer: turn, inner: {state: {b: a}, while: turn < 3, next: {b: "b + 1 // (5 - outer - turn)"}}}, next: {a: inner.b}`, "a"),
		"a hoisted fault":          loopInputs.looping(`state: {a: 0}, while: "turn < n % 2", steps: {bad: "x[x + n]", other: "1 // (n - n)"}, next: {a: a + sum(bad) + other}`, "a"),
		"a fault that no one sees": loopInputs.looping(`state: {a: 0, b: 0}, while: turn < 3, next: {a: a + 1, b: 1 // b}`, "a"),
		"a fault before the loop":  loopInputs.compute("_k: 1 // (n - n)").looping(`state: {a: _k}, while: "True", limit: 50, next: {a: a + 1}`, "a"),
		"lengths that disagree":    loopInputs.looping(`for: {a: x, b: m}, collect: {each: a + sum(b)}`, "each"),
		"the limit":                loopInputs.looping(`state: {a: 0}, while: a < n, limit: 61, next: {a: a + 1}`, "a"),
	}
)

func TestLoopsAgreeWithTheReference(t *testing.T) {
	t.Parallel()
	for name, p := range loops {
		t.Run(name, func(t *testing.T) {
			agree(t, p, layout{n: 61, r: 7, c: 3, rows: "random"}, layout{n: 4, r: 1, c: 1, rows: "random"}, layout{n: 2500, r: 90, c: 20, rows: "random"}, layout{n: 20_000, r: 300, c: 9, rows: "random"})
		})
	}
}

var loopWays = []devconfig.LoopWay{devconfig.ResidentLoops, devconfig.GraphLoops, devconfig.HostLoops}

// forEachWay runs test on the CPU, and on the other back ends in each way to run a loop.
func forEachWay(t *testing.T, test func(*testing.T, backend, devconfig.LoopWay)) {
	for i, way := range loopWays {
		for _, b := range backends(t, testdevice.Loops(way)) {
			if b.name != "cpu" || i == 0 {
				t.Run(fmt.Sprint(b.name, " ", way), func(t *testing.T) { test(t, b, way) })
			}
		}
	}
}

func TestLoopCasesInEachWay(t *testing.T) {
	forEachCase(t, []string{"loops"}, func(t *testing.T, c testCase, p *pipeline.Pipeline) {
		forEachWay(t, func(t *testing.T, b backend, _ devconfig.LoopWay) {
			c.check(t, compile(t, []backend{b}, p.Graph)[0], c.bindings(t, p))
		})
	})
}

// The emulator runs these whatever -backends says. The larger size takes several tiles in a resident kernel.
func TestLoopsInEachWayOnTheEmulator(t *testing.T) {
	t.Parallel()
	p := loopInputs.looping(`state: {a: x}, while: turn < 2, steps: {inner: {state: {b: a}, while: turn < 2, next: {b: "b[b != min(b)]"}}}, next: {a: inner.b}`, "a")
	for _, way := range loopWays {
		t.Run(string(way), func(t *testing.T) {
			t.Parallel()
			fused := compile(t, emulated(t, 0, emulator.Compile, testdevice.Loops(way)), p.load(t).Graph)[:1]
			require.NoError(t, p.compare(fused, layout{n: 5000, rows: "random"}))
		})
	}
}

func TestResidentKernelsOnTheEmulator(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]program{
		// At the first size only the inner loop is resident, and at the second both are.
		"a loop becomes resident round another": loopInputs.looping(`state: {a: x}, while: turn < 2,
			steps: {inner: {state: {b: sum(a)}, while: turn < 2, next: {b: b // 2}}}, next: {a: a + i32(inner.b % 5)}`, "a"),
		"stages whose tables must share memory": loopInputs.looping(`state: {a: "x[:40]"}, while: turn < 2,
			steps: {b: "bincount(a, 40, weights=a) % 7", c: "bincount(b, 40, weights=b + 1) % 7", d: "bincount(c, 40, weights=c + 2) % 7",
			e: "bincount(d, 40, weights=d + 3) % 7"}, next: {a: i32(e)}`, "a"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fused := compile(t, emulated(t, 0, emulator.Compile), p.load(t).Graph)[:1]
			for _, n := range []int{20_000, 50} {
				require.NoError(t, p.compare(fused, layout{n: n, rows: "random"}))
			}
		})
	}
}

func TestAWarmLoopIsOneWait(t *testing.T) {
	t.Parallel()
	p := loopInputs.looping(`state: {a: x}, while: turn < 30, next: {a: a * 3 + 1}`, "a")
	forEachWay(t, func(t *testing.T, b backend, way devconfig.LoopWay) {
		data := layout{n: 100, rows: "random"}.data(p.inputs)
		profile, err := compile(t, []backend{b}, p.load(t).Graph)[0].program.Profile(t.Context(), p.bindings(data, false)...)
		require.NoError(t, err)
		launches := map[devconfig.LoopWay]int{devconfig.ResidentLoops: 0, devconfig.GraphLoops: 2, devconfig.HostLoops: 2}[way]
		if b.name == "cpu" {
			launches = 1
		}
		if *forcedBucket == "" {
			assert.Equal(t, []exec.LoopProfile{{Name: "l", Turns: 30, Launches: launches}}, profile.Loops)
		}
		if way != devconfig.HostLoops {
			assert.Equal(t, 1, profile.Waits)
		}
		assert.Zero(t, profile.Allocations)
	})
}

func TestACancelledRunLeavesItsLoops(t *testing.T) {
	t.Parallel()
	p := with(input{"k", "i64", nil}).looping(`state: {a: 0}, while: turn < k, limit: k, steps: {inner: {state: {b: a}, while: turn < k, limit: k, next: {b: b + 1}}}, next: {a: inner.b}`, "a")
	forEachWay(t, func(t *testing.T, b backend, way devconfig.LoopWay) {
		if b.name == "emulator" && way != devconfig.HostLoops {
			t.Skip("the emulator returns from a launch only at its end")
		}
		built := compile(t, []backend{b}, p.load(t).Graph)[0]
		turns := func(k int) []exec.Binding {
			return p.bindings(reference.Scope{"k": {Type: "i64", Data: []reference.Number{reference.Int(k)}}}, false)
		}
		_, err := built.run(turns(1)...)
		require.NoError(t, err)

		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err = built.program.Run(ctx, turns(1<<60)...)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		outputs, err := built.run(turns(3)...)
		require.NoError(t, err)
		assert.EqualValues(t, 9, outputs["a"].Values.At(0).Int())
		assert.NoError(t, built.program.Close(), "it waits for the cancelled run to end")
	})
}

// turnOf returns the first loop of a program's plan for a GPU.
func turnOf(t *testing.T, p program) *planner.Loop {
	m, err := p.load(t).Graph.Module()
	require.NoError(t, err)
	return planner.New(m, planner.Options{Limits: cuda.TargetFor(90).Limits(), Verify: true}).Loops[0]
}

func TestATurnCostsOnlyWhatItChanges(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"set in place", "extremes in place", "sums in place"} {
		l := turnOf(t, loops[name])
		assert.False(t, slices.ContainsFunc(l.Kernels(), func(k *planner.Kernel) bool { return k.Copies }), "%s copies its state", name)
		assert.False(t, slices.ContainsFunc(l.Moves, func(m planner.Move) bool { return m.To.Bound != nil }), "%s moves its state", name)
	}
}

func TestWhatNoTurnChangesIsHoisted(t *testing.T) {
	t.Parallel()
	l := turnOf(t, loopInputs.looping(`state: {a: w}, while: turn < 9, next: {a: "a * exp(sin(w[x])) + sum(sort(w))"}`, "a"))
	require.Equal(t, 1, len(l.Kernels()))
	for _, in := range l.Kernels()[0].Items {
		assert.NotContains(t, []fusion.Code{fusion.Gather, fusion.Check, fusion.Reduce}, in.Code)
	}
}
