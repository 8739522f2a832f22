// Package table is what the file formats have in common: an open file is a table of named columns.
package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// Table is an open file. One that holds a single value with no name has one column, named "".
type Table struct {
	Names []string
	// Batches cuts the rows into one batch or more, in order. Each range over it starts from the first row.
	Batches func([]Request) iter.Seq[Batch]
	// Whole says that there is always one batch, whose arrays may be scalars, or differ in length.
	Whole bool
	// Mapped says that there is one batch, whose arrays may lie in the file, and so cost no memory.
	Mapped bool

	// Locate, if not nil, looks harder for the wanted names, and returns the table that has most of them.
	Locate func(wanted []string) Table
	// RowGroups has the number of rows in each part of the file that can be read alone, if there are such parts.
	RowGroups []int64
	// OnlyRowGroups is Batches for those parts from start up to end.
	OnlyRowGroups func(start, end int) func([]Request) iter.Seq[Batch]

	// Index names the columns that hold a pandas index, which "all columns" leaves out.
	Index []string
	// IgnoreCase says that a name matches whatever its letter case and outer spaces.
	IgnoreCase bool
	// HeaderDoubt, if not nil, is why the header may have been misread: it may be a row of data, say. It is an error to take
	// columns from such a table without naming them.
	HeaderDoubt error
	// Advice, if not nil, returns a likely reason why the table lacks the wanted columns, or "".
	Advice func() string
}

// A Batch decodes some consecutive rows, and returns an array for each request. The arrays may share the file's memory.
// Batches may run at the same time. The row that a [*convert.Error] names counts from the batch's first.
type Batch func() ([]host.Array, error)

// Decoded returns a batch whose work is already done.
func Decoded(arrays []host.Array, err error) Batch {
	return func() ([]host.Array, error) { return arrays, err }
}

// NoRows returns the batch of a table that has no rows.
func NoRows(requests []Request) Batch {
	return func() (arrays []host.Array, err error) {
		arrays = make([]host.Array, len(requests))
		for i := 0; i < len(requests) && err == nil; i++ {
			arrays[i], err = convert.NewColumn(requests[i].As, nil).Array()
		}
		return arrays, err
	}
}

// Request asks for one column of a table, converted to a type.
type Request struct {
	Column int
	As     convert.Type
}

// Column is a named value to write.
type Column struct {
	Name  string
	Array host.Array
}

// ByColumn returns a table whose columns are read whole, one at a time.
func ByColumn(names []string, read func(Request) (host.Array, error)) Table {
	return Table{Names: names, Whole: true, Batches: func(requests []Request) iter.Seq[Batch] {
		return slices.Values([]Batch{func() ([]host.Array, error) {
			return EachColumn(names, requests, func(i int) (host.Array, error) { return read(requests[i]) })
		}})
	}}
}

// EachColumn returns what read gives for the position of each request, or else its first error, with the column's name.
func EachColumn(names []string, requests []Request, read func(i int) (host.Array, error)) ([]host.Array, error) {
	arrays := make([]host.Array, len(requests))
	for i, r := range requests {
		var err error
		if arrays[i], err = read(i); err != nil {
			return nil, InColumn(names[r.Column], err)
		}
	}
	return arrays, nil
}

// InColumn adds the name of a column to err, if there are both.
func InColumn(name string, err error) error {
	if name == "" || err == nil {
		return err
	}
	return remark{fmt.Sprintf("column %q: ", name), err, ""}
}

// A remark puts text around an error. It is worded late, since [FromRow] may yet change the error.
type remark struct {
	before string
	err    error
	after  string
}

func (r remark) Error() string { return r.before + r.err.Error() + r.after }
func (r remark) Unwrap() error { return r.err }

// FromRow makes the row that err names count from the start of the file, where it counted from a batch at row start.
func FromRow(start int, err error) error {
	if fault, ok := errors.AsType[*convert.Error](err); ok && len(fault.Index) > 0 {
		fault.Index[0] += start
	}
	return err
}

// WithAdvice adds a line of advice to err, unless that is empty.
func WithAdvice(err error, advice string) error {
	if advice == "" {
		return err
	}
	return remark{"", err, "\n" + advice}
}

// SameName reports whether two names differ only in letter case and outer spaces, or in the "# " that NumPy puts before a header.
func SameName(a, b string) bool {
	bare := func(name string) string { return strings.TrimSpace(strings.TrimPrefix(name, "# ")) }
	return strings.EqualFold(bare(a), bare(b))
}

// MatrixColumn returns the name of column i of a matrix that is stored as several columns.
func MatrixColumn(matrix string, i int) string { return matrix + "_" + strconv.Itoa(i) }
