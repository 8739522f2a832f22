package convert

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/elem"
)

// ErrSyntax is the cause of Parse's error for text that spells no value.
var ErrSyntax = errors.New("is not a number")

// Parse returns the value of type t that text spells: a number, true or false, or, for an i64, an
// ISO 8601 time, which gives seconds since 1970 and is in UTC unless it says otherwise.
func Parse(text string, t elem.Type) (elem.Scalar, error) {
	s, err := parse(text, t)
	if err != nil {
		return s, fmt.Errorf("%.60q %w", text, err)
	}
	return s, nil
}

func parse(text string, t elem.Type) (elem.Scalar, error) {
	if t.Is(elem.Integer) {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && elem.Int(t, n).Int() == n && (n >= 0 || t.Is(elem.Signed)) {
			return elem.Int(t, n), nil
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return elem.Scalar{}, outOfRange(t)
	case err != nil:
		return parseWord(text, t)
	case t.Is(elem.Float):
		return fromFloat(x, t)
	}
	exact, _ := new(big.Rat).SetString(text)
	return fromRatio(exact, t)
}

var timeLayouts = []string{time.DateTime, time.DateTime + "Z07:00", time.DateOnly, "2006-01-02 15:04"}

func parseWord(text string, t elem.Type) (elem.Scalar, error) {
	switch {
	case strings.EqualFold(text, "true"):
		return elem.Int(t, 1), nil
	case strings.EqualFold(text, "false"):
		return elem.Int(t, 0), nil
	}
	for _, layout := range timeLayouts {
		when, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
		switch {
		case err != nil:
			continue
		case t != elem.I64:
			return elem.Scalar{}, fmt.Errorf("is a time, which reads as i64, not %v", t)
		case when.Nanosecond() != 0:
			return elem.Scalar{}, errors.New("has a fraction of a second, and times read as whole seconds")
		}
		return elem.ScalarOf(when.Unix()), nil
	}
	return elem.Scalar{}, ErrSyntax
}

// AppendText appends the shortest text that Parse reads back as s. A float always looks like one, a
// 16-bit float is spelt as an f32, and those that are not finite are NaN, Infinity and -Infinity.
func AppendText(dst []byte, s elem.Scalar) []byte {
	switch {
	case s.Type.Is(elem.Float):
		return appendFloat(dst, s.Float(), max(32, 8*s.Type.Size()))
	case s.Type.Is(elem.Signed):
		return strconv.AppendInt(dst, s.Int(), 10)
	case s.Type.Is(elem.Unsigned):
		return strconv.AppendUint(dst, uint64(s.Int()), 10)
	}
	return append(dst, s.String()...)
}

func appendFloat(dst []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size >= 1e16 || size != 0 && size < 1e-5:
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, x, 'f', -1, bits)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}
