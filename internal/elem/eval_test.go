package elem

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEveryOperationHasALoopForEachTypeThatItAccepts(t *testing.T) {
	for _, op := range Ops() {
		for _, typ := range append(Types(), Index) {
			if typ.Is(op.Info().Accepts) {
				assert.NotNil(t, op.Loop(typ, typ), "%v of %v", op, typ)
			}
		}
	}
}

func TestOperationsAreTotal(t *testing.T) {
	i8 := ScalarOf[int8]
	f64 := ScalarOf[float64]
	negativeZero := f64(math.Copysign(0, -1))
	for _, c := range []struct {
		op         Op
		a, b, want Scalar
	}{
		{FloorDiv, i8(7), i8(0), i8(0)},
		{Mod, i8(7), i8(0), i8(0)},
		{FloorDiv, i8(-128), i8(-1), i8(-128)},
		{FloorDiv, i8(-7), i8(2), i8(-4)},
		{Mod, i8(7), i8(-2), i8(-1)},
		{Pow, i8(2), i8(-1), i8(0)},
		{Pow, i8(-1), i8(-3), i8(-1)},
		{Pow, i8(3), i8(5), i8(-13)},
		{Shl, i8(1), i8(-1), i8(0)},
		{Shr, i8(-5), i8(9), i8(-1)},
		{FloorDiv, f64(1), f64(0.1), f64(9)},
		{Mod, f64(4), f64(-2), negativeZero},
		{Mod, f64(-1), f64(math.Inf(1)), f64(math.Inf(1))},
		{Min, f64(0), negativeZero, negativeZero},
		{MulSize, Int(Index, 1<<40), Int(Index, 1<<40), Int(Index, MaxSize)},
		{Sub, Int(I128, 0), Int(I128, 1), Int(I128, -1)},
	} {
		assert.Equal(t, c.want, c.op.Eval(c.want.Type, c.a, c.b), "%v(%v, %v)", c.op, c.a, c.b)
	}
}

func TestCastsSaturateAndRoundOnce(t *testing.T) {
	for _, c := range []struct{ from, want Scalar }{
		{Real(F32, math.NaN()), Int(I32, 0)},
		{Real(F32, math.NaN()), Int(Bool, 1)},
		{Real(F64, 1e30), Highest(U64)},
		{Real(F64, -1e40), Lowest(I128)},
		{Real(F64, -2.9), Int(I128, -2)},
		{Real(F16, -300), Lowest(I8)},
		{Int(I16, 300), Int(U8, 44)},
		{Int(I64, 1<<60+1<<52+1), Real(BF16, 1<<60+1<<53)},
		{ScalarOf(Int128{Lo: 1, Hi: 1<<40 + 1<<16}), Real(F32, 0x1p104+0x1p81)},
	} {
		assert.Equal(t, c.want, Cast.Eval(c.want.Type, c.from), "%v %v", c.from.Type, c.from)
	}
}

func TestWideIntegersRoundToTheNearestFloat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := ScalarOf(Int128{Lo: rapid.Uint64().Draw(t, "lo"), Hi: rapid.Int64().Draw(t, "hi")})
		want, _ := new(big.Float).SetInt(x.Big()).Float32()
		require.Equal(t, ScalarOf(want), Cast.Eval(F32, x))
		require.Equal(t, ScalarOf(x.Float()), Cast.Eval(F64, x))
	})
}

func TestFmaOfFloat32RoundsOnce(t *testing.T) {
	a, tiny := Real(F32, 1+0x1p-12), Real(F32, 0x1p-80)
	assert.Equal(t, Real(F32, 1+0x1p-11+0x1p-23), Fma.Eval(F32, a, a, tiny))
}

func TestQuotDivides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, d := rapid.Int64Min(0).Draw(t, "a"), Int(Index, rapid.Int64Min(1).Draw(t, "d"))
		got := Quot.Eval(Index, Int(Index, a), QuotMagic.Eval(U64, d), QuotShift.Eval(Index, d))
		require.Equal(t, a/d.Int(), got.Int())
	})
}

func TestEvalLeavesNoGarbage(t *testing.T) {
	x := Int(I64, 3)
	assert.Zero(t, testing.AllocsPerRun(100, func() { Add.Eval(I64, x, x) }))
}
