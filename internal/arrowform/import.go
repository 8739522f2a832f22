// Package arrowform converts between Arrow arrays and host arrays, sharing memory wherever the two
// layouts agree.
package arrowform

import (
	"cmp"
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
// integers in arr are times in that unit, and are converted to t's. For the type Time, arr's own unit serves.
func Import(arr arrow.Array, unit time.Duration, t convert.Type) (host.Array, error) {
	if t.Elem == elem.Time {
		unit = cmp.Or(unit, TimeUnit(arr.DataType()))
	}
	return Field{Unit: unit}.Import(arr, t)
}

// Import returns the field of arr, the column that it lies in, as [Import] does.
func (f Field) Import(arr arrow.Array, t convert.Type) (host.Array, error) {
	if err := array.ValidateFull(array.MakeFromData(withNullBuffers(arr.Data()))); err != nil {
		return host.Array{}, fmt.Errorf("the Arrow array is damaged: %w", err)
	}
	s := convert.Stored{Unit: f.Unit}
	for path := f.Path; ; {
		var err error
		if arr, path, err = decoded(arr, path); err != nil {
			return host.Array{}, err
		}
		s.Nulls = append(s.Nulls, nulls(arr))
		arr, s.Text = textAsList(arr)
		list, ok := arr.(array.ListLike)
		if ok {
			var offsets host.Vector
			if offsets, arr, err = rows(list); err != nil {
				return host.Array{}, err
			}
			s.Offsets = append(s.Offsets, offsets)
		}
		if !ok || s.Text {
			return withElements(s, arr, t)
		}
	}
}

// withNullBuffers gives arrays of the null type the one absent buffer that the library's validation asks for, and its reader leaves out.
func withNullBuffers(data arrow.ArrayData) arrow.ArrayData {
	if data.DataType().ID() == arrow.NULL {
		return array.NewNull(data.Len()).Data()
	}
	if len(data.Children()) == 0 {
		return data
	}
	var children []arrow.ArrayData
	for _, child := range data.Children() {
		children = append(children, withNullBuffers(child))
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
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
		case *arrow.RunEndEncodedType:
			dt = outer.Encoded()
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

// Leaf returns the type of the elements of dt, inside any lists, encodings and extensions.
func Leaf(dt arrow.DataType) arrow.DataType {
	switch outer := dt.(type) {
	case arrow.ExtensionType:
		return Leaf(outer.StorageType())
	case *arrow.DictionaryType:
		return Leaf(outer.ValueType)
	case *arrow.RunEndEncodedType:
		return Leaf(outer.Encoded())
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

// decoded returns the plain array that an encoding or an extension stands for. Of a struct, it takes the
// field that path starts with. It returns the rest of the path too.
func decoded(arr arrow.Array, path []int) (_ arrow.Array, _ []int, err error) {
	switch outer := arr.(type) {
	case array.ExtensionArray:
		arr = outer.Storage()
	case *array.Dictionary:
		arr, err = compute.TakeArray(context.Background(), withoutViews(outer.Dictionary()), outer.Indices())
	case *array.RunEndEncoded:
		arr, err = compute.RunEndDecodeArray(context.Background(), outer)
	case *array.Struct:
		if len(path) == 0 {
			return arr, nil, nil
		}
		field, rest, err := decoded(outer.Field(path[0]), path[1:])
		if err != nil {
			return nil, nil, err
		}
		return withNullsOf(outer, field), rest, nil
	default:
		return withoutViews(arr), path, nil
	}
	if err != nil {
		return nil, nil, err
	}
	return decoded(arr, path)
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

// withElements completes s, which has all its offsets, with the elements in arr.
func withElements(s convert.Stored, arr arrow.Array, t convert.Type) (host.Array, error) {
	var isPlain bool
	s.Values, isPlain = plainValues(arr)
	switch id := arr.DataType().ID(); {
	case id == arrow.DECIMAL256, id == arrow.NULL && len(s.Offsets) > 0: // These convert by way of their text.
		cells := make([]string, arr.Len())
		for i := range cells {
			if id != arrow.NULL && arr.IsValid(i) {
				cells[i] = arr.ValueStr(i)
			}
		}
		text := host.TextOf(cells)
		s.Values, s.Offsets, s.Text = host.VectorOf(text.Values.Data), append(s.Offsets, text.Offsets...), true
	case !isPlain:
		return host.Array{}, fmt.Errorf("the Arrow type %v cannot be read as %v", arr.DataType(), t.Elem)
	case arrow.IsDecimal(id):
		s.Scale = int(arr.DataType().(arrow.DecimalType).GetScale())
	}
	if len(s.Offsets) == 0 {
		s.Shape = []int{arr.Len()}
	}
	return s.To(t)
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
	case arrow.DATE32, arrow.TIME32, arrow.DECIMAL32:
		return elem.I32, true
	case arrow.DATE64, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION, arrow.DECIMAL64:
		return elem.I64, true
	}
	for t, same := range arrowTypes {
		if same.ID() == dt.ID() {
			return t, true
		}
	}
	return 0, false
}
