package npyfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// Write writes a .npy file.
func Write(w io.Writer, columns []table.Column) error {
	if len(columns) > 1 {
		return errors.New("a .npy file holds one array: name an output, or write to .npz")
	}
	a := columns[0].Array
	if listDepth(a) > 0 {
		return errors.New("a .npy file cannot hold a list: write to .npz, .arrow, .parquet or .json")
	}
	return encodeNPY(w, a)
}

// listDepth returns how many of a's levels of offsets are those of lists, and not of strings.
func listDepth(a host.Array) int {
	if a.Values.Type == elem.Str {
		return max(len(a.Offsets)-1, 0)
	}
	return len(a.Offsets)
}

func encodeNPY(w io.Writer, a host.Array) error {
	v := a.Values
	if v.Type == elem.Str {
		return encodeText(w, a)
	}
	code, ok := npyCodes[convert.WithoutBF16(v.Slice(0, 0)).Type]
	if !ok {
		return fmt.Errorf("NumPy has no type for %v: write to .arrow, .parquet, .csv or .json", v.Type)
	}
	err := writeHeader(w, code, a.Shape)
	const piece = 1 << 20 // elements; bf16 is widened a piece at a time
	for start := 0; start < v.Len() && err == nil; start += piece {
		_, err = w.Write(convert.WithoutBF16(v.Slice(start, min(start+piece, v.Len()))).Data)
	}
	return err
}

func writeHeader(w io.Writer, code string, shape []int) error {
	header := fmt.Appendf(nil, "{'descr': '<%s', 'fortran_order': False, 'shape': (", code)
	for _, n := range shape {
		header = fmt.Appendf(header, "%d, ", n)
	}
	header = append(header, "), }"...)

	// The format pads the header, up to its final newline, so that the data starts on a multiple of 64.
	const prefixSize, alignment = len(npyMagic) + 4, 64
	length := (prefixSize+len(header)+alignment)/alignment*alignment - prefixSize
	prefix := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(length))
	_, err := fmt.Fprintf(w, "%s%-*s\n", prefix, length-1, header)
	return err
}
