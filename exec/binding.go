package exec

import (
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/host"
)

// Binding gives a run the data of an input, the value of a parameter, memory for an output, or a
// stream. A run only reads the slices that it is given, and not after it has returned.
//
// A binding names its input or output by a handle, which must be of the program's graph, or by a string.
type Binding struct{ inner run.Binding }

// Bind gives the array input x its elements, in row-major order. One size may be left for the data to
// tell: write it as -1 or, if x declares all its other sizes as numbers, give no shape.
func Bind[T Element](x graph.Value[T], data []T, shape ...int) Binding {
	a := host.ArrayOf(data)
	a.Shape = shape
	return Binding{run.Binding{Kind: run.FromSlice, Port: refOf(x), Array: a}}
}

// BindList gives the list input x its values and offsets, as [ListOf] takes them.
func BindList[T Element, O Offset](x graph.Value[T], values []T, offsets ...[]O) Binding {
	return Binding{run.Binding{Kind: run.FromArray, Port: refOf(x), Array: ListOf(values, offsets...)}}
}

// Set gives the parameter p its value.
func Set[T Element](p graph.Value[T], v T) Binding {
	return Binding{run.Binding{Kind: run.FromScalar, Port: refOf(p), Scalar: graph.ScalarOf(v)}}
}

// BindTo gives the input or parameter x data that is already on the device.
func BindTo[T Element](x graph.Value[T], b *Buffer) Binding {
	return Binding{run.Binding{Kind: run.FromBuffer, Port: refOf(x), Buffer: b.unwrap()}}
}

// BindFrom gives the input or parameter x the output out of an earlier run, which stays on the device.
func BindFrom[T Element](x graph.Value[T], r *Result, out graph.Value[T]) Binding {
	return Binding{run.Binding{Kind: run.FromResult, Port: refOf(x), Result: r.unwrap(), Output: refOf(out)}}
}

// IntoBuffer has the elements of out written to the start of b, whatever b's shape. After a run that
// failed, b holds anything.
func IntoBuffer[T Element](out graph.Value[T], b *Buffer) Binding {
	return Binding{run.Binding{Kind: run.IntoBuffer, Port: refOf(out), Buffer: b.unwrap()}}
}

// BindArray gives the named input or parameter its data, whose type must be the declared one.
func BindArray(name string, a Array) Binding {
	return Binding{run.Binding{Kind: run.FromArray, Port: named(name), Array: a}}
}

// BindBuffer is [BindTo] by name.
func BindBuffer(name string, b *Buffer) Binding {
	return Binding{run.Binding{Kind: run.FromBuffer, Port: named(name), Buffer: b.unwrap()}}
}

// BindOutput is [BindFrom] by name.
func BindOutput(name string, r *Result, output string) Binding {
	return Binding{run.Binding{Kind: run.FromResult, Port: named(name), Result: r.unwrap(), Output: named(output)}}
}

// Into is [IntoBuffer] by name.
func Into(name string, b *Buffer) Binding {
	return Binding{run.Binding{Kind: run.IntoBuffer, Port: named(name), Buffer: b.unwrap()}}
}

// On queues the run in s. It reads and writes no buffer until the work already there has ended.
func On(s *Stream) Binding { return Binding{run.Binding{Kind: run.OnStream, Stream: s.unwrap()}} }
