package tests

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/pipeline"
)

// firstTable returns the names of the columns of the first of twoTables.
func firstTable() (names []string) {
	for _, in := range twoTables.inputs {
		if strings.HasSuffix(in.spelling, "[n]") {
			names = append(names, in.name)
		}
	}
	return names
}

func TestKeysRunInChunks(t *testing.T) {
	for name, steps := range map[string][]string{
		"sums by key": {"bincount(a % 7, 7, weights=x)", `scatter(reshape(f32(iota(6)), (3, 2)), a % 3, stack(x, -x, axis=1), op="add")`},
		"distinct":    {"unique(p)", "u, v, count: unique_counts((x, a % 3))"},
		"aggregates": {
			"u, _g, _h: group_by((x[x > 0], a[x > 0]), p[x > 0])", "sum(_g, axis=-1)", "max(_h, axis=-1)", "lengths(_g)", "sum(_h, axis=-1)",
			"mean(_g, axis=-1)", "any(_h > 0, axis=-1)", "sum(_g[_g > 1], axis=-1)",
		},
		"no keys wanted": {"_u, _g: group_by(x, p)", "sum(_g, axis=-1)", "len(unique(a))"},
		"variance":       {"u, _g: group_by(x, a)", "var(_g, axis=-1)"},
		"text keys": {
			"u, v, _g: group_by(x[x != 1], (s[x != 1], a[x != 1] > 0))", "total: sum(_g, axis=-1)", "u[argsort(total)][:3]",
			`u[endswith(u, "1")]`, "unique(u)", "unique(s)",
		},
		"left side":  {"i, j: join(a, b)", "isin(s, t)", "x[i] + y[j]", `k, l: join((s, p), (t, q), how="left")`},
		"star":       {"_i, _j: join(a, b)", "_k, _l: join(p[_i], q)", "u, _g: group_by(x[_i][_k], t[_j][_k])", "sum(_g, axis=-1)"},
		"right side": {"_j, _i: join(b, a[x > 0])", "u, _g: group_by(x[x > 0][_i] * y[_j], q[_j])", "sum(_g, axis=-1)", "len(_i)", "isin(t, s)"},
		"joined to its own groups": {
			"_u, _count: unique_counts(a)", "_i, _j: join(a, _u[_count > 1])", "x[_i]", "_m, _n: join(b, _u)", "_count[_n]",
		},
		"faults": {"_i, _j: join(a, b)", "u, _g: group_by(7 // a[_i], b[_j])", "sum(_g, axis=-1)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := twoTables.compute(steps...)
			builds := compile(t, append(backends(t), severalDevices(t)), p.load(t).Graph)
			_, err := builds[0].program.Split(firstTable()...)
			require.NoError(t, err)
			for _, l := range []layout{{}, {n: 40, k: 9, c: 20}, {n: 3000, k: 300, c: 2000, seed: 1}, {n: 500, k: 5, c: 3, seed: 2}} {
				require.NoError(t, p.compareInChunks(builds, l), "%v on %v", p, l)
			}
		})
	}
}

func TestKeysThatNeedAllRowsAreNamed(t *testing.T) {
	for reason, steps := range map[string][]string{
		"the rows of each group together": {"u, stuck: group_by(x, a)"},
		"both of its keys are cut":        {"stuck: isin(a, p)"},
		"all of its right side":           {`stuck, j: join(b, a, how="left")`},
		"swap the sides":                  {"_stuck, _i: join(b, a)", "x[_i]"},
		"the order of its pairs":          {"_stuck, _i: join(b, a)", "argmax(x[_i])"},
	} {
		_, err := compile(t, backends(t), twoTables.compute(steps...).load(t).Graph)[0].program.Split(firstTable()...)
		assert.ErrorContains(t, err, reason)
		assert.ErrorContains(t, err, "stuck")
	}
}

// The values span most of the exponents, and cancel, so any rounding on the way would show.
func TestSumsByKeyKeepTheirBitsUnderAnyCut(t *testing.T) {
	p, err := pipeline.Parse("test.yaml", []byte(`
inputs: {key: "i32[n]", x: "f64[n]"}
steps:
  wide: bincount(key, 1000, weights=x)
  narrow: bincount(key, 1000, weights=f32(x))
  keys, groups: group_by(x, i64(key) << 40)
  means: mean(groups, axis=-1)
outputs: [wide, narrow, keys, means]`))
	require.NoError(t, err)
	const rows, limit = 400_000, 4 << 20
	r, keys, values := rand.New(rand.NewPCG(1, 2)), make([]int32, rows), make([]float64, rows)
	for i := range rows / 2 {
		keys[i], values[i] = r.Int32N(1000), math.Ldexp(r.NormFloat64(), r.IntN(200)-100)
		if keys[rows-1-i] = keys[i]; math.Abs(values[i]) > 1 {
			values[rows-1-i] = -values[i]
		}
	}
	values[7], values[8] = math.Inf(1), math.NaN()
	data := exec.Piece{"key": exec.ArrayOf(keys), "x": exec.ArrayOf(values)}
	bindings := []exec.Binding{exec.BindArray("key", data["key"]), exec.BindArray("x", data["x"])}
	require.Greater(t, convert.Bytes(data["key"])+convert.Bytes(data["x"]), limit)

	whole := compile(t, backends(t), p.Graph)[0]
	want, err := whole.run(bindings...)
	require.NoError(t, err)
	whole.start = func(ctx context.Context, _ ...exec.Binding) (*exec.Result, error) {
		return inParts(ctx, whole.program, unevenPieces(data, 3), nil)
	}
	limited := compile(t, append(backends(t, exec.MemoryLimit(limit)), severalDevices(t)), p.Graph)
	for _, b := range append(slices.DeleteFunc(limited, func(b build) bool { return b.mode == "unfused" }), whole) {
		got, err := b.run(bindings...)
		require.NoError(t, err, b)
		for name := range want {
			assert.True(t, identical(want[name], got[name]), "%s on %v", name, b)
		}
	}
}
