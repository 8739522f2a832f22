package graph

import (
	"math"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// calendar takes times apart. It counts in F64, which holds each of its whole numbers exactly, and in which every back end
// can divide many numbers at once.
type calendar struct{ *ir.Builder }

// Lengths of time, in microseconds.
const (
	minute = 60_000_000
	day    = 24 * 60 * minute
)

// Years are counted from 1 March, so that a leap day is the last of its year.
const (
	daysIn400Years = 146097
	daysIn4Years   = 1461
	daysIn5Months  = 153    // from March to July, and again from August to December
	daysBefore1970 = 719468 // since 1 March of the year 0
	firstMonday    = 4      // as a day since 1970
)

func (c calendar) number(v float64) *ir.Node { return c.Const(ScalarOf(v)) }

func (c calendar) plus(x *ir.Node, v float64) *ir.Node { return c.Add(x, c.number(v)) }

// affine returns x*times + plus.
func (c calendar) affine(x *ir.Node, times, plus float64) *ir.Node {
	return c.Map(elem.Fma, x, c.number(times), c.number(plus))
}

// quotient divides whole numbers of at most 2^50, and rounds down. Adding a half keeps the product clear of whole numbers.
func (c calendar) quotient(x *ir.Node, by float64) *ir.Node {
	return c.Map(elem.Floor, c.affine(x, 1/by, 0.5/by))
}

func (c calendar) remainder(x *ir.Node, by float64) *ir.Node {
	return c.Map(elem.Fma, c.quotient(x, by), c.number(-by), x)
}

// ticks returns the I64 times t in units of 2^13 microseconds, of which a day is a whole number. It writes their bits into
// the mantissa of 2^52, since converting an I64 is slow.
func (c calendar) ticks(t *ir.Node) *ir.Node {
	word := func(v uint64) *ir.Node { return c.Const(ScalarOf(v)) }
	bits := c.Map(elem.Xor, c.Map(elem.Shr, c.Cast(U64, t), word(13)), word(math.Float64bits(0x1p52+0x1p50)))
	return c.plus(c.Bitcast(F64, bits), -(0x1p52 + 0x1p50))
}

// dayOf returns the days since 1970.
func (c calendar) dayOf(t *ir.Node) *ir.Node { return c.quotient(c.ticks(t), day>>13) }

func (c calendar) minuteOfDay(t *ir.Node) *ir.Node {
	withinTick := c.Cast(F64, c.And(c.Cast(I32, t), c.Const(ScalarOf[int32](1<<13-1))))
	return c.quotient(c.Map(elem.Fma, c.remainder(c.ticks(t), day>>13), c.number(1<<13), withinTick), minute)
}

type date struct{ year, month, day *ir.Node }

// dateOf divides by the mean length of a century, of a year and of a month in turn, as Neri and Schneider do.
func (c calendar) dateOf(t *ir.Node) date {
	// spans returns how many spans of days/count days have ended before a day, and its number in the next.
	spans := func(number *ir.Node, days, count, lead float64) (whole, rest *ir.Node) {
		scaled := c.affine(number, count, lead)
		return c.quotient(scaled, days), c.quotient(c.remainder(scaled, days), count)
	}
	centuries, dayOfCentury := spans(c.plus(c.dayOf(t), daysBefore1970), daysIn400Years, 4, 3)
	years, dayOfYear := spans(dayOfCentury, daysIn4Years, 4, 3)
	months, dayOfMonth := spans(dayOfYear, daysIn5Months, 5, 2)
	sinceJanuary := c.plus(months, 2)
	year := c.Add(c.Map(elem.Fma, centuries, c.number(100), years), c.quotient(sinceJanuary, 12))
	return date{year, c.plus(c.remainder(sinceJanuary, 12), 1), c.plus(dayOfMonth, 1)}
}

// startOfMonth returns the I64 time at which each month starts, given its number from January 1970.
func (c calendar) startOfMonth(months *ir.Node) *ir.Node {
	months = c.plus(months, 1970*12-2)
	years, sinceMarch := c.quotient(months, 12), c.remainder(months, 12)
	leapDays := c.Add(c.Sub(c.quotient(years, 4), c.quotient(years, 100)), c.quotient(years, 400))
	dayOfYear := c.quotient(c.affine(sinceMarch, daysIn5Months, 2), 5)
	days := c.Add(c.affine(years, 365, -daysBefore1970), c.Add(leapDays, dayOfYear))
	return c.Mul(c.Cast(I64, c.Cast(I32, days)), c.Int64(day))
}
