// Package arrowform converts between Arrow arrays and host arrays, sharing memory wherever the two
// layouts agree.
package arrowform

import (
	"context"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// Import returns arr as a value of type t. The result may share arr's memory. If unit is not 0, the
// integers in arr are times in that unit, and are converted to t's.
func Import(arr arrow.Array, unit time.Duration, t convert.Type) (host.Array, error) {
	if err := array.ValidateFull(arr); err != nil {
		return host.Array{}, fmt.Errorf("the Arrow array is damaged: %w", err)
	}
	a := host.Array{Shape: []int{arr.Len()}}
	for axis := 0; ; axis++ {
		var err error
		if arr, err = decoded(arr); err != nil {
			return host.Array{}, err
		}
		if arr.NullN() > 0 && t.Fill == nil {
			return host.Array{}, convert.ErrorAt(a, axis, nulls(arr)[0], convert.ErrNull)
		}
		if t.Elem == elem.U8 && axis < t.Axes()-1 {
			arr = textAsList(arr)
		}
		list, ok := arr.(array.ListLike)
		if !ok {
			return withElements(a, arr, unit, t)
		}
		var offsets host.Vector
		if offsets, arr, err = rows(list); err != nil {
			return host.Array{}, err
		}
		a = host.Array{Offsets: append(a.Offsets, offsets)}
	}
}

// TypeOf returns the type, with elements of type e, that has the axes of dt.
func TypeOf(dt arrow.DataType, e elem.Type) convert.Type {
	shape, ragged := []int{0}, false
	for dt != nil {
		switch outer := dt.(type) {
		case arrow.ExtensionType:
			dt = outer.StorageType()
		case *arrow.DictionaryType:
			dt = outer.ValueType
		case *arrow.FixedSizeListType:
			shape, dt = append(shape, int(outer.Len())), outer.Elem()
		case arrow.ListLikeType:
			shape, ragged, dt = append(shape, 0), true, outer.Elem()
		case arrow.BinaryDataType, *arrow.FixedSizeBinaryType:
			if dt = nil; e == elem.U8 {
				shape, ragged = append(shape, 0), true
			}
		default:
			dt = nil
		}
	}
	if ragged {
		return convert.Type{Elem: e, Depth: len(shape) - 1}
	}
	return convert.Type{Elem: e, Shape: shape}
}

// Leaf returns the type of the elements of dt, inside any lists, dictionaries and extensions.
func Leaf(dt arrow.DataType) arrow.DataType {
	switch outer := dt.(type) {
	case arrow.ExtensionType:
		return Leaf(outer.StorageType())
	case *arrow.DictionaryType:
		return Leaf(outer.ValueType)
	case arrow.ListLikeType:
		return Leaf(outer.Elem())
	}
	return dt
}

// TimeUnit returns what the elements of dt count if they are dates, times or durations, and otherwise 0.
func TimeUnit(dt arrow.DataType) time.Duration {
	switch leaf := Leaf(dt).(type) {
	case *arrow.Date32Type:
		return convert.Day
	case *arrow.Date64Type:
		return time.Millisecond
	case arrow.TemporalWithUnit:
		return leaf.TimeUnit().Multiplier()
	}
	return 0
}

// decoded returns the plain array that a dictionary or an extension stands for.
func decoded(arr arrow.Array) (arrow.Array, error) {
	switch arr := arr.(type) {
	case array.ExtensionArray:
		return decoded(arr.Storage())
	case *array.Dictionary:
		return compute.TakeArray(context.Background(), withoutViews(arr.Dictionary()), arr.Indices())
	}
	return withoutViews(arr), nil
}

// nulls returns the positions of the nulls in arr.
func nulls(arr arrow.Array) (positions []int) {
	for i := 0; i < arr.Len() && len(positions) < arr.NullN(); i++ {
		if arr.DataType().ID() == arrow.NULL || arr.IsNull(i) {
			positions = append(positions, i)
		}
	}
	return positions
}

// withElements completes a, which has all its axes, with the elements in arr.
func withElements(a host.Array, arr arrow.Array, unit time.Duration, t convert.Type) (host.Array, error) {
	var isPlain bool
	if a.Values, isPlain = plainValues(arr); !isPlain {
		return withParsed(a, arr, t)
	}
	return convert.Times(a, unit, t, nulls(arr))
}

// withParsed is withElements for text and for decimals, which convert exactly by way of their digits.
func withParsed(a host.Array, arr arrow.Array, t convert.Type) (host.Array, error) {
	text, ok := textOf(arr)
	if arrow.IsDecimal(arr.DataType().ID()) {
		text, ok = decimalText(arr), true
	}
	if !ok {
		return host.Array{}, fmt.Errorf("the Arrow type %v cannot be read as %v", arr.DataType(), t.Elem)
	}
	a.Values = convert.NewVector(t.Elem, arr.Len())
	var parser convert.Parser
	for i := range arr.Len() {
		if arr.IsNull(i) {
			convert.Set(a.Values, i, *t.Fill)
			continue
		}
		s, err := parser.Parse(text(i), &t)
		if err != nil {
			return host.Array{}, convert.ErrorAt(a, convert.Axes(a)-1, i, err)
		}
		convert.Set(a.Values, i, s)
	}
	return convert.To(a, t)
}

func decimalText(arr arrow.Array) func(int) string {
	if wide, ok := arr.(*array.Decimal128); ok {
		scale := wide.DataType().(*arrow.Decimal128Type).Scale
		return func(i int) string { return fmt.Sprintf("%ve%d", wide.Value(i).BigInt(), -scale) }
	}
	return arr.ValueStr
}

// plainValues returns the elements of arr, if they are of a type that Weft has.
func plainValues(arr arrow.Array) (host.Vector, bool) {
	switch arr := arr.(type) {
	case *array.Null:
		return convert.NewVector(elem.Bool, arr.Len()), true
	case *array.Boolean:
		flags := make([]bool, arr.Len())
		for i := range flags {
			flags[i] = arr.Value(i)
		}
		return host.VectorOf(flags), true
	}
	t, ok := elemType(arr.DataType())
	if !ok {
		return host.Vector{}, false
	}
	return window(arr.Data(), t, arr.Len()), true
}

// window returns the n elements at data's offset in its buffer of values or of offsets.
func window(data arrow.ArrayData, t elem.Type, n int) host.Vector {
	if data.Len() == 0 {
		return convert.NewVector(t, n) // An empty array need not have buffers.
	}
	bytes := data.Buffers()[1].Bytes()[data.Offset()*t.Size():]
	return convert.Aligned(host.Vector{Type: t, Data: bytes[:n*t.Size()]})
}

func elemType(dt arrow.DataType) (elem.Type, bool) {
	switch dt.ID() {
	case arrow.DATE32, arrow.TIME32:
		return elem.I32, true
	case arrow.DATE64, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION:
		return elem.I64, true
	case arrow.DECIMAL128:
		return elem.I128, dt.(*arrow.Decimal128Type).Scale == 0
	}
	for t, same := range arrowTypes {
		if same.ID() == dt.ID() {
			return t, true
		}
	}
	return 0, false
}
