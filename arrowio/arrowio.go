// Package arrowio passes Apache Arrow arrays into and out of runs.
//
// Numbers, lists and strings share their memory, sliced ones too, so the Arrow array must not be
// released while a run uses it. What Weft lays out otherwise is copied: bools, dictionaries, string
// views, the offsets of a list that does not start at its first value, and values with nulls to fill
// or of another type.
package arrowio

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/arrowform"
	"github.com/weft/weft/internal/elem"
)

// Import returns arr with elements of type T, for [exec.BindArray] or [exec.Device.Upload].
//
// Fixed-size lists give an array with more dimensions, and other lists give a list. Strings read as
// string, or with T as uint8 as lists of their bytes. Dates and timestamps read as time.Time, or as integers in the unit of arr.
// A null, or a value that does not fit T, is an error that names its row.
func Import[T exec.Element](arr arrow.Array) (exec.Array, error) {
	return importAs(arr, graph.TypeOf[T](), nil)
}

// ImportOr is [Import] with fill in place of each null value, and an empty row for each null row.
func ImportOr[T exec.Element](arr arrow.Array, fill T) (exec.Array, error) {
	s := graph.ScalarOf(fill)
	return importAs(arr, s.Type, &s)
}

func importAs(arr arrow.Array, t elem.Type, fill *elem.Scalar) (exec.Array, error) {
	if arr == nil {
		return exec.Array{}, fmt.Errorf("%w: the Arrow array is nil", exec.ErrInvalid)
	}
	as := arrowform.TypeOf(arr.DataType(), t)
	as.Fill = fill
	return arrowform.Import(arr, 0, as)
}

// Bind gives the input x the data in arr, as [Import] reads it.
func Bind[T exec.Element](x graph.Value[T], arr arrow.Array) (exec.Binding, error) {
	a, err := Import[T](arr)
	if err != nil {
		return exec.Binding{}, fmt.Errorf("%s: %w", x.Name(), err)
	}
	return exec.BindArray(x.Name(), a), nil
}

// Export returns a as an Arrow array over the same memory. Dimensions after the first become
// fixed-size lists, a scalar becomes one row, bf16 widens to float32, and i128 becomes a decimal,
// which holds up to 38 digits.
func Export(a exec.Array) (arrow.Array, error) { return arrowform.Export(a) }

// Read returns the output out, which [graph.Output] returned, as [Export] gives it.
func Read[T exec.Element](r *exec.Result, out graph.Value[T]) (arrow.Array, error) {
	a, err := r.Array(out.Name())
	if err != nil {
		return nil, err
	}
	return Export(a)
}
