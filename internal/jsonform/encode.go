package jsonform

import (
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// AppendRow appends one row along an axis of a or, past the last axis, one element or string.
func AppendRow(dst []byte, a host.Array, axis, row int) []byte {
	if axis == convert.Axes(a) {
		return appendElement(dst, a.Values.At(row))
	}
	start, end := convert.Span(a, axis, row)
	if axis == convert.Rank(a) {
		return AppendString(dst, a.Values.Data[start:end])
	}
	dst = append(dst, '[')
	for i := start; i < end; i++ {
		if i > start {
			dst = append(dst, ',')
		}
		dst = AppendRow(dst, a, axis+1, i)
	}
	return append(dst, ']')
}

// AppendString appends text in quotes. Bytes that are not UTF-8 become U+FFFD.
func AppendString[T string | []byte](dst []byte, text T) []byte {
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

func appendElement(dst []byte, s elem.Scalar) []byte {
	if s.Type == elem.Time || s.Type.Is(elem.Float) && (math.IsNaN(s.Float()) || math.IsInf(s.Float(), 0)) {
		return append(convert.AppendText(append(dst, '"'), s), '"')
	}
	return convert.AppendText(dst, s)
}
