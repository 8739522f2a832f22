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
	"github.com/weft/weft/internal/elem"
)

// A selection is the columns of a file that hold one requested value.
type selection struct {
	columns []int
	stacked bool     // each is one column of a matrix
	missing []string // the requested names that the file lacks
}

// A header finds the columns of one file by name.
type header struct{ table.Table }

// located returns the header that has most of the columns that the requests name.
func (m *member) located(requests ...Request) header {
	var wanted []string
	for _, r := range requests {
		wanted = append(wanted, r.Columns...)
	}
	if m.table.Locate == nil || len(wanted) == 0 {
		return header{m.table}
	}
	return header{m.table.Locate(wanted)}
}

// findEach reports all the missing columns together.
func (h header) findEach(requests []Request) (selections []selection, err error) {
	var missing []string
	for _, r := range requests {
		s, err := h.find(r)
		if err = cmp.Or(r.check(), err); err != nil {
			return nil, err
		}
		selections, missing = append(selections, s), append(missing, s.missing...)
	}
	if len(missing) > 0 {
		return nil, h.missing(slices.Compact(missing))
	}
	return selections, nil
}

func (h header) find(r Request) (s selection, err error) {
	if len(r.Columns) == 0 {
		return h.findAll(r)
	}
	s.stacked = len(r.Columns) > 1
	for _, name := range r.Columns {
		matches := h.matching(func(other string) bool { return other == name })
		if len(matches) == 0 && h.IgnoreCase {
			matches = h.matching(func(other string) bool { return table.SameName(other, name) })
		}
		switch {
		case len(matches) > 1:
			return s, fmt.Errorf("the name %q is ambiguous: %d columns have it", name, len(matches))
		case len(matches) == 0 && r.isMatrix() && len(r.Columns) == 1:
			matches, s.stacked = h.numbered(name), true
		}
		if s.columns = append(s.columns, matches...); len(matches) == 0 {
			s.missing = append(s.missing, name)
		}
	}
	return s, nil
}

var errUnnamed = errors.New("name the column to read")

// findAll selects the columns for a request that names none.
func (h header) findAll(r Request) (selection, error) {
	columns := h.matching(func(name string) bool { return !slices.Contains(h.Index, name) })
	if len(columns) == 0 || len(columns) > 1 && !r.isMatrix() {
		return selection{}, fmt.Errorf("%w; the columns are %s", errUnnamed, quoted(h.Names))
	}
	return selection{columns: columns, stacked: len(columns) > 1}, h.HeaderDoubt
}

func (h header) matching(matches func(name string) bool) (columns []int) {
	for column, name := range h.Names {
		if matches(name) {
			columns = append(columns, column)
		}
	}
	return columns
}

// numbered returns the columns matrix_0, matrix_1 and so on, in that order.
func (h header) numbered(matrix string) (columns []int) {
	positions := map[string]int{}
	for column, name := range slices.Backward(h.Names) {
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
func (h header) missing(names []string) error {
	if slices.Equal(h.Names, []string{""}) {
		return fmt.Errorf("no column is named %s: the file holds one array, with no name", quoted(names))
	}
	err := fmt.Errorf("no column is named %s; the columns are %s", quoted(names), quoted(h.Names))
	if h.Advice == nil {
		return err
	}
	return table.WithAdvice(err, h.Advice())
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
	bySize := map[int]func(host.Vector, []host.Array){
		1: interleave[uint8], 2: interleave[uint16], 4: interleave[uint32], 8: interleave[uint64], 16: interleave[elem.Int128],
	}
	bySize[values.Type.Size()](values, columns)
	return host.Array{Values: values, Shape: []int{rows, width}}, nil
}

func interleave[T elem.Native](matrix host.Vector, columns []host.Array) {
	const tileRows = 256 // so that the part of the matrix that is being filled stays in the cache
	out, rows := elem.Slice[T](matrix.Data), columns[0].Values.Len()
	for start := 0; start < rows; start += tileRows {
		for i, column := range columns {
			for row, element := range elem.Slice[T](column.Values.Data)[start:min(start+tileRows, rows)] {
				out[(start+row)*len(columns)+i] = element
			}
		}
	}
}
