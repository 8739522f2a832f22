package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/internal/spool"
)

// File is an open file, or several that are read as one table. It is not safe for concurrent use.
type File struct {
	members []member // none after Close
	borrows bool     // other Files close the members
	options Options
	spool   *spool.Folder
}

// A member is one of the files of a [File]. The first is open until Close, and most others only while they are read.
type member struct {
	path     string
	source   *source // nil if it is not open
	table    table.Table
	firstRow int // of the file, if only some of its row groups are read
}

// Open opens the file at path, or [Stdin], or the files that [Expand] finds in a folder or for a pattern.
// Each of those is read by itself, so they may differ in format and in the order of their columns.
//
// A file may be mapped into memory, and must not be truncated until Close.
func Open(path string, options Options) (*File, error) {
	paths, err := Expand(path)
	if err != nil {
		return nil, err
	}
	f := &File{options: options, spool: options.newSpool()}
	for _, path := range paths {
		f.members = append(f.members, member{path: path})
	}
	if err := f.members[0].open(options); err != nil {
		return nil, err
	}
	return f, nil
}

// OpenReader is [Open] for one file that r holds, which has the given name and size.
func OpenReader(name string, r io.ReaderAt, size int64, options Options) (*File, error) {
	m := member{path: name, source: newSource(io.NewSectionReader(r, 0, size), options)}
	if err := m.open(options); err != nil {
		return nil, err
	}
	return &File{members: []member{m}, options: options, spool: options.newSpool()}, nil
}

// open opens m's table, and its source if it has none.
func (m *member) open(options Options) error {
	format, err := formatOf(WithFormat(m.path, options.Format))
	if err != nil {
		return err
	}
	if m.source == nil {
		if m.source, err = openSource(m.path, options); err != nil {
			return err
		}
	}
	if m.table, err = table.Guarded(func() (table.Table, error) { return format.open(m.source, options) }); err != nil {
		return errors.Join(m.inFile(err), m.close())
	}
	return nil
}

func (m *member) close() (err error) {
	if m.source != nil {
		err = m.source.close()
	}
	*m = member{path: m.path}
	return err
}

func (m *member) inFile(err error) error {
	if m.path == Stdin {
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", m.path, err)
}

// Close releases the file. The arrays that were read from it must not be used afterwards.
func (f *File) Close() error {
	err := f.spool.Close()
	for i := 0; i < len(f.members) && !f.borrows; i++ {
		err = errors.Join(err, f.members[i].close())
	}
	f.members = nil
	return err
}

// Concat returns the table that has the rows of first, and then those of the rest. It is valid until one of
// them is closed, and closing it does not close them.
func Concat(first *File, rest ...*File) *File {
	all := &File{options: first.options, spool: first.options.newSpool(), borrows: true}
	for _, f := range append([]*File{first}, rest...) {
		all.members = append(all.members, f.members...)
	}
	return all
}

// Columns returns the names of the columns or arrays in the first file. A single value with no name is named "".
func (f *File) Columns() []string {
	if len(f.members) == 0 {
		return nil
	}
	return slices.Clone(f.members[0].table.Names)
}

// Has reports whether the first file has the columns that r asks for. It does not read them.
func (f *File) Has(r Request) bool {
	if len(f.members) == 0 {
		return false
	}
	s, err := f.members[0].located(r).find(r)
	return len(s.missing) == 0 && !errors.Is(err, errUnnamed)
}

// Size returns the bytes that the files take as they are stored.
func (f *File) Size() (bytes int64) {
	for _, m := range f.members {
		if m.source != nil {
			bytes += m.source.data.Size()
		} else if info, err := os.Stat(m.path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// EncodedBytes returns about how much [File.Read] would have to decode and hold. That is the size of the files, or more
// if they are compressed. It is 0 for one file whose arrays are mapped, and for files that cannot be read in batches.
func (f *File) EncodedBytes() int64 {
	const usualRatio = 8 // of compression
	if len(f.members) == 0 || f.members[0].table.Whole || len(f.members) == 1 && f.members[0].table.Mapped {
		return 0
	}
	bytes, first := f.Size(), f.members[0]
	if first.source.compression != nil {
		return usualRatio * bytes
	}
	var rows int64
	for _, n := range first.table.RowGroups {
		rows += n
	}
	return max(bytes, usualRatio*rows*int64(len(f.members)))
}

// RowGroups returns the number of rows in each row group, if f is one Parquet file. Otherwise it returns nil.
func (f *File) RowGroups() []int64 {
	if len(f.members) != 1 {
		return nil
	}
	return slices.Clone(f.members[0].table.RowGroups)
}

// OnlyRowGroups makes later reads take only the row groups from start up to end. Errors still count rows from the file's first.
func (f *File) OnlyRowGroups(start, end int) error {
	groups := f.RowGroups()
	if groups == nil || start < 0 || start > end || end > len(groups) {
		return fmt.Errorf("the row groups from %d up to %d are not among the file's %d", start, end, len(groups))
	}
	m := &f.members[0]
	m.table.Batches, m.firstRow = m.table.OnlyRowGroups(start, end), 0
	for _, rows := range groups[:start] {
		m.firstRow += int(rows)
	}
	return nil
}
