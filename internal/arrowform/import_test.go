package arrowform

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform/jsontest"
)

func TestSlicedArraysOfEveryLayoutAreImported(t *testing.T) {
	i32, nine, nineBytes := arrow.PrimitiveTypes.Int32, elem.ScalarOf[int64](9), elem.ScalarOf[uint8](9)
	flat := convert.Type{Elem: elem.I64, Shape: []int{0}, Fill: &nine}
	list := convert.Type{Elem: elem.I64, Depth: 1, Fill: &nine}
	text := convert.Type{Elem: elem.U8, Depth: 1, Fill: &nineBytes}
	for _, c := range []struct {
		dt         arrow.DataType
		as         convert.Type
		json, want string // the first row of json is sliced off
	}{
		{i32, flat, `[1,null,3]`, `[9,3]`},
		{arrow.Null, flat, `[null,null]`, `[9]`},
		{arrow.FixedWidthTypes.Boolean, flat, `[false,true,false]`, `[1,0]`},
		{arrow.FixedWidthTypes.Timestamp_s, flat, `[0,5]`, `[5]`},
		{&arrow.Decimal128Type{Precision: 9, Scale: 2}, flat, `["1.5","-2.00",null]`, `[-2,9]`},
		{arrow.BinaryTypes.String, flat, `["x","12"]`, `[12]`},
		{arrow.ListOf(i32), list, `[[1],[2,null],[],[3]]`, `[[2,9],[],[3]]`},
		{arrow.LargeListOf(i32), list, `[[1],null,[3]]`, `[[],[3]]`},
		{arrow.ListViewOf(i32), list, `[[1],[2],[3,4]]`, `[[2],[3,4]]`},
		{arrow.FixedSizeListOf(2, i32), list, `[[0,0],[1,2],null,[3,4]]`, `[[1,2],[],[3,4]]`},
		{arrow.BinaryTypes.String, text, `["a","bc",null]`, `[[98,99],[]]`},
		{arrow.BinaryTypes.StringView, text, `["a","bc",null]`, `[[98,99],[]]`},
		{&arrow.DictionaryType{IndexType: i32, ValueType: arrow.BinaryTypes.String}, text, `["a","b","a",null]`, `[[98],[97],[]]`},
	} {
		whole, _, err := array.FromJSON(memory.NewGoAllocator(), c.dt, strings.NewReader(c.json))
		require.NoError(t, err, c.dt)
		a, err := Import(array.NewSlice(whole, 1, int64(whole.Len())), 0, c.as)
		require.NoError(t, err, c.dt)
		assert.Equal(t, c.want, jsontest.Text(a), c.dt)
	}
}
