package exec

import (
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/dtype"
)

// Result holds the outputs of a run: arrays and lists on the device, scalars and shapes on the host.
// Its methods take an output's name. [Read] and the functions like it take the handle that
// [graph.Output] returned.
//
// Writing to a run's inputs afterwards does not change its result.
type Result struct{ inner run.Result }

// Read copies the elements of out to a new slice. [ShapeOf] gives their shape.
func Read[T Element](r *Result, out graph.Value[T]) ([]T, error) {
	return elementsOf[T](r.array(refOf(out)))
}

// ReadScalar returns the scalar out. Unless that is a string, it does not touch the device.
func ReadScalar[T Element](r *Result, out graph.Value[T]) (v T, err error) {
	s, err := r.inner.Scalar(refOf(out), graph.TypeOf[T]())
	if err != nil {
		return v, err
	}
	return dtype.As[T](s), nil
}

// ReadRows copies the list out to Go's memory.
func ReadRows[T Element](r *Result, out graph.Value[T]) (List[T], error) {
	a, err := r.array(refOf(out))
	if err != nil {
		return List[T]{}, err
	}
	list, err := AsList[T](a)
	return list, fail.About(out.Name(), err)
}

// ReadList is [ReadRows], with the list's fields apart.
func ReadList[T Element](r *Result, out graph.Value[T]) (values []T, offsets [][]int64, err error) {
	list, err := ReadRows(r, out)
	return list.Values, list.Offsets, err
}

// ShapeOf returns the dimensions of out; for a list, the number of rows at each level. It does not
// touch the device.
func ShapeOf[T Element](r *Result, out graph.Value[T]) ([]int, error) {
	return r.inner.Shape(refOf(out))
}

// BufferOf returns out as a buffer, to feed other runs. The buffer may share the result's memory, and
// outlives it. The caller closes both.
func BufferOf[T Element](r *Result, out graph.Value[T]) (*Buffer, error) {
	return publicBuffer(r.inner.Buffer(refOf(out)))
}

// Names returns the names of the outputs, in the graph's order.
func (r *Result) Names() []string { return r.inner.Names() }

// Shape is [ShapeOf] by name.
func (r *Result) Shape(name string) ([]int, error) { return r.inner.Shape(named(name)) }

// Buffer is [BufferOf] by name.
func (r *Result) Buffer(name string) (*Buffer, error) {
	return publicBuffer(r.inner.Buffer(named(name)))
}

// Array copies the named output to Go's memory.
func (r *Result) Array(name string) (Array, error) { return r.array(named(name)) }

func (r *Result) array(out run.Ref) (Array, error) {
	a, err := r.inner.Array(out)
	return a, public(err)
}

// Rows copies part of the named output to Go's memory: those of the rows from start up to end that its
// first axis has. A list's offsets start at 0.
func (r *Result) Rows(name string, start, end int) (Array, error) {
	a, err := r.inner.Rows(named(name), start, end)
	return a, public(err)
}

// View is [Result.Array] in memory that the result owns. It copies nothing on the CPU, or after a run in
// chunks. The array is only to be read, and using it after the result or the device has been closed can
// crash the process.
func (r *Result) View(name string) (Array, error) {
	a, err := r.inner.View(named(name))
	return a, public(err)
}

// Close returns the outputs' memory to the device's pool. On a nil Result it does nothing.
func (r *Result) Close() error { return r.unwrap().Close() }
