package tests

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/tests/reference"
)

// tableSizes take one program from strategy to strategy and back. The keys are drawn from c values.
var tableSizes = []layout{
	{}, {n: 1, k: 1, c: 1}, {n: 40, k: 9, c: 20}, {n: 9000, k: 300, c: 3000, seed: 1}, {n: 9000, k: 5, c: 3, seed: 2},
	{n: 3000, k: 700, c: 1 << 20, seed: 3}, {n: 33, c: 5}, {k: 33, c: 5}, {n: 5000, k: 40, c: 100, seed: 4},
}

// multiples draws one of c multiples of a step, around zero.
func multiples(step int) filler {
	return func(r *rand.Rand, _ reference.Type, l layout) reference.Number {
		return reference.Int((r.IntN(max(l.c, 1)) - l.c/2) * step)
	}
}

// names draws one of c strings with a long start in common.
func names(r *rand.Rand, t reference.Type, l layout) reference.Number {
	return reference.Text("https://example.org/" + multiples(1)(r, t, l).I.String())
}

// codes draws strings that are the longer the greater c is, and may end in zero bytes.
func codes(r *rand.Rand, t reference.Type, l layout) reference.Number {
	return reference.Text(multiples(1)(r, t, l).I.String() + oneOf(r, "", "\x00"))
}

// twoTables has the columns of two tables, whose keys are dense, sparse and text.
var twoTables = with(
	input{"a", "i32[n]", multiples(1)}, input{"b", "i32[k]", multiples(1)},
	input{"p", "i64[n]", multiples(1 << 40)}, input{"q", "i64[k]", multiples(1 << 40)},
	input{"s", "str[n]", names}, input{"t", "str[k]", names},
	input{"code", "str[n]", codes}, input{"x", "f32[n]", small}, input{"y", "f32[k]", small},
)

var joins = [][]string{
	{"i, j: join(a, b)", "isin(a, b)"},
	{`i, j: join(p, q, how="left")`, "x[i]", "take(y, j, fill=-1)"},
	{"_i, _j: join(p[x > 0], unique(q))", "sum(x[x > 0][_i] * f32(_j))"},
	{"_i, _j: join(a[x > 0], b[y > 0])", "x[x > 0][_i] + y[y > 0][_j]", "count_nonzero(isin(a[x < 1], b[y > 0]))"},
	{"i, j: join(s, t)", "t[j]", "isin((s, a % 2), (t, b % 2))"},
	{`i, j: join((p, a % 2), (q, b % 2), how="left")`},
	{"_i, _j: join(a, b)", "_k, _l: join(p[_i], q)", "u, _g: group_by(x[_i][_k], t[_j][_k])", "sum(_g, axis=-1)"},
}

var groupings = [][]string{
	{"u, g: group_by(x, a)", "unique(p)"},
	{"u, v, count: unique_counts((p, a % 3))"},
	{"u, _g, _h: group_by((x[x > 0], a[x > 0]), p[x > 0])", "sum(_g, axis=-1)", "max(_h, axis=-1)", "lengths(_g)"},
	{"u, v, _g: group_by(x[x != 1], (s[x != 1], a[x != 1] > 0))", "sum(_g, axis=-1)", "lengths(_g)"},
	{"u, v, g: group_by(s, (u8(a), x > 0))"},
	{"u, _g, _h: group_by((x, s), a)", "_g[:, 0] - _g[:, -1]", "_h[:, -1]", "(_g * 2)[:, 0]", "where(any(_g > 0, axis=-1), _g[_g > 0][:, -1], 7)"},
	{"u, _g: group_by(x[x > 0], p[x > 0])", "_g[:, -1]", "v, _h: group_by(x, a % 3, n=4)", "where(v < 3, _h[:, 0], 7)"},
	{"u, _g: group_by(x, p)", "_g[_g > 0][:, 0]"},
	{"unique(x * f32(a % 2))", "unique((f16(x) * 0)[a > 0])"},
	{"u, count: unique_counts(code)", "v, w, _g: group_by(x[x > 0], (code[x > 0], i16(a)[x > 0]))", "min(_g, axis=-1)"},
}

func TestJoins(t *testing.T) { agreeOnEach(t, twoTables, tableSizes, joins...) }

func TestGroupings(t *testing.T) { agreeOnEach(t, twoTables, tableSizes, groupings...) }

func TestManyGroupsOfANarrowKeyAsLists(t *testing.T) {
	p := with(twoTables.inputs[0], input{"x", "f32[n]", small}).compute("u, g: group_by(x, a)", "max(g, axis=-1)")
	agree(t, p, layout{n: 150_001, c: 100_000}, layout{n: 150_001, c: 90, seed: 1})
}

// Only the kernels for large inputs keep a small table in shared memory.
func TestSmallTablesInSharedMemory(t *testing.T) {
	t.Parallel()
	p := twoTables.compute("count_nonzero(isin(a, b))", "isin(p, q)", "u, _g: group_by(x, p)", "sum(_g, axis=-1)")
	agreeInLargeKernels(t, p, true, []layout{{n: 9000, k: 300, c: 900, seed: 1}, {n: 9000, k: 9000, c: 1000, seed: 2}})
}

