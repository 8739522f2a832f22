package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/safefile"
)

// Column is a value to write, with its name. In a .npy or a .json file, a single value may have none.
type Column struct {
	Name  string
	Array host.Array
}

// Write writes the columns to the file at path, as [WriteAll] does.
func Write(ctx context.Context, path string, columns ...Column) error {
	return WriteAll(ctx, map[string][]Column{path: columns})
}

// WriteAll writes several files, by path. Each goes to a hidden file in its folder, and these are
// renamed once all are complete. So after a failure to write, or if ctx is cancelled, no file has
// changed. A file that is replaced keeps its permissions, and a symbolic link is followed.
func WriteAll(ctx context.Context, columnsByPath map[string][]Column) error {
	var all []safefile.File
	for _, path := range slices.Sorted(maps.Keys(columnsByPath)) {
		if err := CheckFormat(path); err != nil {
			return err
		}
		all = append(all, safefile.File{Path: path, Write: func(w io.Writer) error { return Encode(w, path, columnsByPath[path]...) }})
	}
	return safefile.WriteAll(ctx, all)
}

// Encode writes the columns to w, in the format of the given file name or extension, such as ".csv" or ".jsonl.gz".
//
// The columns of a table need one length, and a scalar is one row. bf16 is written as f32. In CSV, text
// that a spreadsheet would run as a formula gets a ' before it.
func Encode(w io.Writer, name string, columns ...Column) error {
	format, err := formatOf(name)
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return errors.New("there is no column to write")
	}
	checked, seen := make([]table.Column, len(columns)), map[string]bool{}
	for i, c := range columns {
		if c.Name == "" && (!format.bare || len(columns) > 1) {
			return fmt.Errorf("column %d needs a name", i)
		}
		if seen[c.Name] {
			return fmt.Errorf("two columns are named %q", c.Name)
		}
		if err := convert.Check(c.Array); err != nil {
			return table.InColumn(c.Name, err)
		}
		checked[i], seen[c.Name] = table.Column(c), true
	}
	compression, isCompressed := compressions[extension(name)]
	if !isCompressed {
		return format.write(w, checked)
	}
	packer, err := compression.writer(w)
	if err != nil {
		return err
	}
	return cmp.Or(format.write(packer, checked), packer.Close())
}
