// Package jsonfile reads and writes JSON and JSON Lines. The members of objects are a file's columns: those of one
// object, of an array of records, or of a record on each line.
package jsonfile

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
)

type file struct {
	table.Text
	paths [][]string // of the members that are its columns
	names []string
	// batches cuts the file into batches, in each of which decode is given a new decoder's work.
	batches func(decode func(work) ([]host.Array, error)) iter.Seq[table.Batch]
}

// work is the reading of some text by a decoder.
type work struct {
	text []byte
	run  func(*jsonform.Decoder) error
}

// Open opens a file of one JSON value, unless its start shows it to be JSON Lines.
func Open(text table.Text) (table.Table, error) {
	if first, more := firstLine(text); more && first[0] == '{' && isValue(first) {
		return openLines(text)
	}
	return openValue(text)
}

// OpenLines opens a file of JSON Lines, unless its start shows it to be one array of records.
func OpenLines(text table.Text) (table.Table, error) {
	if first, more := firstLine(text); bytes.HasPrefix(first, []byte("[")) && (!isValue(first) || !more && bytes.ContainsRune(first, '{')) {
		return openValue(text)
	}
	return openLines(text)
}

// firstLine returns the first line of text that is not empty, and whether another follows.
func firstLine(text table.Text) (line []byte, more bool) {
	r, err := text.Reader()
	for err == nil && !more {
		var next []byte
		if next, err = r.ReadBytes('\n'); len(line) == 0 {
			line = bytes.TrimSpace(next)
		} else {
			more = len(bytes.TrimSpace(next)) > 0
		}
	}
	return line, more
}

func isValue(text []byte) bool { return new(jsonform.Members).Scan(text, 1) == nil }

func openValue(text table.Text) (table.Table, error) {
	r, err := text.Reader()
	if err != nil {
		return table.Table{}, err
	}
	data, err := io.ReadAll(r)
	if err != nil {
		return table.Table{}, err
	}
	trimmed := bytes.TrimSpace(data)
	if len(trimmed) == 0 {
		return table.Table{}, errors.New("the file is empty")
	}
	var members jsonform.Members
	if bytes.IndexByte(data, '{') >= 0 {
		if err := members.Scan(data, 1); err != nil {
			return table.Table{}, err
		}
	}
	f := file{Text: text, batches: func(decode func(work) ([]host.Array, error)) iter.Seq[table.Batch] {
		whole := work{data, func(d *jsonform.Decoder) error { return d.Value(data, 0) }}
		return slices.Values([]table.Batch{func() ([]host.Array, error) { return decode(whole) }})
	}}
	t := f.table(members.Paths())
	t.Whole = len(t.Names) == 1 && t.Names[0] == "" || trimmed[0] != '['
	return t, nil
}

// openLines opens a file that has a value on each line. Its columns are the members of the first records,
// and those of later ones if they are asked for.
func openLines(text table.Text) (table.Table, error) {
	blocks := text.Blocks(table.Start, lastLineEnd)
	f := file{Text: text, batches: func(decode func(work) ([]host.Array, error)) iter.Seq[table.Batch] {
		return table.ByBlock(blocks, func(b table.Block) ([]host.Array, error) {
			return decode(work{b.Text, func(d *jsonform.Decoder) error { return d.Lines(b.Text, b.Line) }})
		})
	}}
	var members jsonform.Members
	isEmpty, isScanned := true, false
	scanFor := func(wanted []string) (table.Table, error) {
		for block, err := range blocks {
			if err == nil {
				err = members.Scan(block.Text, block.Line)
			}
			isEmpty = isEmpty && len(bytes.TrimSpace(block.Text)) == 0
			if t := f.table(members.Paths()); err != nil || hasAll(t, wanted) {
				return t, err
			}
		}
		isScanned = true
		return f.table(members.Paths()), nil
	}
	known, err := scanFor(nil)
	t := known
	t.Locate = func(wanted []string) table.Table {
		if isEmpty { // A table with no rows has every column.
			return f.table(pathsOf(wanted))
		}
		if !isScanned && !hasAll(known, wanted) {
			known, _ = scanFor(wanted) // Reading finds the error again.
		}
		return known
	}
	return t, err
}

func lastLineEnd(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

func hasAll(t table.Table, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(t.Names, name) })
}

func pathsOf(names []string) (paths [][]string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		paths = append(paths, []string{name})
	}
	return paths
}

// table returns the table whose columns are the members at the given paths.
func (f file) table(paths [][]string) table.Table {
	f.paths = paths
	for _, path := range paths {
		f.names = append(f.names, strings.Join(path, "."))
	}
	return table.Table{Names: f.names, Batches: f.read}
}

func (f file) read(requests []table.Request) iter.Seq[table.Batch] {
	notations := make([]convert.Notation, len(requests))
	for i, r := range requests {
		notations[i].Strict, notations[i].Cells = true, f.cells(r)
	}
	return f.batches(func(w work) ([]host.Array, error) {
		var d jsonform.Decoder
		columns := make([]*convert.Column, len(requests))
		for i, r := range requests {
			columns[i] = convert.NewColumn(r.As, &notations[i])
			d.Add(f.paths[r.Column], columns[i])
		}
		if err := w.run(&d); errors.Is(err, jsonform.ErrEncoding) {
			return nil, table.InColumn(strings.Join(d.Path, "."), table.WithAdvice(err, table.EncodingAdvice))
		} else if err != nil {
			return nil, table.InColumn(strings.Join(d.Path, "."), err)
		}
		if f.Encoding != nil {
			if err := f.Check(w.text); err != nil {
				return nil, err
			}
		}
		return table.EachColumn(f.names, requests, func(i int) (host.Array, error) { return columns[i].Array() })
	})
}

// cells yields the elements that r asks for, as text.
func (f file) cells(r table.Request) iter.Seq[[]byte] {
	r.As = convert.Type{Elem: elem.Str, Shape: r.As.Shape, Depth: r.As.Depth, Fill: &elem.Scalar{Type: elem.Str}}
	return func(yield func([]byte) bool) {
		for batch := range f.read([]table.Request{r}) {
			arrays, err := batch()
			if err != nil {
				return
			}
			for _, cell := range arrays[0].Strings() {
				if !yield([]byte(cell)) {
					return
				}
			}
		}
	}
}
