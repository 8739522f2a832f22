// Package table is what the file formats have in common: an open file is a table of named columns.
package table

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// Table is an open file. One that holds a single value with no name has one column, named "".
type Table struct {
	Names []string
	// Read returns an array for each request. The arrays may share the file's memory.
	Read func([]Request) ([]host.Array, error)

	// Index names the columns that hold a pandas index, which "all columns" leaves out.
	Index []string
	// IgnoreCase says that a name matches whatever its letter case and outer spaces.
	IgnoreCase bool
	// HeaderDoubt, if not nil, is why the header may have been misread: it may be a row of data, say. It is an error to take
	// columns from such a table without naming them.
	HeaderDoubt error
	// Advice, if not nil, returns a likely reason why the table lacks the wanted columns, or "".
	Advice func(wanted []string) string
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

// ByColumn returns a table whose columns are read one at a time.
func ByColumn(names []string, read func(Request) (host.Array, error)) Table {
	return Table{Names: names, Read: func(requests []Request) ([]host.Array, error) {
		arrays := make([]host.Array, len(requests))
		for i, r := range requests {
			var err error
			if arrays[i], err = read(r); err != nil {
				return nil, InColumn(names[r.Column], err)
			}
		}
		return arrays, nil
	}}
}

// InColumn adds the name of a column to err, if it has one.
func InColumn(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("column %q: %w", name, err)
}

// WithAdvice adds a line of advice to err, unless that is empty.
func WithAdvice(err error, advice string) error {
	if advice == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, advice)
}

// SameName reports whether two names differ only in letter case and outer spaces.
func SameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// MatrixColumn returns the name of column i of a matrix that is stored as several columns.
func MatrixColumn(matrix string, i int) string { return matrix + "_" + strconv.Itoa(i) }

// Rows returns the number of rows in the columns, which must be the same in all.
func Rows(columns []Column) (int, error) {
	rows := convert.Rows(columns[0].Array)
	for _, c := range columns {
		if n := convert.Rows(c.Array); n != rows {
			return 0, fmt.Errorf("the columns of a table need one length, but %s has %d rows and %s has %d: "+
				"write them to separate files, or to .npz or .json", columns[0].Name, rows, c.Name, n)
		}
	}
	return rows, nil
}
