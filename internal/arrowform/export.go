package arrowform

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

var arrowTypes = map[elem.Type]arrow.DataType{
	elem.Bool: arrow.FixedWidthTypes.Boolean,
	elem.I8:   arrow.PrimitiveTypes.Int8,
	elem.I16:  arrow.PrimitiveTypes.Int16,
	elem.I32:  arrow.PrimitiveTypes.Int32,
	elem.I64:  arrow.PrimitiveTypes.Int64,
	elem.I128: &arrow.Decimal128Type{Precision: decimal128.MaxPrecision},
	elem.U8:   arrow.PrimitiveTypes.Uint8,
	elem.U16:  arrow.PrimitiveTypes.Uint16,
	elem.U32:  arrow.PrimitiveTypes.Uint32,
	elem.U64:  arrow.PrimitiveTypes.Uint64,
	elem.F16:  arrow.FixedWidthTypes.Float16,
	elem.F32:  arrow.PrimitiveTypes.Float32,
	elem.F64:  arrow.PrimitiveTypes.Float64,
	elem.Time: arrow.FixedWidthTypes.Timestamp_us,
}

// Export returns a as an Arrow array over the same memory, except that bools are packed into bits and
// bf16 widens to float32. Axes after the first become lists, and a scalar becomes one row.
func Export(a host.Array) (arrow.Array, error) {
	if a.Values.Type == 0 {
		return nil, errors.New("the array has no type")
	}
	if err := checkDecimals(a); err != nil {
		return nil, err
	}
	a = convert.AsRows(a)
	data, levels := exportElements(a)
	for axis := len(a.Shape) - 1; axis > 0; axis-- {
		rows, width := convert.Count(a, len(levels)+axis), a.Shape[axis]
		if width > math.MaxInt32 {
			return nil, fmt.Errorf("a row of %d elements is too long for Arrow", width)
		}
		if width == 0 { // Arrow's fixed-size lists cannot be empty.
			data = exportList(convert.NewVector(elem.I32, rows+1), data)
			continue
		}
		dt := arrow.FixedSizeListOf(int32(width), data.DataType())
		data = array.NewData(dt, rows, []*memory.Buffer{nil}, []arrow.ArrayData{data}, 0, 0)
	}
	for _, offsets := range slices.Backward(levels) {
		data = exportList(offsets, data)
	}
	arr := array.MakeFromData(data)
	return arr, array.Validate(arr)
}

// exportElements returns the elements or the strings of a, and the levels of offsets above them.
func exportElements(a host.Array) (arrow.ArrayData, []host.Vector) {
	if a.Values.Type != elem.Str {
		return exportValues(convert.WithoutBF16(a.Values)), a.Offsets
	}
	last := len(a.Offsets) - 1
	offsets, dt := a.Offsets[last], arrow.BinaryTypes.LargeString
	if offsets.Type == elem.I32 {
		dt = arrow.BinaryTypes.String
	}
	return array.NewData(dt, offsets.Len()-1, append(buffers(offsets.Data), memory.NewBufferBytes(a.Values.Data)), nil, 0, 0), a.Offsets[:last]
}

// checkDecimals refuses an i128 that has more digits than Arrow's decimal128 may.
func checkDecimals(a host.Array) error {
	if a.Values.Type != elem.I128 {
		return nil
	}
	limit := decimal128.GetMaxValue(decimal128.MaxPrecision)
	for i, n := range elem.Slice[elem.Int128](a.Values.Data) {
		if n := decimal128.New(n.Hi, n.Lo); n.Greater(limit) || n.Less(limit.Negate()) {
			err := fmt.Errorf("%v has more than the %d digits of Arrow's decimals: write to .csv or .json", n.BigInt(), decimal128.MaxPrecision)
			return convert.ErrorAt(a, convert.Axes(a)-1, i, err)
		}
	}
	return nil
}

func exportList(offsets host.Vector, items arrow.ArrayData) arrow.ArrayData {
	var dt arrow.DataType = arrow.LargeListOf(items.DataType())
	if offsets.Type == elem.I32 {
		dt = arrow.ListOf(items.DataType())
	}
	return array.NewData(dt, offsets.Len()-1, buffers(offsets.Data), []arrow.ArrayData{items}, 0, 0)
}

func exportValues(v host.Vector) arrow.ArrayData {
	bytes := v.Data
	if v.Type == elem.Bool {
		bytes = make([]byte, bitutil.BytesForBits(int64(v.Len())))
		for i, flag := range v.Data {
			bytes[i/8] |= flag << (i % 8)
		}
	}
	return array.NewData(arrowTypes[v.Type], v.Len(), buffers(bytes), nil, 0, 0)
}

// buffers returns the buffers of an array with no nulls.
func buffers(data []byte) []*memory.Buffer { return []*memory.Buffer{nil, memory.NewBufferBytes(data)} }
