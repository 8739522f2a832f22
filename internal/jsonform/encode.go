package jsonform

import (
	"bufio"
	"math"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// WriteRow writes one row along an axis of a or, past the last axis, one element. An error stays in w.
func WriteRow(w *bufio.Writer, a host.Array, axis, row int) {
	if axis == convert.Axes(a) {
		_, _ = w.Write(appendElement(w.AvailableBuffer(), a.Values.At(row)))
		return
	}
	_ = w.WriteByte('[')
	start, end := convert.Span(a, axis, row)
	for i := start; i < end; i++ {
		if i > start {
			_ = w.WriteByte(',')
		}
		WriteRow(w, a, axis+1, i)
	}
	_ = w.WriteByte(']')
}

func appendElement(dst []byte, s elem.Scalar) []byte {
	if s.Type.Is(elem.Float) && (math.IsNaN(s.Float()) || math.IsInf(s.Float(), 0)) {
		return append(convert.AppendText(append(dst, '"'), s), '"')
	}
	return convert.AppendText(dst, s)
}
