package graph

import (
	"math/bits"
	"regexp"
	"strconv"
	"time"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// Year returns the I32 year of each time. Like the other parts of a time, it is in UTC and by the Gregorian calendar.
func (x *Node) Year() *Node {
	return x.timePart(func(l *lowering, t *ir.Node) *ir.Node { return l.dateOf(t).year })
}

// Month returns the I32 month of each time, from 1 to 12.
func (x *Node) Month() *Node {
	return x.timePart(func(l *lowering, t *ir.Node) *ir.Node { return l.dateOf(t).month })
}

// Day returns the I32 day of the month of each time, from 1.
func (x *Node) Day() *Node {
	return x.timePart(func(l *lowering, t *ir.Node) *ir.Node { return l.dateOf(t).day })
}

// Weekday returns the I32 day of the week of each time, from 0 for Monday to 6.
func (x *Node) Weekday() *Node {
	return x.timePart(func(l *lowering, t *ir.Node) *ir.Node {
		const wednesday = 2 // day 0, since 400 years are a whole number of weeks
		_, weekday := l.divideSmall(l.Add(l.dayNumber(t), l.int32(wednesday)), 7)
		return weekday
	})
}

// Hour returns the I32 hour of each time, from 0 to 23.
func (x *Node) Hour() *Node {
	return x.timePart(func(l *lowering, t *ir.Node) *ir.Node {
		hour, _ := l.divideSmall(l.minuteOfDay(t), 60)
		return hour
	})
}

// Minute returns the I32 minute of the hour of each time, from 0 to 59.
func (x *Node) Minute() *Node {
	return x.timePart(func(l *lowering, t *ir.Node) *ir.Node {
		_, minute := l.divideSmall(l.minuteOfDay(t), 60)
		return minute
	})
}

// FloorTime rounds each time down to a multiple of a period, such as "15m" or "1h30m". The units are us, ms, s, m, h,
// d and w, or else mo, q and y for months, quarters and years. Periods count from 1970, and weeks from its first Monday.
func (x *Node) FloorTime(period string) *Node {
	return x.timePart(func(l *lowering, t *ir.Node) *ir.Node {
		l.result.declared = Time
		p := parsePeriod(period)
		if p.months == 0 {
			return l.Sub(t, l.Map(elem.Mod, l.Sub(t, l.Int64(p.origin)), l.Int64(p.microseconds)))
		}
		d := l.dateOf(t)
		months := l.Add(l.Mul(l.Sub(d.year, l.int32(1970)), l.int32(12)), l.Sub(d.month, l.int32(1)))
		return l.startOfMonth(l.Sub(months, l.Map(elem.Mod, months, l.int32(p.months))))
	})
}

// timePart adds an operation on the microseconds of each time.
func (x *Node) timePart(lower func(*lowering, *ir.Node) *ir.Node) *Node {
	return x.measure(func(l *lowering, a array) array {
		require(x.declared == Time, "times are needed here, not %v: declare the input as time, or cast microseconds to it", x)
		l.result.byElement, l.result.mayFault = true, x.mayFault
		return array{a.shape, lower(l, a.flat)}
	})
}

// Lengths of time, in microseconds.
const (
	minute = int64(time.Minute / time.Microsecond)
	day    = 24 * 60 * minute
)

// The calendar repeats every 400 years. Days and years are counted from a 1 March that comes before every time, so
// that no count is negative and a leap day is the last of its year.
const (
	daysIn400Years = 146097
	daysIn4Years   = 1461
	daysIn5Months  = 153 // from March to July, and again from August to December
	firstYear      = -731 * 400
	daysBefore1970 = 719468 - firstYear/400*daysIn400Years
)

func (l *lowering) int32(v int64) *ir.Node { return l.Const(elem.Int(I32, v)) }

// dayNumber returns the I32 number of the day of each time, which is below 2^28.
func (l *lowering) dayNumber(t *ir.Node) *ir.Node {
	return l.Add(l.Cast(I32, l.Map(elem.FloorDiv, t, l.Int64(day))), l.int32(daysBefore1970))
}

func (l *lowering) minuteOfDay(t *ir.Node) *ir.Node {
	const zeros = 8 // a minute is a multiple of 2^8 microseconds
	since := l.Map(elem.Shr, l.Map(elem.Mod, t, l.Int64(day)), l.Int64(zeros))
	minutes, _ := l.divideSmall(l.Cast(I32, since), minute>>zeros)
	return minutes
}

// divideSmall divides an I32 from 0 to 2^30 by a constant, by multiplying with its reciprocal.
func (l *lowering) divideSmall(x *ir.Node, by int64) (quotient, remainder *ir.Node) {
	shift := int64(30 + bits.Len64(uint64(by)))
	quotient = l.Cast(I32, l.Map(elem.Shr, l.Mul(l.Cast(I64, x), l.Int64(1<<shift/by+1)), l.Int64(shift)))
	return quotient, l.Sub(x, l.Mul(quotient, l.int32(by)))
}

// date is a day of the calendar, in I32.
type date struct{ year, month, day *ir.Node }

// dateOf divides by the mean length of a century, of a year and of a month in turn, as Neri and Schneider do.
func (l *lowering) dateOf(t *ir.Node) date {
	// spans returns how many spans of days/count days have ended before a day, and its number in the next.
	spans := func(number *ir.Node, days, count, lead int64) (whole, rest *ir.Node) {
		whole, rest = l.divideSmall(l.Add(l.Mul(number, l.int32(count)), l.int32(lead)), days)
		rest, _ = l.divideSmall(rest, count)
		return whole, rest
	}
	centuries, dayOfCentury := spans(l.dayNumber(t), daysIn400Years, 4, 3)
	years, dayOfYear := spans(dayOfCentury, daysIn4Years, 4, 3)
	months, dayOfMonth := spans(dayOfYear, daysIn5Months, 5, 2)
	carried, month := l.divideSmall(l.Add(months, l.int32(2)), 12) // January and February are in the next year
	year := l.Add(l.Add(l.Mul(centuries, l.int32(100)), years), l.Add(carried, l.int32(firstYear)))
	return date{year, l.Add(month, l.int32(1)), l.Add(dayOfMonth, l.int32(1))}
}

// startOfMonth returns the time at which each month starts, given its I32 number from January 1970.
func (l *lowering) startOfMonth(months *ir.Node) *ir.Node {
	quotient := func(x *ir.Node, by int64) *ir.Node {
		q, _ := l.divideSmall(x, by)
		return q
	}
	years, sinceMarch := l.divideSmall(l.Add(months, l.int32((1970-firstYear)*12-2)), 12)
	leapDays := l.Add(l.Sub(quotient(years, 4), quotient(years, 100)), quotient(years, 400))
	dayOfYear := quotient(l.Add(l.Mul(sinceMarch, l.int32(daysIn5Months)), l.int32(2)), 5)
	days := l.Add(l.Add(l.Mul(years, l.int32(365)), leapDays), l.Sub(dayOfYear, l.int32(daysBefore1970)))
	return l.Mul(l.Cast(I64, days), l.Int64(day))
}

// period is a number of months, or else of microseconds counted from the time origin.
type period struct{ months, microseconds, origin int64 }

var (
	periodTerm  = regexp.MustCompile(`^(\d{1,9})([a-zµ]+)`)
	periodUnits = map[string]period{
		"us": {microseconds: 1}, "µs": {microseconds: 1}, "ms": {microseconds: 1e3}, "s": {microseconds: 1e6},
		"m": {microseconds: minute}, "h": {microseconds: 60 * minute}, "d": {microseconds: day},
		"w": {microseconds: 7 * day, origin: 4 * day}, "mo": {months: 1}, "q": {months: 3}, "y": {months: 12},
	}
)

// maxPeriodYears keeps the arithmetic on periods from overflowing.
const maxPeriodYears = 10000

func parsePeriod(text string) (p period) {
	for rest := text; rest != ""; {
		term := periodTerm.FindStringSubmatch(rest)
		require(term != nil && periodUnits[term[2]] != period{},
			`%.60q is not a period, such as "15m" or "1h30m"; the units are us, ms, s, m, h, d, w, mo, q and y`, text)
		count, _ := strconv.ParseInt(term[1], 10, 64)
		unit := periodUnits[term[2]]
		fits := unit.microseconds <= (maxPeriodYears*366*day-p.microseconds)/max(count, 1) && p.months+count*unit.months <= maxPeriodYears*12
		require(fits, "a period is at most %d years, not %.60q", maxPeriodYears, text)
		p, rest = period{p.months + count*unit.months, p.microseconds + count*unit.microseconds, max(p.origin, unit.origin)}, rest[len(term[0]):]
	}
	require(p.months > 0 || p.microseconds > 0, "a period must be longer than zero, and %.60q is not", text)
	require(p.months == 0 || p.microseconds == 0, "a period is either in months, quarters and years or in shorter units, and %.60q has both", text)
	return p
}

// parseTime returns the time that a literal spells.
func parseTime(text string) Scalar {
	t, err := convert.Parse(text, Time)
	require(err == nil, "%v", err)
	return t
}
