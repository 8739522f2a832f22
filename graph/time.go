package graph

import (
	"regexp"
	"strconv"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// Year returns the I32 year of each time. Like the other parts of a time, it is in UTC and by the Gregorian calendar.
func (x *Node) Year() *Node {
	return x.timePart(func(c calendar, t *ir.Node) *ir.Node { return c.dateOf(t).year })
}

// Month returns the I32 month of each time, from 1 to 12.
func (x *Node) Month() *Node {
	return x.timePart(func(c calendar, t *ir.Node) *ir.Node { return c.dateOf(t).month })
}

// Day returns the I32 day of the month of each time, from 1.
func (x *Node) Day() *Node {
	return x.timePart(func(c calendar, t *ir.Node) *ir.Node { return c.dateOf(t).day })
}

// Weekday returns the I32 day of the week of each time, from 0 for Monday to 6.
func (x *Node) Weekday() *Node {
	return x.timePart(func(c calendar, t *ir.Node) *ir.Node { return c.remainder(c.plus(c.dayOf(t), -firstMonday), 7) })
}

// Hour returns the I32 hour of each time, from 0 to 23.
func (x *Node) Hour() *Node {
	return x.timePart(func(c calendar, t *ir.Node) *ir.Node { return c.quotient(c.minuteOfDay(t), 60) })
}

// Minute returns the I32 minute of the hour of each time, from 0 to 59.
func (x *Node) Minute() *Node {
	return x.timePart(func(c calendar, t *ir.Node) *ir.Node { return c.remainder(c.minuteOfDay(t), 60) })
}

// FloorTime rounds each time down to a multiple of a period, such as "15m" or "1h30m". The units are us, ms, s, m, h,
// d and w, or else mo, q and y for months, quarters and years. Periods count from 1970, and weeks from its first Monday.
func (x *Node) FloorTime(period string) *Node {
	return x.onTimes(func(l *lowering, t *ir.Node) *ir.Node {
		l.result.declared = Time
		p, c := parsePeriod(period), calendar{l.Builder}
		if p.months == 0 {
			return l.Sub(t, l.Map(elem.Mod, l.Sub(t, l.Int64(p.origin)), l.Int64(p.microseconds)))
		}
		d := c.dateOf(t)
		months := c.Add(c.affine(d.year, 12, -1970*12-1), d.month)
		return c.startOfMonth(c.Sub(months, c.remainder(months, float64(p.months))))
	})
}

func (x *Node) timePart(part func(calendar, *ir.Node) *ir.Node) *Node {
	return x.onTimes(func(l *lowering, t *ir.Node) *ir.Node { return l.Cast(I32, part(calendar{l.Builder}, t)) })
}

// onTimes adds an operation on the microseconds of each time.
func (x *Node) onTimes(lower func(*lowering, *ir.Node) *ir.Node) *Node {
	return x.measure(func(l *lowering, a array) array {
		require(x.declared == Time, "times are needed here, not %v: declare the input as time, or cast microseconds to it", x)
		l.result.byElement, l.result.mayFault = true, x.mayFault
		return array{a.shape, lower(l, a.flat)}
	})
}

// period is a number of months, or else of microseconds counted from the time origin.
type period struct{ months, microseconds, origin int64 }

var (
	periodTerm  = regexp.MustCompile(`^(\d{1,9})([a-zµ]+)`)
	periodUnits = map[string]period{
		"us": {microseconds: 1}, "µs": {microseconds: 1}, "ms": {microseconds: 1e3}, "s": {microseconds: 1e6},
		"m": {microseconds: minute}, "h": {microseconds: 60 * minute}, "d": {microseconds: day},
		"w": {microseconds: 7 * day, origin: firstMonday * day}, "mo": {months: 1}, "q": {months: 3}, "y": {months: 12},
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
	require(err == nil, `%.60q is not a time, such as "1995-03-15" or "1995-03-15T17:45:00Z"`, text)
	return t
}
