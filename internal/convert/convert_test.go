package convert

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// edges returns values of t on both sides of the limits of every type.
func edges(t elem.Type) (values []elem.Scalar) {
	candidates := []elem.Scalar{elem.ScalarOf(0.5), elem.ScalarOf(math.NaN()), elem.ScalarOf(1e300), elem.ScalarOf[int64](1<<53 + 1)}
	for _, other := range elem.Types() {
		least, most := elem.Lowest(other), elem.Highest(other)
		candidates = append(candidates, least, most, elem.ScalarOf(least.Float()-1), elem.ScalarOf(most.Float()+1))
	}
	for _, candidate := range candidates {
		if s, err := Scalar(candidate, t); err == nil {
			values = append(values, s)
		}
	}
	return values
}

func TestArraysConvertAsTheirElementsDo(t *testing.T) {
	for _, from := range elem.Types() {
		for _, to := range elem.Types() {
			for _, s := range edges(from) {
				want, wantErr := Scalar(s, to)
				got, _, err := cast(host.Vector{Type: from, Data: s.Bytes()}, to)
				require.Equal(t, wantErr, err, "%v from %v to %v", s, from, to)
				if err == nil {
					require.Equal(t, want.String(), got.At(0).String(), "from %v to %v", from, to)
				}
			}
		}
	}
}

func TestTextReadsBackAsTheSameValue(t *testing.T) {
	for _, typ := range elem.Types() {
		for _, s := range edges(typ) {
			got, err := Parse(string(AppendText(nil, s)), typ)
			require.NoError(t, err)
			assert.Equal(t, s, got)
		}
	}
}

func TestValuesThatDoNotFitAreRefused(t *testing.T) {
	for text, typ := range map[string]elem.Type{
		"128": elem.I8, "-1": elem.U64, "2": elem.Bool, "0.5": elem.I32, "nan": elem.I64, "1e-400": elem.I64,
		"70000": elem.F16, "1e400": elem.F64, "9223372036854775808": elem.I64,
	} {
		_, err := Parse(text, typ)
		assert.ErrorContains(t, err, "does not fit "+typ.String(), text)
	}
}

func TestAFaultInAMatrixNamesItsRowAndItem(t *testing.T) {
	a := host.Array{Values: host.VectorOf([]int32{0, 0, 0, 0, 0, -1}), Shape: []int{2, 3}}
	_, err := To(a, Type{Elem: elem.U8, Shape: []int{0, 0}})
	assert.EqualError(t, err, "row 1, item 2: -1 is out of range and does not fit u8")
}

func TestNumbersAreRoundedOnce(t *testing.T) {
	for _, c := range []struct {
		text string
		want elem.Scalar
	}{
		{"7.038531e-26", elem.ScalarOf[float32](7.038531e-26)},
		{"16777217.000000000001", elem.ScalarOf[float32](16777218)},
		{"16777217", elem.ScalarOf[float32](16777216)},
		{"2049.00000000000000001", elem.Real(elem.F16, 2050)},
		{"-258.99999999999999999", elem.Real(elem.BF16, -258)},
		{"65519.9999999999999999", elem.Real(elem.F16, 65504)},
	} {
		got, err := Parse(c.text, c.want.Type)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, c.text)
	}
	got, err := Scalar(elem.Int(elem.I128, 1<<60+1<<36+1), elem.F32)
	require.NoError(t, err)
	assert.Equal(t, elem.ScalarOf[float32](1<<60+1<<37), got)
}

func TestASettingMayGroupItsDigitsButDataMayNot(t *testing.T) {
	got, err := Parse("1_000", elem.I32)
	require.NoError(t, err)
	assert.Equal(t, elem.ScalarOf[int32](1000), got)
	for _, text := range []string{"1_000", "0x1p4"} {
		err = NewColumn(Type{Elem: elem.I32}, new(Notation)).Add([]byte(text))
		assert.ErrorIs(t, err, ErrSyntax, text)
	}
}
