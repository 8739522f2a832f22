package convert

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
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

// inUnit returns a number of nanoseconds as a Time, or as a count of unit in the integer type t.
func inUnit(nanoseconds *big.Int, t elem.Type, unit time.Duration) (elem.Scalar, error) {
	if t == elem.Time {
		microseconds := new(big.Int).Div(nanoseconds, big.NewInt(int64(time.Microsecond)))
		if !microseconds.IsInt64() {
			return elem.Scalar{}, outOfRange(t)
		}
		return elem.Int(t, microseconds.Int64()), nil
	}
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

// instant returns when as a Time, or as a count of unit since 1970 in the integer type t.
func instant(when time.Time, t elem.Type, unit time.Duration) (elem.Scalar, error) {
	const maxSeconds = math.MaxInt64/int64(time.Second) - 1
	unit = cmp.Or(unit, time.Second)
	if seconds := when.Unix(); -maxSeconds < seconds && seconds < maxSeconds { // The usual times need no big numbers.
		if t == elem.Time {
			return elem.Scalar{Type: t, Bits: [2]uint64{uint64(when.UnixMicro())}}, nil
		}
		count := when.UnixNano() / int64(unit)
		if s := elem.Int(t, count); count*int64(unit) == when.UnixNano() && t.Is(elem.Signed) && s.Int() == count {
			return s, nil
		}
	}
	n := nanoseconds(when.Unix(), time.Second)
	return inUnit(n.Add(n, big.NewInt(int64(when.Nanosecond()))), t, unit)
}

var errNoUnit = errors.New(`is a plain number: for it to be a time since 1970, give the input a unit, such as "unit: ms"`)

// countedTime returns the Time that lies count units after 1970, to the nearest microsecond if the count has
// a fraction. A nil count stands for one that is not finite.
func countedTime(count *big.Rat, unit time.Duration) (elem.Scalar, error) {
	switch {
	case unit == 0:
		return elem.Scalar{}, errNoUnit
	case count == nil:
		return elem.Scalar{}, outOfRange(elem.Time)
	}
	n := new(big.Int).Mul(count.Num(), big.NewInt(int64(unit)))
	if n.Div(n, count.Denom()); !count.IsInt() {
		n.Add(n, big.NewInt(int64(time.Microsecond/2)))
	}
	return inUnit(n, elem.Time, 0)
}

// times is [withNulls] for times or durations that are stored as counts of the unit stored. It makes them
// Times, or counts of t's unit. If stored is 0, a holds plain numbers.
func times(a host.Array, stored time.Duration, t Type, nulls nulls) (host.Array, error) {
	unit := cmp.Or(t.Unit, time.Second)
	if t.Elem == elem.Time {
		stored, unit = cmp.Or(stored, t.Unit), time.Microsecond
	}
	switch {
	case stored != 0 && t.Elem == elem.Str:
		return a, errors.New("the data holds times, which cannot be read as str")
	case t.Elem != elem.Time && (stored == 0 || stored == unit):
		return withNulls(a, t, nulls)
	case stored == unit && a.Values.Type == elem.I64:
		a.Values.Type = elem.Time
		return withNulls(a, t, nulls)
	}
	counts := NewVector(t.Elem, a.Values.Len())
	for i := range rescale(a.Values, counts, stored, unit) {
		if _, isNull := slices.BinarySearch(nulls.Elements, i); isNull {
			continue
		}
		s, err := convertTime(a.Values.At(i), stored, t.Elem, unit)
		if err != nil {
			return host.Array{}, ErrorAt(a, Axes(a)-1, i, err)
		}
		Set(counts, i, s)
	}
	a.Values = counts
	return withNulls(a, t, nulls)
}

// rescale is the fast path of times, for integers. It yields the positions that it leaves to convertTime.
func rescale(from, to host.Vector, stored, unit time.Duration) iter.Seq[int] {
	return func(yield func(int) bool) {
		if elem.Stored(to.Type) != elem.I64 || stored == 0 || from.Type != elem.I32 && from.Type != elem.I64 {
			for i := 0; i < to.Len() && yield(i); i++ {
				continue
			}
			return
		}
		ratio := big.NewRat(int64(stored), int64(unit))
		factor, per := ratio.Num().Int64(), ratio.Denom().Int64()
		wide, _, _ := cast(from, elem.I64)
		out, limit := elem.Slice[int64](to.Data), math.MaxInt64/factor
		for i, n := range elem.Slice[int64](wide.Data) {
			var rest int64
			if per > 1 {
				n, rest = n/per, n%per
			}
			out[i] = n * factor
			isExact := rest == 0 || rest > 0 && factor == 1 && to.Type == elem.Time
			if (!isExact || n < -limit || n > limit) && !yield(i) {
				return
			}
		}
	}
}

// convertTime converts one count of the unit stored.
func convertTime(count elem.Scalar, stored time.Duration, t elem.Type, unit time.Duration) (s elem.Scalar, err error) {
	switch {
	case t.Is(elem.Float):
		ratio := big.NewRat(int64(stored), int64(unit))
		s, err = fromFloat(count.Float()*float64(ratio.Num().Int64())/float64(ratio.Denom().Int64()), t)
	case count.Type.Is(elem.Float):
		s, err = countedTime(new(big.Rat).SetFloat64(count.Float()), stored)
	case t == elem.Time:
		s, err = countedTime(new(big.Rat).SetInt(count.Big()), stored)
	default:
		s, err = inUnit(nanoseconds(count.Int(), stored), t, unit)
	}
	switch {
	case err == nil:
		return s, nil
	case stored == 0:
		return s, fmt.Errorf("%v %w", count, err)
	}
	return s, fmt.Errorf("the time %v (in %s) %w", count, unitName(stored), err)
}
