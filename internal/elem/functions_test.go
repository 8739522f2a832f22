package elem

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// hardOperands returns the ends of the functions' domains, and numbers of every size and of ordinary sizes.
func hardOperands() []float64 {
	all := []float64{
		0, 1, 2, 0.5, math.Sqrt2, math.Nextafter(1, 0), math.Nextafter(1, 2), 20, 40, 88.7, 103, 200, 708, 709, 709.4, 745,
		math.Pi / 4, 1 << 30, 0x1p-1022, 0x1p-149, math.SmallestNonzeroFloat64, math.MaxFloat32, math.Inf(1), math.NaN(),
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		all = append(all, math.Ldexp(r.Float64(), r.IntN(2000)-1000), math.Ldexp(r.Float64(), r.IntN(20)-10))
	}
	for _, x := range all {
		all = append(all, -x)
	}
	return all
}

// requireClose allows some units in the last place, but no other sign, and nothing else for NaN.
func requireClose(t *testing.T, units int64, want float64, op Op, args ...Scalar) {
	t.Helper()
	typ := args[0].Type
	exact, got := Real(typ, want), op.Eval(typ, args...)
	if apart := int64(exact.Bits[0] - got.Bits[0]); apart < -units || apart > units {
		require.True(t, math.IsNaN(want) && math.IsNaN(got.Float()), "%v%v of %v is %v, not %v", op, args, typ, got, exact)
	}
}

func TestElementaryFunctionsAreCloseToThoseOfMath(t *testing.T) {
	for op, f := range map[Op]func(float64) float64{
		Exp: math.Exp, Expm1: math.Expm1, Log: math.Log, Log1p: math.Log1p, Tanh: math.Tanh, Sin: math.Sin, Cos: math.Cos,
	} {
		for _, x := range hardOperands() {
			narrow := Real(F32, x)
			requireClose(t, 1, f(narrow.Float()), op, narrow)
			requireClose(t, 4, f(x), op, Real(F64, x))
		}
	}
}

func TestPowersOfFloat32AreCloseToThoseOfMath(t *testing.T) {
	operands := hardOperands()[:400]
	for _, x := range operands {
		for _, y := range operands {
			for _, signs := range [][2]float64{{1, 1}, {1, -1}, {-1, 1}} {
				a, b := Real(F32, x*signs[0]), Real(F32, y*signs[1])
				requireClose(t, 1, math.Pow(a.Float(), b.Float()), Pow, a, b)
			}
		}
	}
}

func TestElementaryFunctionsHitTheirLandmarks(t *testing.T) {
	for _, typ := range []Type{F32, F64} {
		for _, c := range []struct {
			op      Op
			x, want float64
		}{{Exp, 0, 1}, {Exp, 1, math.E}, {Log, 1, 0}, {Log, 2, math.Ln2}, {Cos, 0, 1}, {Cos, math.Pi, -1}, {Sin, math.Pi / 2, 1}, {Tanh, 30, 1}} {
			requireClose(t, 0, c.want, c.op, Real(typ, c.x))
		}
	}
	requireClose(t, 0, math.Pi/2-0x1.921fb54442d18p0, Cos, Real(F64, math.Pi/2))
	for n := 1.0; n < 256; n++ {
		requireClose(t, 0, n*n*n, Pow, Real(F32, n), Real(F32, 3))
	}
}

func TestExponentialsOverflowOnlyWhereTheyMust(t *testing.T) {
	last := math.Ln2 * 1024 // rounded down, so its exponential is just finite
	for _, op := range []Op{Exp, Expm1} {
		for _, x := range []float64{709.01, 709.44, 709.59, 709.78, last} {
			root := math.Exp(x / 2)
			requireClose(t, 4, root*root, op, Real(F64, x))
		}
		for _, x := range []float64{math.Nextafter(last, 710), 710.5, 1e300} {
			requireClose(t, 0, math.Inf(1), op, Real(F64, x))
		}
	}
}

func TestRemaindersAreThoseOfMath(t *testing.T) {
	check := func(a, b float64) {
		if got, want := remainder(a, b), math.Mod(a, b); math.Float64bits(got) != math.Float64bits(want) {
			require.Failf(t, "wrong remainder", "%v mod %v is %v, not %v", a, b, got, want)
		}
	}
	operands := hardOperands()[:200]
	for _, b := range operands {
		for _, a := range operands {
			check(a, b)
			check(-a, b)
			check(a, -b)
			// Beside a multiple of b, the quotient rounds to a whole number.
			multiple := math.Floor(a) * b
			check(math.Nextafter(multiple, 0), b)
			check(multiple, b)
		}
	}
}