// Under the bad hash all small keys share one slot, and keys of several fields share their hashes.
func TestABadHashChangesNoResult(t *testing.T) {
	t.Parallel()
	sparse := with(append([]input{{"a", "i32[n]", multiples(999)}, {"b", "i32[k]", multiples(999)}}, twoTables.inputs[2:]...)...)
	for _, steps := range [][]string{
		joins[0], joins[4], groupings[0], groupings[3],
		{"i, j: join((i64(a) % 5, i64(x)), (i64(b) % 5, i64(y)))", "u, v, count: unique_counts((i64(a) % 5, i64(x)))"},
	} {
		p := sparse.compute(steps...)
		builds := compile(t, backends(t), p.load(t).Graph, func(o *planner.Options) { o.Limits.BadHash = true })
		for _, l := range tableSizes[2:5] {
			require.NoError(t, p.compare(builds, l), "%v on %v", p, l)
		}
	}
}

func TestKeysOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"x", name + "[n]", edges}, input{"y", name + "[k]", edges}, input{"z", "i8[n]", small}, input{"w", "u64[k]", edges})
		agree(t, p.compute("i, j: join(x, y)", "isin(x, w)", "u, v, count: unique_counts((z, x))", "argsort((x, z), descending=(True, False))"),
			layout{n: 9, k: 3}, layout{n: 700, k: 20})
	})
}

func TestSortsOfText(t *testing.T) {
	inputs := with(input{"s", "str[n]", words}, input{"x", "f64[n]", small}, input{"rows", "list<str>", words})
	agreeOnEach(t, inputs, append(textSizes, layout{n: 257, r: 2}),
		[]string{"sort(s)", "argsort(s[x > 0], descending=True)"},
		[]string{"argsort((x, s, x > 1), descending=(False, True, False))"},
		[]string{"sort(rows)", "argsort(rows, descending=True)"},
	)
}

func TestTheFirstRowsByAKeyAreSelected(t *testing.T) {
	agreeOnEach(t, twoTables, tableSizes,
		[]string{"argsort((p, x), descending=(True, False))[:10]", "argsort((x[x > 0], s[x > 0]))[:k]"},
		[]string{"s[argsort((f64(a), p))[:300]]", "argsort((p, a))[:0]", "argsort((s, a))[:3]"},
	)
}

func TestIsInTakesAnyShape(t *testing.T) {
	p := with(input{"x", "i16[r, c]", small}, input{"rows", "list<f32>", edges}, input{"s", "str[n]", words}, input{"one", "i64", small})
	agree(t, p.compute("isin(x, x[:1] * 2)", "isin(rows, [nan, 0])", "isin(one, x)", "isin(x, [1, 70000])", `isin(s, ["a", ""])`, "isin(rows, 1)"), textSizes...)
}

func TestFaultsOfTables(t *testing.T) {
	agreeOnEach(t, twoTables, tableSizes[:4],
		[]string{"i, j: join((a, y), (b, y))"}, []string{"argsort((s, y))"}, []string{"_i, _j: join(a, b)", "y[_i]"},
		[]string{`_i, _j: join(a, b, how="left")`, "y[_j]"}, []string{"_i, _j: join(a[x > 0], b)", "7 // a[x > 0][_i]"},
	)
}

func TestKeysThatDoNotMatchAreRefused(t *testing.T) {
	t.Parallel()
	refused := []string{"isin(a, t)", "isin((a, p), b)", "isin(s, 1)", "argsort((a, p), descending=(True,))", "argsort((a, 1))", "unique(())"}
	assert.Empty(t, validSteps(t, twoTables, refused...).steps)
}

func TestOneKeyMayMatchMillions(t *testing.T) {
	t.Parallel()
	const matches = 3_000_000
	p := with(input{"a", "i64[n]", nil}).compute("_i, _j: join(a, full(3000000, 7))", "pairs: len(_j)", "total: sum(_j * _i)")
	for _, b := range compile(t, backends(t), p.load(t).Graph) {
		outputs, err := b.run(exec.BindArray("a", toArray(&reference.Value{Type: "i64", Shape: []int{2}, Data: []reference.Number{reference.Int(1), reference.Int(7)}}, false)))
		require.NoError(t, err)
		assert.Equal(t, int64(matches), outputs["pairs"].Values.At(0).Int())
		assert.Equal(t, int64(matches*(matches-1)/2), outputs["total"].Values.At(0).Int())
	}
}

func TestAJoinTooLargeForMemoryIsRefusedWithItsSize(t *testing.T) {
	t.Parallel()
	p := with().compute("i, j: join(full(1000000, 7), full(1000000, 7))")
	for _, b := range compile(t, backends(t), p.load(t).Graph) {
		_, err := b.run()
		require.ErrorIs(t, err, exec.ErrOutOfMemory)
		assert.ErrorContains(t, err, "a join of 1000000000000 pairs")
	}
}

func TestLaunchesOfTables(t *testing.T) {
	for _, c := range []struct {
		launches int
		steps    []string
	}{
		{3, []string{"_i, _j: join(p, q)", "sum(x[_i] * y[_j])"}},
		{3, []string{"_i, _j: join(p[x > 0], q[y > 0])", "sum(x[x > 0][_i] * y[y > 0][_j])"}},
		{3, []string{"x[x > 0][isin(p[x > 0], q)]"}},
		{9, []string{"_u, _g: group_by(x, a)", "_g[:, -1] - _g[:, 0]"}},
		{6, []string{"x[argsort((p, x))[:10]]"}},
		{5, []string{"_i, _j: join(p[x > 0], q)", "_k, _l: join(a[x > 0][_i], b)", "sum(y[_j][_k] * y[_l])"}},
	} {
		plan, err := exec.Plan(twoTables.compute(c.steps...).load(t).Graph)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(plan.Kernels), c.launches, "%v\n%v", c.steps, plan)
	}
}
