package arrowform

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// rows returns offsets that start at 0, and just the items that they cover. A null is an empty row.
func rows(list array.ListLike) (host.Vector, arrow.Array, error) {
	if list.NullN() == 0 {
		switch list.(type) {
		case *array.List:
			return packedRows[int32](list)
		case *array.LargeList:
			return packedRows[int64](list)
		}
	}
	return scatteredRows(list)
}

func packedRows[T int32 | int64](list array.ListLike) (host.Vector, arrow.Array, error) {
	offsets := elem.Slice[T](window(list.Data(), elem.TypeOf[T](), list.Len()+1).Data)
	start, end := offsets[0], offsets[list.Len()]
	if start != 0 {
		rebased := make([]T, len(offsets))
		for i, offset := range offsets {
			rebased[i] = offset - start
		}
		offsets = rebased
	}
	return host.VectorOf(offsets), array.NewSlice(list.ListValues(), int64(start), int64(end)), nil
}

// scatteredRows serves lists whose items may have gaps between them, and copies them only if so.
func scatteredRows(list array.ListLike) (host.Vector, arrow.Array, error) {
	offsets := make([]int64, list.Len()+1)
	var pieces []arrow.Array
	var from, to int64 // the piece that is still growing
	for i := range list.Len() {
		offsets[i+1] = offsets[i]
		start, end := list.ValueOffsets(i)
		if list.IsNull(i) || start == end {
			continue
		}
		offsets[i+1] += end - start
		if start != to {
			if from < to {
				pieces = append(pieces, array.NewSlice(list.ListValues(), from, to))
			}
			from = start
		}
		to = end
	}
	items := array.NewSlice(list.ListValues(), from, to)
	if len(pieces) == 0 {
		return host.VectorOf(offsets), items, nil
	}
	items, err := array.Concatenate(append(pieces, items), memory.NewGoAllocator())
	return host.VectorOf(offsets), items, err
}

// textOf returns a function that reads arr's values, if they are strings or bytes.
func textOf(arr arrow.Array) (func(int) string, bool) {
	switch arr := arr.(type) {
	case interface{ Value(int) string }:
		return arr.Value, true
	case interface{ Value(int) []byte }:
		return func(i int) string { return string(arr.Value(i)) }, true
	}
	return nil, false
}

// withoutViews lays text out as offsets and bytes if it is held otherwise.
func withoutViews(arr arrow.Array) arrow.Array {
	switch arr.DataType().ID() {
	case arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
	default:
		return arr
	}
	text, _ := textOf(arr)
	packed := array.NewBinaryBuilder(memory.NewGoAllocator(), arrow.BinaryTypes.LargeBinary)
	for i := range arr.Len() {
		if arr.IsNull(i) {
			packed.AppendNull()
		} else {
			packed.AppendString(text(i))
		}
	}
	return packed.NewArray()
}

// textAsList returns strings as the list of bytes that has their layout, and other arrays as they are.
func textAsList(arr arrow.Array) (_ arrow.Array, isText bool) {
	var dt arrow.DataType
	switch arr.DataType().ID() {
	case arrow.STRING, arrow.BINARY:
		dt = arrow.ListOf(arrow.PrimitiveTypes.Uint8)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		dt = arrow.LargeListOf(arrow.PrimitiveTypes.Uint8)
	default:
		return arr, false
	}
	data := arr.Data()
	bytes := host.Vector{Type: elem.U8}
	if buffer := data.Buffers()[2]; buffer != nil {
		bytes.Data = buffer.Bytes()
	}
	children := []arrow.ArrayData{exportValues(bytes)}
	return array.MakeFromData(array.NewData(dt, data.Len(), data.Buffers()[:2], children, arr.NullN(), data.Offset())), true
}
