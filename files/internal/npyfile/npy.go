// Package npyfile reads and writes NumPy's .npy files, and .npz archives of them.
package npyfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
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
	elem.F16: "f2", elem.F32: "f4", elem.F64: "f8", elem.Time: "M8[us]",
}

// The fields of a header, which is a Python dictionary.
var (
	npyDescr   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]*)['"]|\[)`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	textCode   = regexp.MustCompile(`^([SU])([1-9]\d*)$`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

type npyHeader struct {
	elem      elem.Type
	shape     []int
	bigEndian bool
	fortran   bool
	isText    bool     // the last axis of shape is the characters of a string
	time      timeUnit // zero for plain numbers
}

// Open opens a .npy file, as a table of one column with no name.
func Open(data []byte) (table.Table, error) {
	return table.ByColumn([]string{""}, func(r table.Request) (host.Array, error) { return readNPY(data, r.As) }), nil
}

func readNPY(data []byte, t convert.Type) (host.Array, error) {
	s, err := decodeNPY(data)
	if err != nil {
		return host.Array{}, err
	}
	return s.To(t)
}

// decodeNPY returns the array in data. A little-endian, row-major array of numbers is not copied.
func decodeNPY(data []byte) (s convert.Stored, err error) {
	text, body, err := splitNPY(data)
	if err != nil {
		return s, err
	}
	h, err := parseNPYHeader(text)
	if err != nil {
		return s, err
	}
	size, ok := h.size()
	if !ok || size > len(body) {
		return s, fmt.Errorf("the header claims a shape of %v in %v, more than the %d bytes that the file holds: "+
			"it is truncated or damaged", h.shape, h.elem, len(body))
	}
	v := convert.Aligned(host.Vector{Type: h.elem, Data: body[:size]})
	if h.bigEndian {
		v = swapped(v)
	}
	if h.fortran && len(h.shape) > 1 && !h.isText {
		v = rowMajor(v, h.shape)
	}
	if h.elem == elem.Bool {
		v = zerosAndOnes(v)
	}
	if h.isText {
		return unpadded(host.Array{Values: v, Shape: h.shape})
	}
	return h.time.stored(host.Array{Values: v, Shape: h.shape})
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
	sizes := shape[1]
	if text := textCode.FindStringSubmatch(code); text != nil {
		h.elem, h.isText, sizes = map[string]elem.Type{"S": elem.U8, "U": elem.I32}[text[1]], true, sizes+","+text[2]
	}
	if code == "O" {
		return h, errors.New("the array holds Python objects, which cannot be read: convert it with astype, as to str or float")
	}
	if h.elem == 0 {
		return h, fmt.Errorf("cannot read the dtype in %.40q: only bools, integers, real floats, strings and times", descr[0])
	}
	for field := range strings.FieldsFuncSeq(sizes, func(r rune) bool { return r == ',' || r == ' ' }) {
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
