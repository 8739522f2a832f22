package convert

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Day is the longest unit of time that a pipeline can name.
const Day = 24 * time.Hour

var (
	units     = []time.Duration{Day, time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}
	unitNames = []string{"days", "s", "ms", "us", "ns"}
)

// UnitNames returns the names of the units of time, from the longest unit to the shortest.
func UnitNames() []string { return slices.Clone(unitNames) }

// ParseUnit returns the unit of time that has the given name.
func ParseUnit(name string) (time.Duration, error) {
	if i := slices.Index(unitNames, name); i >= 0 {
		return units[i], nil
	}
	return 0, fmt.Errorf("%.60q is not a unit of time; the units are %s", name, strings.Join(unitNames, ", "))
}

func unitName(unit time.Duration) string {
	if i := slices.Index(units, unit); i >= 0 {
		return unitNames[i]
	}
	return unit.String()
}

// inUnit returns a number of nanoseconds as a count of unit, in the integer type t.
func inUnit(nanoseconds *big.Int, t elem.Type, unit time.Duration) (elem.Scalar, error) {
	count := func(unit time.Duration) *big.Rat { return new(big.Rat).SetFrac(nanoseconds, big.NewInt(int64(unit))) }
	if n := count(unit); n.IsInt() {
		return fromRatio(n, t)
	}
	whole := slices.IndexFunc(units, func(unit time.Duration) bool { return count(unit).IsInt() })
	return elem.Scalar{}, fmt.Errorf(`is not a whole number of the input's unit, %s: give the input a finer one, such as "unit: %s"`,
		unitName(unit), unitNames[whole])
}

func nanoseconds(count int64, unit time.Duration) *big.Int {
	n := big.NewInt(count)
	return n.Mul(n, big.NewInt(int64(unit)))
}

var timeLayouts = []string{time.DateTime, time.DateTime + "Z07:00", time.DateOnly, "2006-01-02 15:04"}

func parseTime(text string, t elem.Type, unit time.Duration) (elem.Scalar, error) {
	unit = cmp.Or(unit, time.Second)
	for _, layout := range timeLayouts {
		when, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
		switch {
		case err != nil:
			continue
		case !t.Is(elem.Integer | elem.Wide):
			return elem.Scalar{}, fmt.Errorf("is a time, which reads as i64, not %v", t)
		case t == elem.I64 && unit == time.Second && when.Nanosecond() == 0: // the usual case needs no big numbers
			return elem.ScalarOf(when.Unix()), nil
		}
		n := nanoseconds(when.Unix(), time.Second)
		return inUnit(n.Add(n, big.NewInt(int64(when.Nanosecond()))), t, unit)
	}
	return elem.Scalar{}, ErrSyntax
}

// Times is [WithNulls] for times or durations that are stored as integer counts of the unit stored. It
// counts them in t's unit instead. If stored is 0, a holds plain numbers.
func Times(a host.Array, stored time.Duration, t Type, nulls []int) (host.Array, error) {
	unit := cmp.Or(t.Unit, time.Second)
	if stored == 0 || stored == unit {
		return WithNulls(a, t, nulls)
	}
	ratio := big.NewRat(int64(stored), int64(unit))
	times, per := ratio.Num().Int64(), ratio.Denom().Int64()
	counts := NewVector(t.Elem, a.Values.Len())
	for i, rest := 0, nulls; i < counts.Len(); i++ {
		if len(rest) > 0 && rest[0] == i {
			rest = rest[1:]
			continue
		}
		var s elem.Scalar
		var err error
		switch n := a.Values.At(i).Int(); {
		case t.Elem.Is(elem.Float):
			s, err = fromFloat(float64(n)*float64(times)/float64(per), t.Elem)
		case t.Elem == elem.I64 && n%per == 0 && n/per*times/times == n/per:
			s = elem.ScalarOf(n / per * times)
		default:
			s, err = inUnit(nanoseconds(n, stored), t.Elem, unit)
		}
		if err != nil {
			return host.Array{}, ErrorAt(a, Axes(a)-1, i, fmt.Errorf("the time %v (in %s) %w", a.Values.At(i), unitName(stored), err))
		}
		Set(counts, i, s)
	}
	a.Values = counts
	return WithNulls(a, t, nulls)
}
