package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/text/encoding"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/spool"
)

// Options say how to read a file. The zero Options suit binary formats, and plain CSV and JSON in UTF-8.
type Options struct {
	// Encoding is that of a CSV or JSON file with no byte-order mark. Nil means UTF-8.
	Encoding encoding.Encoding

	// Separator stands between the cells of a CSV. Zero means a tab in .tsv, a semicolon with DecimalComma, and else a comma.
	Separator rune
	// DecimalComma reads 1,5 as 1.5.
	DecimalComma bool
	// SkipLines is the number of lines above the header.
	SkipLines uint
	// NoHeader says that the first row is data. The columns are then named 0, 1, 2 and so on.
	NoHeader bool
	// Totals decides on rows whose first cell is "Total", "Subtotal" or "Grand total".
	Totals Choice
	// EmptyRows decides on rows of empty cells, and on empty lines in a file of one column. With no choice
	// they are skipped, unless they may be nulls: if a request has a fill, or a row follows such a line.
	EmptyRows Choice

	// SpillAbove, if not 0, is the size in bytes from which a column that is converted row by row, as from
	// CSV or Parquet, goes to a temporary file in TempDir, or else in the system's folder for those.
	SpillAbove int
	TempDir    string
}

// Choice says what to do with rows of a CSV that may or may not be data. With none, such a row is an error.
type Choice string

// The choices.
const (
	Skip Choice = "skip"
	Keep Choice = "keep"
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

// File is an open file. It is not safe for concurrent use.
type File struct {
	path    string
	table   table.Table
	mapping mmap.MMap     // nil if the file was read into memory
	spool   *spool.Folder // nil if nothing spills
}

// Open opens the file at path, and maps it into memory if it can. It must not be truncated until Close.
func Open(path string, options Options) (*File, error) {
	format, err := formatOf(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path}
	if options.SpillAbove > 0 {
		f.spool = &spool.Folder{Path: options.TempDir, Hold: options.SpillAbove}
	}
	data, err := f.contents()
	if err != nil {
		return nil, err
	}
	if f.table, err = guarded(path, func() (table.Table, error) { return format.open(data, options) }); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// contents maps the file into memory, or reads one that cannot be mapped, such as a pipe.
func (f *File) contents() ([]byte, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return io.ReadAll(file)
	}
	f.mapping = mapping
	return slices.Clip(mapping), nil
}

// guarded adds path to the error of read. It turns a panic into an error too, since Arrow's readers
// panic on many damaged files.
func guarded[T any](path string, read func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is truncated, damaged or of another format (%v)", cause)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	return read()
}

// Close releases the file. The arrays that were read from it must not be used afterwards.
func (f *File) Close() (err error) {
	if f.mapping != nil {
		err = f.mapping.Unmap()
	}
	if f.spool != nil {
		err = errors.Join(err, f.spool.Close())
	}
	*f = File{path: f.path}
	return err
}

// Columns returns the names of the file's columns or arrays. A single value with no name is named "".
func (f *File) Columns() []string { return slices.Clone(f.table.Names) }

// Has reports whether the file has the columns that r asks for. It does not read them.
func (f *File) Has(r Request) bool {
	s, err := f.find(r)
	return len(s.missing) == 0 && !errors.Is(err, errUnnamed)
}

// Read returns an array for each request, in one pass over a CSV. The arrays may lie in the mapped
// file: they must not be changed, nor used after Close.
func (f *File) Read(requests ...Request) ([]host.Array, error) {
	return guarded(f.path, func() ([]host.Array, error) {
		if f.table.Read == nil {
			return nil, fs.ErrClosed
		}
		selections, err := f.findEach(requests)
		if err != nil {
			return nil, err
		}
		return f.read(requests, selections)
	})
}

// findEach reports all the missing columns together.
func (f *File) findEach(requests []Request) (selections []selection, err error) {
	var missing []string
	for _, r := range requests {
		s, err := f.find(r)
		if err = cmp.Or(r.check(), err); err != nil {
			return nil, err
		}
		selections, missing = append(selections, s), append(missing, s.missing...)
	}
	if len(missing) > 0 {
		return nil, f.missing(missing)
	}
	return selections, nil
}

func (f *File) read(requests []Request, selections []selection) ([]host.Array, error) {
	var wanted []table.Request
	for i, r := range requests {
		as := convert.Type{Elem: r.Elem, Shape: r.Shape, Depth: r.Depth, Fill: r.Fill, Unit: r.Unit, Spool: f.spool}
		if selections[i].stacked {
			as.Shape = as.Shape[:1]
		}
		for _, column := range selections[i].columns {
			wanted = append(wanted, table.Request{Column: column, As: as})
		}
	}
	columns, err := f.table.Read(wanted)
	if err != nil {
		return nil, err
	}
	arrays := make([]host.Array, len(requests))
	for i, s := range selections {
		if arrays[i] = columns[0]; s.stacked {
			if arrays[i], err = stack(columns[:len(s.columns)]); err != nil {
				return nil, err
			}
		}
		columns = columns[len(s.columns):]
	}
	return arrays, nil
}
