package jsonform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
	"github.com/weft/weft/internal/jsonform/jsontest"
)

func array(t elem.Type, rank int) convert.Type {
	return convert.Type{Elem: t, Shape: make([]int, rank)}
}

func TestValuesSurviveARoundTrip(t *testing.T) {
	for text, declared := range map[string]convert.Type{
		`-7`:                     array(elem.I8, 0),
		`[]`:                     array(elem.F32, 2),
		`[[],[]]`:                array(elem.F32, 2),
		`[true,false]`:           array(elem.Bool, 1),
		`[[1,2,3],[4,5,6]]`:      array(elem.U16, 2),
		`[18446744073709551615]`: array(elem.U64, 1),
		`[0.099975586]`:          array(elem.F16, 1),
		`[[[1],[]],[],[[2,3]]]`:  {Elem: elem.I32, Depth: 2},

		`[-170141183460469231731687303715884105728]`:        array(elem.I128, 1),
		`["NaN","Infinity","-Infinity",-0.0,0.1,2.0,1e+30]`: array(elem.F32, 1),
	} {
		a, err := jsonform.Decode([]byte(text), declared)
		require.NoError(t, err, text)
		assert.Equal(t, text, jsontest.Text(a))
	}
}

func TestOtherSpellingsAreRead(t *testing.T) {
	nine := elem.ScalarOf[int32](9)
	for _, c := range []struct {
		text, want string
		declared   convert.Type
	}{
		{`["ab",""]`, `[[97,98],[]]`, convert.Type{Elem: elem.U8, Depth: 1}},
		{`"ab"`, `[97,98]`, array(elem.U8, 1)},
		{`[1e2, 3.0, 9007199254740993.0]`, `[100,3,9007199254740993]`, array(elem.I64, 1)},
		{`[1, 0]`, `[true,false]`, array(elem.Bool, 1)},
		{`[[1,null],null]`, `[[1,9],[]]`, convert.Type{Elem: elem.I32, Depth: 1, Fill: &nine}},
	} {
		a, err := jsonform.Decode([]byte(c.text), c.declared)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, jsontest.Text(a))
	}
}

func TestAMatrixWithNoRowsHasItsDeclaredWidth(t *testing.T) {
	a, err := jsonform.Decode([]byte(`[]`), convert.Type{Elem: elem.F32, Shape: []int{0, 3}})
	require.NoError(t, err)
	assert.Equal(t, []int{0, 3}, a.Shape)
}

func TestMistakesNameTheirPlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		`[[1],[2,300]]`: `row 1, item 1: "300" is out of range`,
		`[[1.5]]`:       `row 0, item 0: "1.5" has a fraction`,
		`[["NaN"]]`:     `the value is null`,
		`[[1e9999999]]`: `does not fit i8`,
		`[[1],[null]]`:  `row 1, item 0: the value is null`,
		`[[1],[2,3]]`:   `row 1: its length is 2, not 1`,
		`[1]`:           `the data has 1 dimension, but the input is declared with 2`,
		`[[[1]]]`:       `too many dimensions`,
		`[{}]`:          `found an object`,
		`[[1]`:          `invalid JSON`,
		`[[1]] 2`:       `more text follows`,
		``:              `invalid JSON`,
	} {
		_, err := jsonform.Decode([]byte(text), array(elem.I8, 2))
		assert.ErrorContains(t, err, want, text)
	}
}
