package convert

import (
	"bytes"
	"cmp"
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

	spaces        = regexp.MustCompile(`['’\p{Zs}]`)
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
	// Cells gives the column's cells from its first, and FirstCells as many of them as are cheap to get. Either may be nil.
	Cells, FirstCells iter.Seq[[]byte]
	// Decimal is the decimal mark, if that is known beforehand.
	Decimal Marks
	// DoubtPoints says that 1.234 needs another cell to tell that it is not 1234. Otherwise only the first cells can tell that it is.
	DoubtPoints bool
	// Strict says that numbers are as programs write them: with a decimal point, and no separators of thousands.
	Strict bool

	toldMark, earlyMark answer[Marks]
	order               answer[DateOrder]
	mark, kind          agreement
}

// An answer is what the first cell that tells anything tells, or zero.
type answer[T comparable] struct {
	once  sync.Once
	value T
}

func (a *answer[T]) from(cells iter.Seq[[]byte], tell func(cell []byte) T) T {
	a.once.Do(func() {
		if cells == nil {
			return
		}
		for cell := range cells {
			if a.value = tell(bytes.TrimSpace(cell)); a.value != *new(T) {
				return
			}
		}
	})
	return a.value
}

// An agreement is a choice that all the cells of a column must make alike.
type agreement struct{ atomic.Uint32 }

// on reports whether choice is the first to be made, or the same as that.
func (a *agreement) on(choice uint8) bool {
	return a.CompareAndSwap(0, uint32(choice)) || a.Load() == uint32(choice)
}

// kind tells the columns of times from those of plain numbers.
type kind uint8

const (
	ofNumbers kind = iota + 1
	ofTimes
)

// checkKind refuses a number among times, which is more likely a date such as 20240302, and a time among numbers.
func (n *Notation) checkKind(is kind) error {
	switch {
	case n.kind.on(uint8(is)):
		return nil
	case is == ofTimes:
		return errors.New("is a time, but other rows hold plain numbers")
	}
	return errors.New("is a plain number, but other rows hold times")
}

// dateOrder returns the order of day and month, or 0 if no cell tells. cell is the one that needs to know.
func (n *Notation) dateOrder(cell []byte) DateOrder {
	cells := n.Cells
	if cells == nil {
		cells = slices.Values([][]byte{cell})
	}
	return n.order.from(cells, func(cell []byte) DateOrder {
		if when, isTime := scanTime(cell); isTime {
			return when.order()
		}
		return 0
	})
}

// onlyMark returns the decimal mark of a cell that can have only one, or else 0.
func onlyMark(cell []byte) Marks {
	if !bytes.ContainsAny(cell, ".,") {
		return 0
	}
	return marksOf(string(cell)) % (Point | Comma)
}

// markOf returns the decimal mark of a number that has a point or a comma, and may have the possible marks.
func (n *Notation) markOf(text string, possible Marks) (Marks, error) {
	mark := cmp.Or(n.Decimal, possible)
	switch {
	case mark != Point|Comma:
	case n.DoubtPoints || strings.Contains(text, ","):
		mark = n.toldMark.from(n.Cells, onlyMark)
	default:
		mark = cmp.Or(n.earlyMark.from(n.FirstCells, onlyMark), Point)
	}
	switch {
	case mark == 0:
		return 0, errors.New("may have a decimal mark or a separator of thousands, and no other row tells: pass --decimal-comma or --decimal-point")
	case mark&possible == 0 || !n.mark.on(uint8(mark)):
		return 0, errors.New("has another decimal mark than the column: correct it, or pass --decimal-comma or --decimal-point")
	}
	return mark, nil
}

// plain returns a cell as strconv reads numbers, and its decimal mark if it shows one.
func (n *Notation) plain(cell []byte) (text string, char byte, err error) {
	switch text = string(cell); {
	case hasGoSyntax(text):
		return "", 0, ErrSyntax
	case n.Strict, Marks(n.mark.Load()) == Point && IsNumber(text): // This spares the patterns.
		return text, '.', nil
	}
	if text = usualForm(text); !strings.ContainsAny(text, ".,'’ \u00a0\u202f\u2009") {
		return text, 0, nil
	}
	possible, mark := marksOf(text), Point
	if possible == 0 {
		return text, 0, nil
	}
	if strings.ContainsAny(text, ".,") {
		if mark, err = n.markOf(text, possible); err != nil {
			return "", 0, err
		}
		char = map[Marks]byte{Point: '.', Comma: ','}[mark]
	}
	return spaces.ReplaceAllString(withoutGroups[mark].Replace(text), ""), char, nil
}
