package convert

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/internal/elem"
)

// ErrSyntax is the cause of the error for text that spells no value.
var ErrSyntax = errors.New("is not a number")

var errNotATime = errors.New("is not a time, such as 2024-03-01 or 2024-03-01T09:30:00Z")

// Parse returns the value of type t that a setting spells: any text for Str, a number as Go writes it, true or false,
// or a time. For an integer type, a time gives seconds since 1970. It is in UTC unless it says otherwise.
func Parse(text string, t elem.Type) (elem.Scalar, error) { return ParseIn(text, t, 0) }

var prefixedInteger = regexp.MustCompile(`^[+-]?0[xXoObB][[:xdigit:]_]+$`)

// ParseIn is [Parse] with times counted in a unit, as [Type] has it.
func ParseIn(text string, t elem.Type, unit time.Duration) (s elem.Scalar, err error) {
	number := text
	if prefixedInteger.MatchString(text) {
		if n, ok := new(big.Int).SetString(text, 0); ok {
			number = n.String()
		}
	}
	switch when, isTime := scanTime([]byte(text)); {
	case t == elem.Str && !utf8.ValidString(text):
		err = errors.New("is not UTF-8")
	case t == elem.Str:
		s = elem.Scalar{Type: t, Text: text}
	case isTime:
		s, err = when.scalar(when.order(), t, unit)
	default:
		s, err = parsePlain(number, t, unit)
	}
	return s, quoting(text, err)
}

func quoting[T string | []byte](text T, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.60q %w", text, err)
}

// parsePlain reads a number or a bool. For the type Time, a number counts the unit.
func parsePlain(text string, t elem.Type, unit time.Duration) (elem.Scalar, error) {
	if t == elem.Time {
		count, err := parseNumber(text, elem.F64)
		if errors.Is(err, ErrSyntax) {
			return count, errNotATime
		}
		exact, _ := new(big.Rat).SetString(text)
		return countedTime(exact, unit)
	}
	s, err := parseNumber(text, t)
	if !errors.Is(err, ErrSyntax) {
		return s, err
	}
	words := []string{"false", "true", "no", "yes", "n", "y", "f", "t"}
	if t != elem.Bool {
		words = words[:2]
	}
	if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 {
		return elem.Int(t, int64(i%2)), nil
	}
	return s, err
}

func parseNumber(text string, t elem.Type) (elem.Scalar, error) {
	if text == "" || strings.IndexByte("0123456789+-.iInN", text[0]) < 0 { // An error from strconv is slow to make.
		return elem.Scalar{}, ErrSyntax
	}
	if t.Is(elem.Integer | elem.Boolean) {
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

// hasGoSyntax reports whether text is like 1_0 or 0x1p4, which in data are more likely codes than numbers.
func hasGoSyntax(text string) bool { return strings.ContainsAny(text, "_xX") }

// IsNumber reports whether text spells a number, as data may.
func IsNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && !hasGoSyntax(text)
}

// IsValue reports whether text spells a number with either decimal mark, true or false, or a time.
func IsValue(text string) bool {
	_, isTime := scanTime([]byte(text))
	return isTime || IsNumber(text) || marksOf(text) != 0 || strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// isNull reports whether text, in a column of type t, stands for a null.
func isNull(text []byte, t elem.Type) bool {
	switch string(text) {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "NaT", `\N`:
		return true
	case "NaN", "nan":
		return !t.Is(elem.Float)
	}
	return false
}
