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

// ErrSyntax is the cause of the error for text that spells no value.
var ErrSyntax = errors.New("is not a number")

// Parse returns the value of type t that text spells: a number as Go writes it, true or false or, for
// an integer type, an ISO 8601 time, which gives seconds since 1970 and is in UTC unless it says otherwise.
func Parse(text string, t elem.Type) (elem.Scalar, error) { return ParseIn(text, t, time.Second) }

// ParseIn is [Parse] with times counted in another unit. A unit of 0 means seconds.
func ParseIn(text string, t elem.Type, unit time.Duration) (elem.Scalar, error) {
	s, _, err := parse(text, t, unit)
	return s, quoting(text, err)
}

// Parser reads the values of one column. It is stricter than [Parse]: in data, 1_0 and 0x1p4 are more
// likely codes than numbers, and a number among times is more likely a date, such as 20240302.
type Parser struct {
	started, ofTimes bool
}

// Parse returns the element of t that text spells.
func (p *Parser) Parse(text string, t *Type) (elem.Scalar, error) {
	s, isTime, err := parse(text, t.Elem, t.Unit)
	switch {
	case hasGoSyntax(text):
		err = ErrSyntax
	case err != nil:
	case !p.started:
		p.started, p.ofTimes = true, isTime
	case isTime && !p.ofTimes:
		err = errors.New("is a time, but the values before it are plain numbers")
	case !isTime && p.ofTimes:
		err = errors.New("is a plain number, but the values before it are times")
	}
	return s, quoting(text, err)
}

func hasGoSyntax(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == '_' || c == 'x' || c == 'X' {
			return true
		}
	}
	return false
}

// IsNumber reports whether text spells a number, as data may.
func IsNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && !hasGoSyntax(text)
}

// IsValue reports whether text spells a number, a bool or a time, as data may.
func IsValue(text string) bool {
	_, err := new(Parser).Parse(text, &Type{Elem: elem.F64})
	return !errors.Is(err, ErrSyntax)
}

func quoting(text string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.60q %w", text, err)
}

func parse(text string, t elem.Type, unit time.Duration) (s elem.Scalar, isTime bool, err error) {
	if s, err = parseNumber(text, t); !errors.Is(err, ErrSyntax) {
		return s, false, err
	}
	switch {
	case strings.EqualFold(text, "true"):
		return elem.Int(t, 1), false, nil
	case strings.EqualFold(text, "false"):
		return elem.Int(t, 0), false, nil
	}
	s, err = parseTime(text, t, unit)
	return s, true, err
}

func parseNumber(text string, t elem.Type) (elem.Scalar, error) {
	if t.Is(elem.Integer) {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && elem.Int(t, n).Int() == n && (n >= 0 || t.Is(elem.Signed)) {
			return elem.Int(t, n), nil
		}
	}
	exact := func() *big.Rat {
		x, _ := new(big.Rat).SetString(text)
		return x
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return elem.Scalar{}, outOfRange(t)
	case err != nil:
		return elem.Scalar{}, ErrSyntax
	case t.Is(elem.Float):
		return fromFloat(breakTie(x, t, exact), t)
	}
	return fromRatio(exact(), t)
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
