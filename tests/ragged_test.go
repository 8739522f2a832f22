package tests

import (
	"testing"
)

func TestRowsOfEveryShape(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{"list<f32>", "list<list<f32>>"} {
		for _, steps := range axisSteps {
			t.Run(spelling+steps[0], func(t *testing.T) {
				forEach(t, []string{"-1"}, with(input{"x", spelling, small}), steps, raggeds())
			})
		}
	}
}

func TestRowsOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", "list<" + name + ">", rarely(50, edges, small)})
		agree(t, validSteps(t, p,
			"sum(x, axis=-1)", "min(x, axis=-1)", "argmax(x, axis=-1)", "all(x, axis=-1)", "cummax(x, axis=-1)", "x[x > 1]", "pad(x, 3)",
		), layout{r: 9, n: 5}, layout{r: 900, n: 4100, rows: "skewed"})
	})
}

func TestOperandsKeepTheirOrderInRows(t *testing.T) {
	inputs := with(input{"a", "list<i32>", spread}, input{"b", "list<i32>", spread})
	forEach(t, []string{", axis=-1"}, inputs, orderedSteps, raggeds())
}

func TestListsOfEachDepth(t *testing.T) {
	t.Parallel()
	for _, spelling := range []string{"list<i32>", "list<list<i32>>", "list<list<list<i32>>>"} {
		inputs := with(input{"x", spelling, small}, input{"each", "i32[r]", between(0, 2)}, input{"i", "i64[k]", below("r")})
		t.Run(spelling, func(t *testing.T) {
			forEach(t, []string{
				"x * each + 1", "x[x > each]", "x[each > 0]", "x[i]", "take(x, i * 2 - 1, fill=[])", "x[1::2]", "x[-1]",
				"concat(x, x[x > 0])", "concat(x, x[x > 0], axis=1)", "stack(x, x[i])", "repeat(x, each)",
				"values(x)", "offsets(x[x > 0])", "lengths(x)", "row_ids(x) * 10 + ranks(x)", "cumsum(x)",
				"take_along_axis(x, ranks(x) // 2)", "sum(cumsum(x[x > 0], axis=-1), axis=-1)",
			}, inputs, []string{"@"}, raggeds())
		})
	}
}

func TestListsMadeFromFlatArrays(t *testing.T) {
	inputs := with(input{"x", "f32[n]", rarely(30, edges, between(0, 1))}, input{"count", "i16[n]", rarely(900, between(0, 5000), between(0, 2))})
	forEach(t, []string{
		"ragged(x, starts=count > 1)", "ragged(x, starts=count > 2)", "runs(count, x)", "expand(count)",
		"ragged(repeat(x, count), lengths=count)", "x[expand(count) % n]",
		"ragged(iota(sum(count)), offsets=concat(full(1, 0), cumsum(count)))",
	}, inputs, []string{"rows: @", "max(rows, axis=-1)", "cummin(rows, axis=-1)"}, vectors(0, 1, 33, 2048, 8193))
}

func TestRunLengths(t *testing.T) {
	p := with(input{"x", "f32[n]", rarely(9, edges, between(0, 1))}, input{"y", "u8[n]", rarely(5000, small, between(0, 0))})
	agree(t, p.compute("a, b: run_lengths(x)", "c, d: run_lengths(y)"), vectors(tileSizes...)...)
}
