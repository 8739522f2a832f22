package files

import (
	"iter"
	"slices"
	"strings"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// Read returns a column of the file at path, or its only one if column is "". The slice is a copy.
func Read[T graph.Element](path, column string) ([]T, error) {
	f, err := Open(path, Options{})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	arrays, err := f.Read(Vector[T](column))
	if err != nil {
		return nil, err
	}
	return slices.Clone(host.Elements[T](arrays[0])), nil
}

// Read returns an array for each request, in one pass. The arrays may lie in the mapped
// file: they must not be changed, nor used after Close.
func (f *File) Read(requests ...Request) (arrays []host.Array, err error) {
	var wholes []*convert.Builder
	for b, err := range f.decode(requests) {
		switch {
		case err != nil:
			return nil, err
		case arrays == nil: // The first file stays open, so its only batch need not be copied.
			arrays = b.arrays
			continue
		case wholes == nil:
			for _, first := range arrays {
				wholes = append(wholes, convert.BuilderLike(convert.AsRows(first), f.spool))
				wholes[len(wholes)-1].Append(convert.AsRows(first))
			}
		}
		for i, whole := range wholes {
			if whole.Append(convert.AsRows(b.arrays[i])); whole.Err() != nil {
				return nil, b.file.inFile(whole.Err())
			}
		}
		b.release()
	}
	for i, r := range requests {
		if wholes != nil {
			arrays[i], err = wholes[i].Array()
		}
		if err == nil && r.isScalar() {
			arrays[i], err = convert.To(arrays[i], convert.Type{Elem: arrays[i].Values.Type})
		}
		if err != nil {
			return nil, f.members[0].inFile(table.InColumn(strings.Join(r.Columns, ","), err))
		}
	}
	return arrays, nil
}

// Batches yields the rows in order, some at a time, with an array for each request. It decodes them on all
// cores, and takes memory for only a few batches. There is at least one, and each is valid only until the next.
func (f *File) Batches(requests ...Request) iter.Seq2[[]host.Array, error] {
	return func(yield func([]host.Array, error) bool) {
		for b, err := range f.decode(requests) {
			if !yield(b.arrays, err) {
				return
			}
			b.release()
		}
	}
}
