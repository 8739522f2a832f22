package files

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/files/internal/arrowfile"
	"github.com/weft/weft/files/internal/csvfile"
	"github.com/weft/weft/files/internal/jsonfile"
	"github.com/weft/weft/files/internal/npyfile"
	"github.com/weft/weft/files/internal/table"
)

type format struct {
	open  func(data []byte, options Options) (table.Table, error)
	write func(w io.Writer, columns []table.Column) error
	// bare says that the format can hold one value with no name.
	bare bool
}

var formats = map[string]format{
	".npy":     {binary(npyfile.Open), npyfile.Write, true},
	".npz":     {binary(npyfile.OpenArchive), npyfile.WriteArchive, false},
	".arrow":   {binary(arrowfile.OpenIPC), arrowfile.WriteFile, false},
	".feather": {binary(arrowfile.OpenIPC), arrowfile.WriteFile, false},
	".ipc":     {binary(arrowfile.OpenIPC), arrowfile.WriteFile, false},
	".arrows":  {binary(arrowfile.OpenIPC), arrowfile.WriteStream, false},
	".parquet": {binary(arrowfile.OpenParquet), arrowfile.WriteParquet, false},
	".csv":     separatedBy(','),
	".tsv":     separatedBy('\t'),
	".json":    {openJSON, jsonfile.Write, true},
}

// binary adapts a format that takes no options.
func binary(open func([]byte) (table.Table, error)) func([]byte, Options) (table.Table, error) {
	return func(data []byte, _ Options) (table.Table, error) { return open(data) }
}

func openJSON(data []byte, options Options) (table.Table, error) {
	return jsonfile.Open(data, options.Encoding)
}

func separatedBy(separator rune) format {
	open := func(data []byte, o Options) (table.Table, error) {
		usual := separator
		if usual == ',' && o.DecimalComma {
			usual = ';'
		}
		return csvfile.Open(data, csvfile.Options{
			Separator: cmp.Or(o.Separator, usual), Encoding: o.Encoding, DecimalComma: o.DecimalComma,
			SkipLines: o.SkipLines, NoHeader: o.NoHeader, Totals: string(o.Totals), EmptyRows: string(o.EmptyRows),
		})
	}
	write := func(w io.Writer, columns []table.Column) error { return csvfile.Write(w, separator, columns) }
	return format{open, write, false}
}

// CheckFormat returns an error if the extension of path names no format. It does not look at the file.
func CheckFormat(path string) error {
	_, err := formatOf(path)
	return err
}

func formatOf(path string) (format, error) {
	f, ok := formats[strings.ToLower(filepath.Ext(path))]
	if !ok {
		known := strings.Join(slices.Sorted(maps.Keys(formats)), " ")
		return f, fmt.Errorf("%s: unknown file format: the name must end in one of %s", path, known)
	}
	return f, nil
}
