package tests

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/tests/reference"
)

// hardFloats draws values whose sums depend on their order unless they are exact.
var hardFloats = map[string]filler{
	"normal": spread,
	"any bits": func(r *rand.Rand, t reference.Type, _ layout) reference.Number {
		if t == "f32" {
			return reference.Number{F: float64(math.Float32frombits(r.Uint32()))}
		}
		return reference.Number{F: math.Float64frombits(r.Uint64())}
	},
	"cancelling": among(1e30, -1e30, 1, 0x1p-24, 0x1p-53, -0x1p-100, 0),
	"carrying":   among(127.99999, 15.999999999999998),
	"subnormal":  among(0x1p-149, -0x3p-149, 0x1p-126, 0x1p-1074, -0x1p-1022),
	"greatest":   among(math.MaxFloat32, -math.MaxFloat32, 1),
	"overflow":   among(math.MaxFloat64, -math.MaxFloat64, 0x1p970),
	"edges":      rarely(200, edges, spread),
}

// keyPatterns draws keys below k.
var keyPatterns = map[string]filler{
	"random": below("k"),
	"skewed": func(r *rand.Rand, _ reference.Type, l layout) reference.Number {
		return reference.Int(l.k - 1 - int(math.Pow(r.Float64(), 8)*float64(l.k)))
	},
}

// exactSums returns the float nearest to the sum of the weights of each key.
func exactSums(keys, weights *reference.Value, count int) *reference.Value {
	finite, rest := make([]big.Float, count), make([]float64, count)
	for i, w := range weights.Data {
		if key := keys.Data[i].I.Int64(); math.IsNaN(w.F) || math.IsInf(w.F, 0) {
			rest[key] += w.F
		} else {
			finite[key].SetPrec(2200).Add(&finite[key], big.NewFloat(w.F))
		}
	}
	sums := &reference.Value{Type: weights.Type, Shape: []int{count}, Data: make([]reference.Number, count)}
	for key := range sums.Data {
		sum, _ := finite[key].Float64()
		if narrow, _ := finite[key].Float32(); weights.Type == "f32" {
			sum = float64(narrow)
		}
		if rest[key] != 0 {
			sum = rest[key]
		}
		sums.Data[key].F = sum
	}
	return sums
}

func TestSumsByKeyAreExact(t *testing.T) {
	t.Parallel()
	// The numbers of keys reach each kind of table, and the last has far more keys than values.
	sizes := []layout{{n: 0, k: 2}, {n: 70_001, k: 1}, {n: 9001, k: 5}, {n: 9001, k: 700}, {n: 20_001, k: 9000}, {n: 20_001, k: 30_000}, {n: 999, k: 70_000}}
	if *large {
		sizes = append(sizes, layout{n: 3_000_001, k: 3}, layout{n: 3_000_001, k: 10_000}, layout{n: 3_000_001, k: 100_000})
	}
	for _, name := range []string{"f32", "f64"} {
		for _, count := range []string{"k", "5"} {
			t.Run(name+" into "+count, func(t *testing.T) {
				t.Parallel()
				p := with(input{"size", "u8[k]", small}, input{"at", "i32[n]", nil}, input{"x", name + "[n]", nil}).compute("sums: bincount(at, " + count + ", weights=x)")
				builds := compile(t, backends(t), p.load(t).Graph)
				for _, l := range sizes {
					if count == "k" || l.k <= 5 {
						requireExactSums(t, p, builds, l, map[string]int{"k": l.k, "5": 5}[count])
					}
				}
			})
		}
	}
}

func requireExactSums(t *testing.T, p program, builds []build, l layout, count int) {
	t.Helper()
	for values, fill := range hardFloats {
		pattern := oneOf(random(uint64(l.k), values), "random", "skewed")
		data := l.data([]input{p.inputs[0], {"at", "i32[n]", keyPatterns[pattern]}, {"x", p.inputs[2].spelling, fill}})
		want := reference.Scope{"sums": exactSums(data["at"], data["x"], count)}
		for _, b := range builds {
			require.NoError(t, b.gives(want, p.bindings(data, false)), "%v: %s values of %s keys on %v", b, values, pattern, l)
		}
	}
}

func TestAggregatesOfEveryType(t *testing.T) {
	forEachType(t, func(t *testing.T, name string) {
		p := with(input{"size", "u8[k]", small}, input{"at", "i32[n]", below("k")}, input{"x", name + "[n]", rarely(40, edges, small)})
		agree(t, p.compute("keys, _g: group_by(x, at, n=k)").compute(aggregatesOf("_g")...), layout{}, layout{n: 9, k: 33}, layout{n: 4099, k: 300})
	})
}

// Some of these tables fit a block's shared memory, and others are a cache.
func TestAggregatesWhoseTablesDifferInSize(t *testing.T) {
	t.Parallel()
	p := with(input{"size", "u8[k]", small}, input{"at", "i32[n]", below("k")}, input{"x", "f64[n]", small}).
		compute("keys, _g: group_by(x, at, n=k)", "max(_g, axis=-1)", "lengths(_g)", "sum(_g, axis=-1)")
	agreeInLargeKernels(t, p, true, []layout{{n: 30_011, k: 7000}, {n: 30_011, k: 10_000}, {n: 30_011, k: 16_500}, {n: 30_011, k: 40_000}})
}

func aggregatesOf(lists string) []string {
	steps := []string{fmt.Sprintf("lengths(%s)", lists)}
	for _, op := range []string{"sum", "mean", "var", "min", "max", "any", "all"} {
		steps = append(steps, fmt.Sprintf("%s(%s, axis=-1)", op, lists))
	}
	return steps
}

func TestAggregatesOfStepsWithinGroups(t *testing.T) {
	inputs := with(input{"at", "i64[n]", between(-3, 40)}, input{"x", "f64[n]", small}).compute("keys, _g: group_by(x, at)")
	agreeOnEach(t, inputs, vectors(0, 1, 33, 4099),
		[]string{"sum(_g * _g + 1, axis=-1)", "sum(_g > 0, axis=-1)", "max(_g - min(_g, axis=-1), axis=-1)"},
		append([]string{"_kept: _g[_g > 1]"}, aggregatesOf("_kept")...),
		[]string{"sum(cumsum(_g, axis=-1), axis=-1)", "mean(_g[ranks(_g) < 2], axis=-1)"},
	)
}

func TestAggregatesShareAPassAndMoveNoRows(t *testing.T) {
	p := with(input{"at", "i32[n]", nil}, input{"x", "f32[n]", nil}, input{"size", "u8[k]", nil}).compute(
		"keys, _g: group_by(x, at, n=k)", "lengths(_g)", "sum(_g, axis=-1)", "mean(_g, axis=-1)", "sum(_g * _g, axis=-1)", "min(_g, axis=-1)", "max(_g, axis=-1)")
	plan, err := exec.Plan(p.load(t).Graph)
	require.NoError(t, err)
	passes := 0
	for _, k := range plan.Kernels {
		if k.Name != "weft_clear" && k.Bounds.Len == plan.Module.Inputs[0].Values.Len {
			passes++
		}
	}
	require.Equal(t, 1, passes)
}
