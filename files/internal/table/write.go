package table

import (
	"fmt"
	"io"
	"iter"
	"sort"
	"sync"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

// AsRows returns the columns with each scalar as one row, and their number of rows, which must be the same in all.
func AsRows(columns []Column) (_ []Column, rows int, err error) {
	even := make([]Column, len(columns))
	for i, c := range columns {
		even[i] = Column{c.Name, convert.AsRows(c.Array)}
		if rows = convert.Rows(even[0].Array); convert.Rows(even[i].Array) != rows {
			return nil, 0, fmt.Errorf("the columns of a table need one length, but %s has %d rows and %s has %d: "+
				"write them to separate files, or to .npz or .json", columns[0].Name, rows, c.Name, convert.Rows(even[i].Array))
		}
	}
	return even, rows, nil
}

// Spans cuts the rows of the columns into runs that hold at most maxBytes, or else one row. It yields the
// start and the end of each. With no rows there is one empty run.
func Spans(columns []Column, maxBytes int) iter.Seq2[int, int] {
	rows := convert.Rows(columns[0].Array)
	return func(yield func(int, int) bool) {
		for start, end := 0, -1; end < rows; start = end {
			fitting := sort.Search(rows-start, func(n int) bool { return bytesOf(columns, start, start+n+1) > maxBytes })
			if end = min(start+max(fitting, 1), rows); !yield(start, end) {
				return
			}
		}
	}
}

func bytesOf(columns []Column, start, end int) (bytes int) {
	for _, c := range columns {
		bytes += Size(convert.Window(c.Array, start, end))
	}
	return bytes
}

// Size returns the bytes of a, or its number of innermost rows if that is more: an empty row takes space in a file too.
func Size(a host.Array) int {
	return max(convert.Bytes(a), convert.Count(a, max(convert.Axes(a)-1, 1)))
}

// WriteRows writes the text that appendRow gives for each row of the columns, and makes it on all cores.
func WriteRows(w io.Writer, columns []Column, appendRow func(dst []byte, row int) []byte) error {
	const spanBytes = 256 << 10
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	jobs := func(yield func(func() (*[]byte, error)) bool) {
		for start, end := range Spans(columns, spanBytes) {
			format := func() (*[]byte, error) {
				buffer := buffers.Get().(*[]byte)
				text := (*buffer)[:0]
				for row := start; row < end; row++ {
					text = appendRow(text, row)
				}
				*buffer = text
				return buffer, nil
			}
			if !yield(format) {
				return
			}
		}
	}
	for text, err := range InOrder(jobs) {
		if err == nil {
			_, err = w.Write(*text)
		}
		if err != nil {
			return err
		}
		buffers.Put(text)
	}
	return nil
}

// Slice returns the rows from start up to end of a, and a itself if those are all.
func Slice(a host.Array, start, end int) host.Array {
	if end-start == convert.Rows(a) {
		return a
	}
	return convert.Slice(a, start, end)
}
