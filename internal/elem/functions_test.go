package elem

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// hardOperands returns the ends of the functions' domains, and numbers of every size and of ordinary sizes.
func hardOperands() []float64 {
	all := []float64{
		0, 1, 2, 0.5, math.Sqrt2, math.Nextafter(1, 0), math.Nextafter(1, 2), 20, 40, 88.7, 103, 200, 708, 709, 709.4, 745,
		math.Pi / 4, 1 << 45, 0x1p-1022, 0x1p-149, math.SmallestNonzeroFloat64, math.MaxFloat32, math.Inf(1), math.NaN(),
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

func logOfAnySize(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log2(x) * math.Ln2
	}
	return math.Log(x)
}

func TestElementaryFunctionsAreCloseToThoseOfMath(t *testing.T) {
	for op, f := range map[Op]func(float64) float64{
		Exp: math.Exp, Expm1: math.Expm1, Log: logOfAnySize, Log1p: math.Log1p, Tanh: math.Tanh, Sin: math.Sin, Cos: math.Cos,
	} {
		for _, x := range hardOperands() {
			narrow := Real(F32, x)
			requireClose(t, 1, f(narrow.Float()), op, narrow)
			if (op == Sin || op == Cos) && math.Abs(x) > 1<<29 { // there math reduces x to only 53 places after the point
				require.InDelta(t, f(x), op.Eval(F64, Real(F64, x)).Float(), 0x1p-51, "%v(%v)", op, x)
			} else {
				requireClose(t, 4, f(x), op, Real(F64, x))
			}
		}
	}
}

// arccos is accurate near 1, where math.Acos is not.
func arccos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

func TestInverseAndHyperbolicFunctionsAreCloseToThoseOfMath(t *testing.T) {
	for op, f := range map[Op]func(float64) float64{
		Sinh: math.Sinh, Cosh: math.Cosh, Arctan: math.Atan, Arccos: arccos,
		Arcsin: func(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) },
		Log2:   func(x float64) float64 { return logOfAnySize(x) * math.Log2E },
		Log10:  func(x float64) float64 { return logOfAnySize(x) * math.Log10E },
	} {
		for _, x := range hardOperands() {
			requireClose(t, 1, f(Real(F32, x).Float()), op, Real(F32, x))
			if size := math.Abs(x); size < 709.43 || size > 711 { // between those, math overflows too early
				requireClose(t, 4, f(x), op, Real(F64, x))
			}
		}
	}
}

func TestFunctionsOfAPointAreCloseToThoseOfMath(t *testing.T) {
	operands := hardOperands()[:200]
	for _, y := range operands {
		for _, x := range operands {
			for _, signs := range [][2]float64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
				for _, typ := range []Type{F32, F64} {
					a, b := Real(typ, y*signs[0]), Real(typ, x*signs[1])
					requireClose(t, 4, farArctan2(a.Float(), b.Float()), Arctan2, a, b)
					requireClose(t, 2, math.Hypot(a.Float(), b.Float()), Hypot, a, b)
				}
			}
		}
	}
}

func TestLogarithmsOfPowersOfTheirBaseAreWhole(t *testing.T) {
	for n := -1074; n < 1024; n++ {
		requireClose(t, 0, float64(n), Log2, Real(F64, math.Ldexp(1, n)))
	}
	for n := range 23 {
		requireClose(t, 0, float64(n), Log10, Real(F64, math.Pow10(n)))
		requireClose(t, 0, float64(n), Log10, Real(F32, math.Pow10(n)))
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

// truePower returns a positive x to the power y, which must be a multiple of 2^-10.
func truePower(x, y float64) float64 {
	factor, result := big.NewFloat(x).SetPrec(300), big.NewFloat(1).SetPrec(300)
	for range 10 {
		factor.Sqrt(factor)
	}
	if y < 0 {
		factor.Quo(result, factor)
	}
	for n := math.Abs(y) * 1024; n > 0; n = math.Floor(n / 2) {
		if math.Mod(n, 2) == 1 {
			result.Mul(result, factor)
		}
		factor.Mul(factor, factor)
	}
	rounded, _ := result.Float64()
	return rounded
}

func TestPowersOfFloat64AreCloseToTheTruth(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		nearOne := 1 + math.Ldexp(r.Float64()-0.5, -r.IntN(45))
		for _, x := range []float64{nearOne, math.Sqrt2 + r.Float64()/50 - 0.01, math.Ldexp(1+r.Float64(), r.IntN(2097)-1074)} {
			if x == 1 {
				continue
			}
			y := math.Round((r.Float64()*1500-750)/math.Log(x)*1024) / 1024
			requireClose(t, 1, truePower(x, y), Pow, Real(F64, x), Real(F64, y))
			whole := math.Round(y)
			requireClose(t, 1, truePower(x, whole)*math.Pow(-1, whole), Pow, Real(F64, -x), Real(F64, whole))
		}
	}
}

func TestPowersThatAFloat64HoldsAreExact(t *testing.T) {
	for x := 2.0; x < 300; x++ {
		for y, power := 0.0, 1.0; power < 1<<53; y, power = y+1, power*x {
			requireClose(t, 0, power, Pow, Real(F64, x), Real(F64, y))
		}
		requireClose(t, 0, x, Pow, Real(F64, x*x), Real(F64, 0.5))
	}
	for y := -1080; y < 1030; y++ {
		requireClose(t, 0, math.Ldexp(1, y), Pow, Real(F64, 2), Real(F64, float64(y)))
	}
	for _, x := range hardOperands() {
		requireClose(t, 0, x, Pow, Real(F64, x), Real(F64, 1))
	}
}

func TestSpecialPowersAreThoseOfMath(t *testing.T) {
	special := []float64{0, 0x1p80, math.MaxFloat64, math.Inf(1), math.NaN()}
	for _, x := range append(special, 0.5, 1, 3, math.SmallestNonzeroFloat64) {
		for _, y := range special {
			for _, signs := range [][2]float64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
				a, b := x*signs[0], y*signs[1]
				requireClose(t, 0, math.Pow(a, b), Pow, Real(F64, a), Real(F64, b))
			}
		}
	}
	requireClose(t, 0, math.NaN(), Pow, Real(F64, -2), Real(F64, 0.5))
	requireClose(t, 0, math.Inf(-1), Pow, Real(F64, math.Copysign(0, -1)), Real(F64, -3))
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
	requireClose(t, 0, -1074*math.Ln2, Log, Real(F64, 0x1p-1074))
	requireClose(t, 2, math.Sin((math.Pi-0x1.921fb54442d18p1)*-0x1p32), Sin, Real(F64, math.Pi*0x1p32))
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
