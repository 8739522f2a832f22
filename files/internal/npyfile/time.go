package npyfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// timeUnit is what a datetime64 or a timedelta64 counts: a fixed length, or calendar months.
type timeUnit struct {
	length time.Duration
	months int64
}

var timeUnits = map[string]timeUnit{
	"Y": {months: 12}, "M": {months: 1}, "W": {length: 7 * convert.Day}, "D": {length: convert.Day},
	"h": {length: time.Hour}, "m": {length: time.Minute}, "s": {length: time.Second},
	"ms": {length: time.Millisecond}, "us": {length: time.Microsecond}, "ns": {length: time.Nanosecond},
}

// timeCode matches dtypes such as M8[D] and m8[10ms]. The multiple is short enough not to overflow a Duration.
var timeCode = regexp.MustCompile(`^([Mm])8\[([1-9]\d{0,3})?(\pL+)\]$`)

func parseTimeUnit(code string) (timeUnit, error) {
	if match := timeCode.FindStringSubmatch(code); match != nil {
		multiple, _ := strconv.ParseInt(cmp.Or(match[2], "1"), 10, 64)
		if unit, ok := timeUnits[match[3]]; ok && (unit.months == 0 || match[1] == "M") {
			return timeUnit{unit.length * time.Duration(multiple), unit.months * multiple}, nil
		}
	}
	return timeUnit{}, fmt.Errorf("cannot read the dtype %.40q: its unit is not a whole number of nanoseconds; convert it with astype", code)
}

// stored returns a, which counts this unit, or holds plain numbers if that is zero. NumPy's NaT is a null.
func (u timeUnit) stored(a host.Array) (convert.Stored, error) {
	s := convert.Stored{Array: a, Unit: u.length}
	if u == (timeUnit{}) {
		return s, nil
	}
	s.Nulls = make([][]int, max(len(a.Shape), 1))
	counts, nulls := elem.Slice[int64](a.Values.Data), &s.Nulls[len(s.Nulls)-1]
	for i, n := range counts {
		if n == notATime {
			*nulls = append(*nulls, i)
		}
	}
	if len(*nulls) > 0 {
		s.Array = convert.AsRows(a) // A null needs an axis to lie along.
	}
	if u.months == 0 {
		return s, nil
	}
	seconds := make([]int64, len(counts))
	for i, n := range counts {
		if limit := math.MaxInt32 / u.months; n != notATime && (n < -limit || n > limit) {
			return s, convert.ErrorAt(a, convert.Axes(a)-1, i, errors.New("the date is out of range"))
		}
		seconds[i] = time.Unix(0, 0).UTC().AddDate(0, int(n*u.months), 0).Unix()
	}
	s.Values, s.Unit = host.VectorOf(seconds), time.Second
	return s, nil
}

const notATime = math.MinInt64
