// Package files reads a pipeline's inputs from files and writes its outputs to them. A file's
// extension says which format it has.
package files

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// Column is a named value.
type Column struct {
	Name  string
	Array host.Array
}

// A table is an open file. One that holds a single, nameless value has one column, named "".
type table struct {
	names []string
	// read returns an array for each request. The arrays may share the file's memory.
	read func([]request) ([]host.Array, error)
	// looseNames says that names match whatever their letter case.
	looseNames bool
	// advice, if not nil, returns a likely reason why the table lacks the wanted columns, or "".
	advice func(wanted []string) string
}

type request struct {
	column int
	as     convert.Type
}

// byColumn returns a table whose columns are read one at a time.
func byColumn(names []string, read func(request) (host.Array, error)) table {
	return table{names: names, read: func(requests []request) ([]host.Array, error) {
		arrays := make([]host.Array, len(requests))
		for i, r := range requests {
			var err error
			if arrays[i], err = read(r); err != nil {
				return nil, inColumn(names[r.column], err)
			}
		}
		return arrays, nil
	}}
}

func inColumn(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("column %q: %w", name, err)
}

type format struct {
	open  func(data []byte, options CSVOptions) (table, error)
	write func(w io.Writer, columns []Column) error
}

var byExtension = map[string]format{
	".npy":     {openNPY, writeNPY},
	".npz":     {openNPZ, writeNPZ},
	".arrow":   {openIPC, writeIPCFile},
	".feather": {openIPC, writeIPCFile},
	".ipc":     {openIPC, writeIPCFile},
	".arrows":  {openIPC, writeIPCStream},
	".parquet": {openParquet, writeParquet},
	".csv":     {dialect(',').open, dialect(',').write},
	".tsv":     {dialect('\t').open, dialect('\t').write},
	".json":    {openJSON, WriteJSON},
}

func formatOf(path string) (format, error) {
	f, ok := byExtension[strings.ToLower(filepath.Ext(path))]
	if !ok {
		known := strings.Join(slices.Sorted(maps.Keys(byExtension)), " ")
		return f, fmt.Errorf("%s: unknown file format: the name must end in one of %s", path, known)
	}
	return f, nil
}

// sameRows returns the number of rows that all the columns of a table must have.
func sameRows(columns []Column) (int, error) {
	rows := convert.Rows(columns[0].Array)
	for _, c := range columns {
		if n := convert.Rows(c.Array); n != rows {
			return 0, fmt.Errorf("the columns of a table need one length, but %s has %d rows and %s has %d: "+
				"write them to separate files, or to .npz or .json", columns[0].Name, rows, c.Name, n)
		}
	}
	return rows, nil
}
