package convert

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/internal/elem"
)

// DateOrder says which of day and month comes first in a date like 01/02/2024. Zero means that it is not known.
type DateOrder uint8

// The orders.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

// A moment is a date and a time of day, as text spells them.
type moment struct {
	year, month, day int
	eitherOrder      bool // month and day are the first and second numbers of a date that ends in its year
	shortYear        bool
	clock            time.Duration // from midnight of that day in UTC
}

// order returns the only order in which m is a date, or 0 if there is no need to choose or no way to.
func (m moment) order() DateOrder {
	switch {
	case m.eitherOrder && m.month > 12:
		return DayFirst
	case m.eitherOrder && m.day > 12:
		return MonthFirst
	}
	return 0
}

// scalar returns m as a Time, or as a count of unit in an integer type.
func (m moment) scalar(order DateOrder, t elem.Type, unit time.Duration) (elem.Scalar, error) {
	switch {
	case t != elem.Time && !t.Is(elem.Integer|elem.Wide):
		return elem.Scalar{}, fmt.Errorf("is a time, which reads as time or as i64, not %v", t)
	case m.shortYear:
		return elem.Scalar{}, errors.New("has a year of two digits, which may be of any century: write all four")
	case !m.eitherOrder || m.month == m.day:
	case order == 0:
		return elem.Scalar{}, errors.New("may have the day or the month first, and no other row tells: pass --date-order dmy or --date-order mdy")
	case m.order() != 0 && m.order() != order:
		return elem.Scalar{}, errors.New("has day and month in another order than the column")
	case order == DayFirst:
		m.month, m.day = m.day, m.month
	}
	date := time.Date(m.year, time.Month(m.month), m.day, 0, 0, 0, 0, time.UTC)
	if m.month < 1 || m.month > 12 || m.day < 1 || m.day > 28 && date.Day() != m.day {
		return elem.Scalar{}, errors.New("is not a date of the calendar")
	}
	return instant(date.Add(m.clock), t, unit)
}

// scanTime reads a date, with or without a time of day and an offset. The date is like 2024-03-13, 2024/03/13,
// 13.03.2024, 3/13/2024, 13 Mar 2024 or March 13, 2024. ISO 8601's basic form needs its time: 20240313T0930.
func scanTime(text []byte) (m moment, ok bool) {
	c := cursor{text: text}
	ok = c.date(&m) && (c.done() || c.timeOfDay(&m) && c.done())
	return m, ok
}

// A cursor reads text from left to right.
type cursor struct {
	text []byte
	at   int
}

func (c *cursor) done() bool { return c.at == len(c.text) }

// peek returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	if c.at < len(c.text) {
		return c.text[c.at]
	}
	return 0
}

// take passes over char, if it comes next.
func (c *cursor) take(char byte) bool {
	if c.at < len(c.text) && c.text[c.at] == char {
		c.at++
		return true
	}
	return false
}

// number reads up to maxDigits digits, and returns their value and their count.
func (c *cursor) number(maxDigits int) (value, digits int) {
	for ; digits < maxDigits && c.peek()-'0' < 10; digits++ {
		value = 10*value + int(c.text[c.at]-'0')
		c.at++
	}
	return value, digits
}

// word reads letters.
func (c *cursor) word() []byte {
	start := c.at
	for c.peek()|0x20-'a' < 26 {
		c.at++
	}
	return c.text[start:c.at]
}

// monthName reads the English name of a month, or its first three letters or more, and returns 0 if there is none.
func (c *cursor) monthName() int {
	word := string(c.word())
	c.take('.')
	for month := time.January; month <= time.December && len(word) >= 3 && !c.done(); month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(month)
		}
	}
	return 0
}

func (c *cursor) date(m *moment) bool {
	beforeYearZero := c.take('-')
	first, digits := c.number(8)
	separator := c.peek()
	isNumeric := separator == '-' || separator == '/' || separator == '.'
	switch {
	case digits == 8 && separator == 'T' && !beforeYearZero:
		m.year, m.month, m.day = first/10000, first/100%100, first%100
		return true
	case digits >= 4 && digits <= 6 && isNumeric:
		if m.year = first; beforeYearZero {
			m.year = -first
		}
		return c.field(separator, &m.month) && c.field(separator, &m.day)
	case digits > 2 || beforeYearZero:
		return false
	case digits == 0:
		if m.month = c.monthName(); m.month == 0 || !c.field(' ', &m.day) {
			return false
		}
		c.take(',')
		return c.take(' ') && c.lastYear(m)
	}
	if start := c.at; isNumeric && c.field(separator, &m.day) {
		m.month, m.eitherOrder = first, true
		return c.take(separator) && c.lastYear(m)
	} else if c.at = start; !c.take(' ') && !c.take('-') {
		return false
	}
	m.day, m.month = first, c.monthName()
	return m.month != 0 && c.take(separator) && c.lastYear(m)
}

// field reads a separator and a number of one or two digits.
func (c *cursor) field(separator byte, value *int) bool {
	if !c.take(separator) {
		return false
	}
	n, digits := c.number(2)
	*value = n
	return digits > 0
}

func (c *cursor) lastYear(m *moment) bool {
	year, digits := c.number(4)
	m.year, m.shortYear = year, digits == 2
	return digits == 2 || digits == 4
}

// timeOfDay reads what follows a date, such as "T09:30:00.25+01:00" or ", 9:30 PM".
func (c *cursor) timeOfDay(m *moment) bool {
	if c.take(','); !c.take('T') && !c.take(' ') {
		return false
	}
	clock, ok := c.clock()
	if !ok || clock > Day {
		return false
	}
	c.take(' ')
	zone := c.word()
	if isPM := bytes.EqualFold(zone, []byte("pm")); isPM || bytes.EqualFold(zone, []byte("am")) {
		if clock >= 13*time.Hour {
			return false
		}
		if clock %= 12 * time.Hour; isPM {
			clock += 12 * time.Hour
		}
		c.take(' ')
		zone = c.word()
	}
	var offset time.Duration
	if c.take('+') {
		offset, ok = c.clock()
	} else if c.take('-') {
		offset, ok = c.clock()
		offset = -offset
	}
	m.clock = clock - offset
	return ok && offset.Abs() < Day && (len(zone) == 0 || string(zone) == "Z" || string(zone) == "z" || string(zone) == "UTC" || string(zone) == "GMT")
}

// clock reads hours, and then perhaps minutes, seconds and a fraction of a second, with or without colons.
func (c *cursor) clock() (time.Duration, bool) {
	hours, digits := c.number(2)
	clock := time.Duration(hours) * time.Hour
	if digits == 0 {
		return 0, false
	}
	for _, unit := range [...]time.Duration{time.Minute, time.Second} {
		hasColon := c.take(':')
		n, digits := c.number(2)
		if digits < 2 || n > 59 {
			return clock, digits == 0 && !hasColon
		}
		clock += time.Duration(n) * unit
	}
	if !c.take('.') && !c.take(',') {
		return clock, true
	}
	fraction, digits := c.number(9)
	for c.take('0') {
		continue
	}
	return clock + time.Duration(fraction)*time.Duration(powersOf10[9-digits]), digits > 0
}
