package convert

import (
	"math"
	"strconv"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// AppendText appends the shortest text that Parse reads back as s. A float always looks like one, a
// 16-bit float is spelt as an f32, and those that are not finite are NaN, Infinity and -Infinity.
func AppendText(dst []byte, s elem.Scalar) []byte {
	switch {
	case s.Type.Is(elem.Float):
		return appendFloat(dst, s.Float(), max(32, 8*s.Type.Size()))
	case s.Type.Is(elem.Signed):
		return appendInteger(dst, s.Int())
	case s.Type.Is(elem.Unsigned):
		return strconv.AppendUint(dst, uint64(s.Int()), 10)
	case s.Type == elem.Bool:
		return strconv.AppendBool(dst, s.Int() != 0)
	case s.Type == elem.Time:
		return appendTime(dst, s.Int())
	}
	return append(dst, s.String()...)
}

// Formatter returns a function that appends element i of v as [AppendText] does, and for the usual types is faster.
func Formatter(v host.Vector) func(dst []byte, i int) []byte {
	switch v.Type {
	case elem.I32:
		return integerFormatter(elem.Slice[int32](v.Data))
	case elem.I64:
		return integerFormatter(elem.Slice[int64](v.Data))
	case elem.Bool:
		return func(dst []byte, i int) []byte { return strconv.AppendBool(dst, v.Data[i] != 0) }
	case elem.Time:
		times := elem.Slice[int64](v.Data)
		return func(dst []byte, i int) []byte { return appendTime(dst, times[i]) }
	case elem.F32:
		return floatFormatter(elem.Slice[float32](v.Data), 32)
	case elem.F64:
		return floatFormatter(elem.Slice[float64](v.Data), 64)
	}
	return func(dst []byte, i int) []byte { return AppendText(dst, v.At(i)) }
}

func integerFormatter[T int32 | int64](values []T) func([]byte, int) []byte {
	return func(dst []byte, i int) []byte { return appendInteger(dst, int64(values[i])) }
}

func floatFormatter[T float32 | float64](values []T, bits int) func([]byte, int) []byte {
	return func(dst []byte, i int) []byte { return appendFloat(dst, float64(values[i]), bits) }
}

func appendFloat(dst []byte, x float64, bits int) []byte {
	size := math.Abs(x)
	if size >= 1e-5 {
		if d, ok := shortest(x, bits); ok {
			return d.append(dst, int64(size))
		}
	}
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e16 || size != 0 && size < 1e-5:
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	case x == math.Trunc(x):
		return append(strconv.AppendFloat(dst, x, 'f', -1, bits), ".0"...)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, bits)
}
