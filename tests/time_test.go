package tests

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/weft/weft/tests/reference"
)

// instants draws times that often tie, lie at the start of a month or just before it, or lie far from 1970.
func instants(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
	year := oneOf(r, 1969, 1970, 2000, 2024, 2024, 2100, 1900, r.IntN(400_000)-200_000)
	start := time.Date(year, time.Month(oneOf(r, 1, 3, 1+r.IntN(12))), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	return reference.Int(int(start) + oneOf(r, 0, 0, -1, r.IntN(40*24*3600e6)))
}

func anyInstant(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
	return reference.Int(oneOf(r, math.MinInt64, math.MaxInt64, int(r.Uint64()), int(r.Uint64())))
}

func TestTimesComeApartAsInTheCalendar(t *testing.T) {
	agree(t, with(input{"t", "time[n]", rarely(4, anyInstant, instants)}).compute(
		"year(t)", "month(t)", "day(t)", "weekday(t)", "hour(t)", "minute(t)", "time(i64(t))",
	), textSizes...)
}

func TestTimesRoundDown(t *testing.T) {
	p := with(input{"t", "time[n]", instants})
	for _, period := range []string{"250ms", "1s", "7m", "1h30m", "1d", "1w", "1mo", "1q", "1y"} {
		p = p.compute(`floor_time(t, "` + period + `")`)
	}
	agree(t, p, textSizes...)
}

func TestTimesHaveAnOrder(t *testing.T) {
	agree(t, with(input{"t", "time[n]", instants}, input{"rows", "list<time>", instants}, input{"p", "time", instants}).compute(
		`t < "2024-03-01"`, `"1970-01-01 00:00" == t`, `t >= p`, `clip(t, "1969-12-31T23:00:00.5+02:00", p)`, `max(t, initial=p)`,
		`min(rows, axis=-1)`, `cummax(t)`, `sort(t)`, `top, at: topk(t, 3)`, `searchsorted(sort(t), time(["2000-01-01", "2024-03-01"]))`,
		`first, count: run_lengths(t)`,
	), textSizes...)
}
