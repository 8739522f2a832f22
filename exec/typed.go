package exec

import (
	"github.com/weft/weft/graph"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Bind gives the array input x its elements, in row-major order. With no shape it has one dimension.
func Bind[T Element](x graph.Value[T], data []T, shape ...int) Binding {
	return BindArray(x.Name(), ArrayOf(data, shape...))
}

// BindList gives the list input x its values and offsets, as [ListOf] takes them.
func BindList[T Element, O Offset](x graph.Value[T], values []T, offsets ...[]O) Binding {
	return BindArray(x.Name(), ListOf(values, offsets...))
}

// Set gives the parameter p its value.
func Set[T Element](p graph.Value[T], v T) Binding {
	return Binding{kind: fromScalar, name: p.Name(), scalar: elem.ScalarOf(v)}
}

// Read copies the elements of out, which [graph.Output] returned, to a new slice. [Result.Shape]
// gives their shape.
func Read[T Element](r *Result, out graph.Value[T]) ([]T, error) {
	a, err := r.Array(out.Name())
	if err != nil {
		return nil, err
	}
	return Elements[T](a)
}

// ReadList copies the list out to new slices: its values, and the offsets of each level, outermost first.
func ReadList[T Element](r *Result, out graph.Value[T]) (values []T, offsets [][]int64, err error) {
	a, err := r.Array(out.Name())
	if err != nil {
		return nil, nil, err
	}
	if len(a.Offsets) == 0 {
		return nil, nil, about(out.Name(), invalid("the output is not a list"))
	}
	for _, level := range a.Offsets {
		offsets = append(offsets, widen(level))
	}
	values, err = Elements[T](a)
	return values, offsets, err
}

func widen(offsets host.Vector) []int64 {
	if offsets.Type == elem.I64 {
		return elem.Slice[int64](offsets.Data)
	}
	wide := make([]int64, offsets.Len())
	for i, offset := range elem.Slice[int32](offsets.Data) {
		wide[i] = int64(offset)
	}
	return wide
}

// ReadScalar returns the scalar out. It does not touch the device.
func ReadScalar[T Element](r *Result, out graph.Value[T]) (v T, err error) {
	err = r.use(out.Name(), func(o *output) error {
		p := &r.parts[o.values]
		if want := elem.TypeOf[T](); !o.Values.Scalar() || stored(p.scalar.Type) != want {
			return about(o.Name, invalid("the output is not a scalar %v", want))
		}
		v = elem.As[T](p.scalar)
		return nil
	})
	return v, err
}
