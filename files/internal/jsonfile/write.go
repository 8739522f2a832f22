package jsonfile

import (
	"bufio"
	"io"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/jsonform"
)

// Write writes one line: an object from names to values or, for one nameless column, its value.
func Write(w io.Writer, columns []table.Column) error {
	out := bufio.NewWriter(w) // It keeps the first error for Flush.
	isBare := columns[0].Name == ""
	for i, key := range keys(columns) {
		if !isBare {
			_, _ = out.Write(key)
		}
		if err := writeValue(out, columns[i].Array); err != nil {
			return err
		}
	}
	if !isBare {
		_ = out.WriteByte('}')
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

// keys returns what stands before the value of each column in an object.
func keys(columns []table.Column) (keys [][]byte) {
	for _, c := range columns {
		keys = append(keys, append(jsonform.AppendString([]byte(","), c.Name), ':'))
	}
	keys[0][0] = '{'
	return keys
}

// maxRowBytes is the mean size of rows from which each is written in parts.
const maxRowBytes = 1 << 20

func writeValue(out *bufio.Writer, a host.Array) (err error) {
	if convert.Rank(a) == 0 {
		_, err := out.Write(jsonform.AppendRow(nil, a, 0, 0))
		return err
	}
	_ = out.WriteByte('[')
	if rows := convert.Rows(a); table.Size(a)/max(rows, 1) < maxRowBytes {
		err = table.WriteRows(out, []table.Column{{Array: a}}, func(dst []byte, row int) []byte {
			return jsonform.AppendRow(append(dst, comma(row)...), a, 1, row)
		})
	} else {
		for row := 0; row < rows && err == nil; row++ {
			_, _ = out.WriteString(comma(row))
			err = writeValue(out, convert.Row(a, row))
		}
	}
	_ = out.WriteByte(']')
	return err
}

// comma returns what stands before item i of an array.
func comma(i int) string { return ","[:min(i, 1)] }

// WriteLines writes each row as an object, on a line of its own.
func WriteLines(w io.Writer, columns []table.Column) error {
	columns, _, err := table.AsRows(columns)
	if err != nil {
		return err
	}
	keys := keys(columns)
	return table.WriteRows(w, columns, func(dst []byte, row int) []byte {
		for i, c := range columns {
			dst = jsonform.AppendRow(append(dst, keys[i]...), c.Array, 1, row)
		}
		return append(dst, "}\n"...)
	})
}
