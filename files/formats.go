package files

import (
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
	"github.com/weft/weft/internal/convert"
)

type format struct {
	open  func(*source, Options) (table.Table, error)
	write func(w io.Writer, columns []table.Column) error
	// bare says that the format can hold one value with no name.
	bare bool
}

var formats = map[string]format{
	".npy":     {inMemory(npyfile.Open), npyfile.Write, true},
	".npz":     {inMemory(npyfile.OpenArchive), npyfile.WriteArchive, false},
	".arrow":   {inMemory(arrowfile.OpenIPC), arrowfile.WriteFile, false},
	".feather": {inMemory(arrowfile.OpenIPC), arrowfile.WriteFile, false},
	".ipc":     {inMemory(arrowfile.OpenIPC), arrowfile.WriteFile, false},
	".arrows":  {inMemory(arrowfile.OpenIPC), arrowfile.WriteStream, false},
	".parquet": {openParquet, arrowfile.WriteParquet, false},
	".csv":     separatedBy(','),
	".tsv":     separatedBy('\t'),
	".json":    {asText(jsonfile.Open), jsonfile.Write, true},
	".jsonl":   {asText(jsonfile.OpenLines), jsonfile.WriteLines, false},
	".ndjson":  {asText(jsonfile.OpenLines), jsonfile.WriteLines, false},
}

func inMemory(open func([]byte) (table.Table, error)) func(*source, Options) (table.Table, error) {
	return func(s *source, _ Options) (table.Table, error) {
		data, err := s.bytes()
		if err != nil {
			return table.Table{}, err
		}
		return open(data)
	}
}

func asText(open func(table.Text) (table.Table, error)) func(*source, Options) (table.Table, error) {
	return func(s *source, o Options) (table.Table, error) {
		return open(table.Text{Open: s.stream, Encoding: o.Encoding})
	}
}

func openParquet(s *source, _ Options) (table.Table, error) {
	if err := s.unpack(); err != nil {
		return table.Table{}, err
	}
	return arrowfile.OpenParquet(s.data)
}

func separatedBy(separator byte) format {
	open := func(s *source, o Options) (table.Table, error) {
		options := csvfile.Options{
			Separator: o.Separator, Usual: rune(separator),
			SkipLines: o.SkipLines, NoHeader: o.NoHeader, Totals: string(o.Totals), EmptyRows: string(o.EmptyRows),
		}
		switch {
		case o.DecimalComma && separator == ',':
			options.Decimal, options.Usual = convert.Comma, ';'
		case o.DecimalComma:
			options.Decimal = convert.Comma
		case o.DecimalPoint:
			options.Decimal = convert.Point
		}
		return csvfile.Open(table.Text{Open: s.stream, Encoding: o.Encoding}, options)
	}
	write := func(w io.Writer, columns []table.Column) error { return csvfile.Write(w, separator, columns) }
	return format{open, write, false}
}

// CheckFormat returns an error if the extension of path names no format. It does not look at the file.
func CheckFormat(path string) error {
	_, err := formatOf(path)
	return err
}

// WithFormat returns a name that ends in the extension of a format: path itself if it does, and otherwise path
// with format added, which is such as "csv" or "jsonl.gz".
func WithFormat(path, format string) string {
	if format == "" || CheckFormat(path) == nil {
		return path
	}
	return path + "." + strings.TrimPrefix(format, ".")
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func formatOf(path string) (format, error) {
	name := path
	if _, isCompressed := compressions[extension(name)]; isCompressed {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	f, ok := formats[extension(name)]
	if !ok {
		known := strings.Join(slices.Sorted(maps.Keys(formats)), " ")
		return f, fmt.Errorf("%s: unknown file format: pass --format, or end the name in one of %s, with or without .gz or .zst", path, known)
	}
	return f, nil
}
