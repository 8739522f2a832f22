package convert

import (
	"bytes"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/width"
)

// Marks is a set of decimal marks.
type Marks uint8

// The decimal marks.
const (
	Point Marks = 1 << iota
	Comma
)

// The forms of a number, by its decimal mark. The other mark, a space or an apostrophe may group the thousands.
var (
	withPoint = regexp.MustCompile(`^[+-]?(\d+|[1-9]\d{0,2}([,'’\p{Zs}]\d{3})+)?(\.\d*)?([eE][+-]?\d+)?$`)
	withComma = regexp.MustCompile(`^[+-]?(\d+|[1-9]\d{0,2}([.'’\p{Zs}]\d{3})+)?(,\d+)?([eE][+-]?\d+)?$`)

	withoutGroups = map[Marks]*strings.Replacer{Point: strings.NewReplacer(",", ""), Comma: strings.NewReplacer(".", "", ",", ".")}

	// Accountants write -3 as (3) or as 3-.
	accountants = regexp.MustCompile(`^\(([\d.,][^()]*)\)$|^([\d.,][^-]*)-$`)
)

// usualForm returns text with ASCII's digits and minus sign, and with that sign in front.
func usualForm(text string) string {
	text = strings.ReplaceAll(width.Narrow.String(text), "−", "-")
	if strings.HasSuffix(text, ")") || strings.HasSuffix(text, "-") {
		return accountants.ReplaceAllString(text, "-$1$2")
	}
	return text
}

// marksOf returns the decimal marks with which text is a number: both for 12 and for 1,234, and only Comma for 1,5.
func marksOf(text string) (marks Marks) {
	if text = usualForm(text); !strings.ContainsAny(text, "0123456789") {
		return 0
	}
	if withPoint.MatchString(text) {
		marks |= Point
	}
	if withComma.MatchString(text) {
		marks |= Comma
	}
	return marks
}

// Notation finds out how one column spells its values, when a cell first leaves that open. It does so from the
// top of the column, so that parts which are read apart agree. It is safe for concurrent use.
type Notation struct {
	// Cells gives the column's cells from its first. If it is nil, the first cell that raises a question decides it.
	Cells iter.Seq[[]byte]
	// Decimal is the decimal mark, if that is known beforehand.
	Decimal Marks
	// DoubtPoints says that 1.234 needs another cell to tell that it is not 1234.
	DoubtPoints bool
	// Strict says that numbers are as programs write them: with a decimal point, and no separators of thousands.
	Strict bool

	decimal answer[Marks]
	order   answer[DateOrder]
	kind    atomic.Uint32
}

// An answer is found once.
type answer[T any] struct {
	once  sync.Once
	value T
}

// survey returns what the first of n's cells that tells anything tells, or zero. asking is the cell that needs to know.
func survey[T comparable](a *answer[T], n *Notation, asking []byte, tell func(cell []byte) (value T, done bool)) T {
	a.once.Do(func() {
		cells := n.Cells
		if cells == nil {
			cells = slices.Values([][]byte{asking})
		}
		for cell := range cells {
			if value, done := tell(bytes.TrimSpace(cell)); done {
				a.value = value
				return
			}
		}
	})
	return a.value
}

// kind tells the columns of times from those of plain numbers.
type kind uint8

const (
	ofNumbers kind = iota + 1
	ofTimes
)

// checkKind refuses a number among times, which is more likely a date such as 20240302, and a time among numbers.
func (n *Notation) checkKind(is kind) error {
	switch n.kind.CompareAndSwap(0, uint32(is)); {
	case kind(n.kind.Load()) == is:
		return nil
	case is == ofTimes:
		return errors.New("is a time, but other rows hold plain numbers")
	}
	return errors.New("is a plain number, but other rows hold times")
}

// dateOrder returns the order of day and month, or 0 if no cell tells.
func (n *Notation) dateOrder(cell []byte) DateOrder {
	return survey(&n.order, n, cell, func(cell []byte) (DateOrder, bool) {
		when, isTime := scanTime(cell)
		return when.order(), isTime && when.order() != 0
	})
}

// mark returns the column's decimal mark. It returns both if no cell tells.
func (n *Notation) mark(cell []byte) Marks {
	if n.Decimal != 0 {
		return n.Decimal
	}
	// A column of numbers like 1.234 is usual, and is not searched to its end. A later 1,5 is then an error.
	pointsLeft := 100
	mark := survey(&n.decimal, n, cell, func(cell []byte) (Marks, bool) {
		if !bytes.ContainsAny(cell, ".,") {
			return 0, false
		}
		marks := marksOf(string(cell))
		if marks == Point|Comma && !n.DoubtPoints && bytes.IndexByte(cell, '.') >= 0 {
			pointsLeft--
		}
		return marks, marks == Point || marks == Comma || pointsLeft == 0
	})
	if mark == 0 {
		return Point | Comma
	}
	return mark
}

// plain returns a cell as strconv reads numbers, and its decimal mark if that also holds for the cells that are like it.
func (n *Notation) plain(cell []byte) (text string, mark byte, err error) {
	switch text = string(cell); {
	case hasGoSyntax(text):
		return "", 0, ErrSyntax
	case n.Strict:
		return text, '.', nil
	}
	if strings.Contains(text, ".") && IsNumber(text) && n.mark(cell) == Point { // This spares the patterns.
		return text, '.', nil
	}
	if text = usualForm(text); !strings.ContainsAny(text, ".,'’ \u00a0\u202f\u2009") {
		return text, 0, nil
	}
	possible := marksOf(text)
	if possible == 0 {
		return text, 0, nil
	}
	column := Point
	if strings.ContainsAny(text, ".,") {
		column = n.mark(cell)
	}
	if column == Point|Comma {
		if possible == column && (n.DoubtPoints || strings.Contains(text, ",")) {
			return "", 0, errors.New("may have a decimal mark or a separator of thousands, and no other row tells: pass --decimal-comma or --decimal-point")
		}
		column = Point
	}
	if possible&column == 0 {
		return "", 0, errors.New("has another decimal mark than the column: correct it, or pass --decimal-comma or --decimal-point")
	}
	text = strings.Map(func(r rune) rune {
		if r == ' ' || r == '\'' || r > 0x7f {
			return -1
		}
		return r
	}, withoutGroups[column].Replace(text))
	switch {
	case !bytes.ContainsAny(cell, ".,") || n.DoubtPoints && n.mark(cell) == Point|Comma:
		return text, 0, nil
	case column == Comma:
		return text, ',', nil
	}
	return text, '.', nil
}
