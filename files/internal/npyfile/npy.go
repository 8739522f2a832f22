// Package npyfile reads and writes NumPy's .npy files, and .npz archives of them.
package npyfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

const npyMagic = "\x93NUMPY"

var npyCodes = map[elem.Type]string{
	elem.Bool: "b1",
	elem.I8:   "i1", elem.I16: "i2", elem.I32: "i4", elem.I64: "i8",
	elem.U8: "u1", elem.U16: "u2", elem.U32: "u4", elem.U64: "u8",
	elem.F16: "f2", elem.F32: "f4", elem.F64: "f8",
}

// The fields of a header, which is a Python dictionary.
var (
	npyDescr   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]*)['"]|\[)`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

type npyHeader struct {
	elem      elem.Type
	shape     []int
	bigEndian bool
	fortran   bool
	time      timeUnit // zero for plain numbers
}

// Open opens a .npy file, as a table of one column with no name.
func Open(data []byte) (table.Table, error) {
	return table.ByColumn([]string{""}, func(r table.Request) (host.Array, error) { return readNPY(data, r.As) }), nil
}

func readNPY(data []byte, t convert.Type) (host.Array, error) {
	a, unit, err := decodeNPY(data)
	if err != nil {
		return a, err
	}
	return unit.convert(a, t)
}

// decodeNPY returns the array in data, and its unit if it holds times. A little-endian,
// row-major array is not copied.
func decodeNPY(data []byte) (a host.Array, unit timeUnit, err error) {
	text, body, err := splitNPY(data)
	if err != nil {
		return a, unit, err
	}
	h, err := parseNPYHeader(text)
	if err != nil {
		return a, unit, err
	}
	size, ok := h.size()
	if !ok || size > len(body) {
		return a, unit, fmt.Errorf("the header claims a shape of %v in %v, more than the %d bytes that the file holds: "+
			"it is truncated or damaged", h.shape, h.elem, len(body))
	}
	v := convert.Aligned(host.Vector{Type: h.elem, Data: body[:size]})
	if h.bigEndian {
		v = swapped(v)
	}
	if h.fortran && len(h.shape) > 1 {
		v = rowMajor(v, h.shape)
	}
	if h.elem == elem.Bool {
		v = zerosAndOnes(v)
	}
	return host.Array{Values: v, Shape: h.shape}, h.time, nil
}

func splitNPY(data []byte) (header string, body []byte, err error) {
	rest, ok := bytes.CutPrefix(data, []byte(npyMagic))
	if !ok {
		return "", nil, errors.New("not a .npy file: its header lacks NumPy's signature")
	}
	truncated := errors.New("the file is truncated: it ends inside its header")
	if len(rest) < 6 {
		return "", nil, truncated
	}
	var length int
	switch version := rest[0]; version {
	case 1:
		length, rest = int(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		length, rest = int(binary.LittleEndian.Uint32(rest[2:])), rest[6:]
	default:
		return "", nil, fmt.Errorf("the header has version %d; versions 1 to 3 can be read", version)
	}
	if length > len(rest) {
		return "", nil, truncated
	}
	return string(rest[:length]), rest[length:], nil
}

func parseNPYHeader(text string) (h npyHeader, err error) {
	damaged := fmt.Errorf("the header is damaged: %.100q", strings.TrimSpace(text))
	descr, order, shape := npyDescr.FindStringSubmatch(text), npyFortran.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return h, damaged
	}
	h.bigEndian, h.fortran = descr[1] == ">", order[1] == "True"
	code := descr[2]
	if strings.HasPrefix(code, "M8") || strings.HasPrefix(code, "m8") {
		if h.time, err = parseTimeUnit(code); err != nil {
			return h, err
		}
		code = "i8"
	}
	for t, same := range npyCodes {
		if same == code {
			h.elem = t
		}
	}
	if h.elem == 0 {
		return h, fmt.Errorf("cannot read the dtype in %.40q: only bools, integers, real floats and times", descr[0])
	}
	for field := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 0 {
			return h, damaged
		}
		h.shape = append(h.shape, n)
	}
	return h, nil
}

// size returns the bytes of the array, and whether its dimensions multiply without overflow.
func (h npyHeader) size() (int, bool) {
	size := h.elem.Size()
	for _, n := range h.shape {
		if n > math.MaxInt/size {
			return 0, false
		}
		size *= max(n, 1)
	}
	if slices.Contains(h.shape, 0) {
		return 0, true
	}
	return size, true
}

func swapped(v host.Vector) host.Vector {
	v = convert.Clone(v)
	for element := range slices.Chunk(v.Data, v.Type.Size()) {
		slices.Reverse(element)
	}
	return v
}

// rowMajor reorders the elements of a column-major array.
func rowMajor(v host.Vector, shape []int) host.Vector {
	out := convert.NewVector(v.Type, v.Len())
	size, next := v.Type.Size(), out.Data
	var walk func(from, stride int, shape []int)
	walk = func(from, stride int, shape []int) {
		for i := range shape[0] {
			if at := from + i*stride; len(shape) > 1 {
				walk(at, stride*shape[0], shape[1:])
			} else {
				next = next[copy(next, v.Data[at:at+size]):]
			}
		}
	}
	if v.Len() > 0 {
		walk(0, size, shape)
	}
	return out
}

// zerosAndOnes turns every byte that NumPy counts as true into 1.
func zerosAndOnes(v host.Vector) host.Vector {
	if bytes.Count(v.Data, []byte{0})+bytes.Count(v.Data, []byte{1}) == len(v.Data) {
		return v
	}
	v = convert.Clone(v)
	for i, b := range v.Data {
		v.Data[i] = min(b, 1)
	}
	return v
}

// Write writes a .npy file.
func Write(w io.Writer, columns []table.Column) error {
	if len(columns) > 1 {
		return errors.New("a .npy file holds one array: name an output, or write to .npz")
	}
	a := columns[0].Array
	if len(a.Offsets) > 0 {
		return errors.New("a .npy file cannot hold a list: write to .npz, .arrow, .parquet or .json")
	}
	return encodeNPY(w, a.Values, a.Shape)
}

func encodeNPY(w io.Writer, v host.Vector, shape []int) error {
	code, ok := npyCodes[convert.WithoutBF16(v.Slice(0, 0)).Type]
	if !ok {
		return fmt.Errorf("NumPy has no type for %v: write to .arrow, .parquet, .csv or .json", v.Type)
	}
	header := fmt.Appendf(nil, "{'descr': '<%s', 'fortran_order': False, 'shape': (", code)
	for _, n := range shape {
		header = fmt.Appendf(header, "%d, ", n)
	}
	header = append(header, "), }"...)

	// The format pads the header, up to its final newline, so that the data starts on a multiple of 64.
	const prefixSize, alignment = len(npyMagic) + 4, 64
	length := (prefixSize+len(header)+alignment)/alignment*alignment - prefixSize
	prefix := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(length))
	if _, err := fmt.Fprintf(w, "%s%-*s\n", prefix, length-1, header); err != nil {
		return err
	}
	const piece = 1 << 20 // elements; bf16 is widened a piece at a time
	for start := 0; start < v.Len(); start += piece {
		if _, err := w.Write(convert.WithoutBF16(v.Slice(start, min(start+piece, v.Len()))).Data); err != nil {
			return err
		}
	}
	return nil
}
