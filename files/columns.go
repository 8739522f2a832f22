package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// A selection is the columns of a file that hold one requested value.
type selection struct {
	columns []int
	stacked bool     // each is one column of a matrix
	missing []string // the requested names that the file lacks
}

func (f *File) find(r Request) (s selection, err error) {
	if len(r.Columns) == 0 {
		return f.findAll(r)
	}
	s.stacked = len(r.Columns) > 1
	for _, name := range r.Columns {
		matches := f.matching(func(other string) bool { return other == name })
		if len(matches) == 0 && f.table.IgnoreCase {
			matches = f.matching(func(other string) bool { return table.SameName(other, name) })
		}
		switch {
		case len(matches) > 1:
			return s, fmt.Errorf("the name %q is ambiguous: %d columns have it", name, len(matches))
		case len(matches) == 0 && r.isMatrix() && len(r.Columns) == 1:
			matches, s.stacked = f.numbered(name), true
		}
		if s.columns = append(s.columns, matches...); len(matches) == 0 {
			s.missing = append(s.missing, name)
		}
	}
	return s, nil
}

var errUnnamed = errors.New("name the column to read")

// findAll selects the columns for a request that names none.
func (f *File) findAll(r Request) (selection, error) {
	columns := f.matching(func(name string) bool { return !slices.Contains(f.table.Index, name) })
	if len(columns) == 0 || len(columns) > 1 && !r.isMatrix() {
		return selection{}, fmt.Errorf("%w; the columns are %s", errUnnamed, quoted(f.table.Names))
	}
	return selection{columns: columns, stacked: len(columns) > 1}, f.table.HeaderDoubt
}

func (f *File) matching(matches func(name string) bool) (columns []int) {
	for column, name := range f.table.Names {
		if matches(name) {
			columns = append(columns, column)
		}
	}
	return columns
}

// numbered returns the columns matrix_0, matrix_1 and so on, in that order.
func (f *File) numbered(matrix string) (columns []int) {
	positions := map[string]int{}
	for column, name := range slices.Backward(f.table.Names) {
		positions[name] = column
	}
	for {
		column, ok := positions[table.MatrixColumn(matrix, len(columns))]
		if !ok {
			return columns
		}
		columns = append(columns, column)
	}
}

// missing returns the error for names that the file lacks.
func (f *File) missing(names []string) error {
	if slices.Equal(f.table.Names, []string{""}) {
		return fmt.Errorf("no column is named %s: the file holds one array, with no name", quoted(names))
	}
	err := fmt.Errorf("no column is named %s; the columns are %s", quoted(names), quoted(f.table.Names))
	if f.table.Advice == nil {
		return err
	}
	return table.WithAdvice(err, f.table.Advice(names))
}

func quoted(names []string) string {
	const maxShown = 100
	var list []string
	for _, name := range names[:min(len(names), maxShown)] {
		list = append(list, fmt.Sprintf("%.80q", name))
	}
	if len(names) > maxShown {
		list = append(list, fmt.Sprintf("and %d more", len(names)-maxShown))
	}
	return cmp.Or(strings.Join(list, ", "), "none")
}

// stack returns the matrix that has the given columns.
func stack(columns []host.Array) (host.Array, error) {
	rows, width := columns[0].Values.Len(), len(columns)
	if slices.ContainsFunc(columns, func(c host.Array) bool { return c.Values.Len() != rows }) {
		return host.Array{}, errors.New("the columns differ in length, so they do not form a matrix")
	}
	values := convert.NewVector(columns[0].Values.Type, rows*width)
	for row := range rows {
		for i, column := range columns {
			convert.Set(values, row*width+i, column.Values.At(row))
		}
	}
	return host.Array{Values: values, Shape: []int{rows, width}}, nil
}
