package npyfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// NumPy pads all the strings of an array with zeros to one length: in bytes for the dtype S, and in UTF-32 for U.

// unpadded returns the text in an array whose last axis holds padded strings.
func unpadded(a host.Array) (convert.Stored, error) {
	last := len(a.Shape) - 1
	if last > 1 {
		return convert.Stored{}, errors.New("an array of strings can be read only if it has one dimension")
	}
	var data []byte
	offsets := []int64{0}
	for padded := range slices.Chunk(a.Values.Data, a.Shape[last]*a.Values.Type.Size()) {
		if a.Values.Type == elem.U8 {
			data = append(data, padded...)
		} else {
			for _, char := range elem.Slice[int32](padded) {
				if !utf8.ValidRune(char) {
					return convert.Stored{}, &convert.Error{Index: []int{len(offsets) - 1}, Err: errors.New("the string is not Unicode")}
				}
				data = utf8.AppendRune(data, char)
			}
		}
		start := int(offsets[len(offsets)-1])
		data = data[:start+len(bytes.TrimRight(data[start:], "\x00"))]
		offsets = append(offsets, int64(len(data)))
	}
	return convert.Stored{Array: host.Array{Values: host.VectorOf(data), Offsets: []host.Vector{host.VectorOf(offsets)}}, Text: true}, nil
}

// encodeText writes a string, or a vector of them.
func encodeText(w io.Writer, a host.Array) error {
	vector := convert.AsRows(a)
	rows, width := convert.Rows(vector), 1
	for row := range rows {
		start, end := convert.Span(vector, 1, row)
		if width = max(width, utf8.RuneCount(a.Values.Data[start:end])); end > start && a.Values.Data[end-1] == 0 {
			return convert.ErrorAt(vector, 0, row, errors.New("NumPy drops a zero byte at the end of a string: write to another format"))
		}
	}
	if size := 4 * width * rows; size > 1<<30+64*convert.Bytes(a) {
		return fmt.Errorf("NumPy pads every string to the longest, which would take %d bytes: write to another format", size)
	}
	if err := writeHeader(w, fmt.Sprint("U", width), []int{rows}[:convert.Rank(a)]); err != nil {
		return err
	}
	out, padded := bufio.NewWriter(w), make([]byte, 4*width)
	for row := range rows {
		clear(padded)
		chars := padded[:0]
		for _, char := range vector.Text(row) {
			chars = binary.LittleEndian.AppendUint32(chars, uint32(char))
		}
		_, _ = out.Write(padded) // Flush returns the first error.
	}
	return out.Flush()
}
