package reference

import (
	"bytes"
	"math/big"
	"slices"
	"strings"
	"time"
)

// A time is an integer of microseconds. A string is an integer too, made so that strings and their integers are in
// the same order: it has two bytes for each of maxText places, which hold 1 and the string's byte, or zeros past its end.
const maxText = 128

// Text returns a string as a number.
func Text(s string) Number {
	require(len(s) <= maxText, "a string is too long")
	places := make([]byte, 2*maxText)
	for i := range len(s) {
		places[2*i], places[2*i+1] = 1, s[i]
	}
	return Number{I: new(big.Int).SetBytes(places)}
}

// Text returns the string that n stands for.
func (n Number) Text() string {
	var text []byte
	for place := range slices.Chunk(n.I.FillBytes(make([]byte, 2*maxText)), 2) {
		if place[0] == 1 {
			text = append(text, place[1])
		}
	}
	return string(text)
}

func (t Type) logical() bool { return t == "str" || t == "time" }

func init() { define(map[string]func(*call) any{"bytes": (*call).bytes}) }

// logicalRules holds the element-wise operations of text and times.
var logicalRules = map[string]func(*call) any{
	"str":  func(c *call) any { return c.value(0).cast("str") },
	"time": func(c *call) any { return c.value(0).cast("time") },

	"startswith": search(strings.HasPrefix), "endswith": search(strings.HasSuffix), "contains": search(strings.Contains),

	"year":       timePart(time.Time.Year),
	"month":      timePart(func(t time.Time) int { return int(t.Month()) }),
	"day":        timePart(time.Time.Day),
	"weekday":    timePart(func(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }),
	"hour":       timePart(time.Time.Hour),
	"minute":     timePart(time.Time.Minute),
	"floor_time": (*call).floorTime,
}

// anyElementwise is elementwise for operands of any type.
func (c *call) anyElementwise(name string) any {
	if rule := logicalRules[name]; rule != nil {
		return rule(c)
	}
	if predicates[name] == nil {
		return c.elementwise(name)
	}
	if operands := each(c.args, valueOf); promoteLogical(operands) != "" {
		return c.byElement(name, allAs(promote(operands...), operands))
	}
	return c.elementwise(name)
}

// takers lists the operations that take text and times as some of their arguments: for each of those, "s" stands
// for text, "t" for times, "*" for both and "-" for neither. The last holds for any further arguments.
var takers = map[string]string{
	"*": "== != < > <= >= minimum maximum clip concat stack cartesian runs run_lengths str time i64 unique unique_counts group_by join isin",
	"*-": "len flatten reshape shift [:] [] [,] take take_along_axis partition ragged values offsets lengths row_ids ranks " +
		"transpose flip windows combinations sort argsort repeat pad bytes year month day weekday hour minute",
	"-*":  "where full",
	"*-*": "scatter",
	"s":   "startswith endswith contains",
	"t":   "searchsorted",
	"t-":  "min max cummin cummax argmin argmax topk",
	"ts":  "floor_time",
}

// refuseLogical refuses text and times where the operation does not take them.
func (c *call) refuseLogical(name string) {
	allowed := "-"
	for kinds, names := range takers {
		if slices.Contains(strings.Fields(names), name) {
			allowed = kinds
		}
	}
	for i, arg := range c.args {
		if _, isText := arg.(string); isText {
			arg = valueOf(arg)
		}
		for _, v := range (&call{args: []any{arg}}).operands() {
			if kind := allowed[min(i, len(allowed)-1)]; v.Type.logical() {
				require(kind == '*' || kind == v.Type[0], "the operation does not take "+string(v.Type))
				require(c.keywords["dtype"] == nil && (c.keywords["op"] == nil || v.Type == "time" && c.keywords["op"] != "add"), "not for "+string(v.Type))
			}
		}
	}
}

// promoteLogical returns the type of values among which are text or times, and otherwise "".
func promoteLogical(values []*Value) Type {
	for _, t := range []Type{"time", "str"} {
		if slices.ContainsFunc(values, func(v *Value) bool { return v.Type == t }) {
			require(!slices.ContainsFunc(values, func(v *Value) bool { return !v.Type.logical() }), "numbers do not mix with "+string(t))
			return t
		}
	}
	return ""
}

// castLogical is a cast to or from text or times.
func (v *Value) castLogical(t Type) *Value {
	switch {
	case v.Type == t, v.Type == "time" && t == "i64":
		return v.with(t, v.Data)
	case v.Type.Integer() && v.Type != "i128" && t == "time":
		_, latest := t.Limits()
		return v.with(t, each(v.Data, func(n Number) Number { return Number{I: minimum(n, latest).I, fault: n.fault} }))
	}
	require(v.Type == "str" && (v.literal || v.bracketed) && t == "time", "no such cast")
	return v.with(t, each(v.Data, parseTime))
}

func parseTime(text Number) Number {
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.RFC3339Nano} {
		if t, err := time.Parse(layout, text.Text()); err == nil {
			return Int(int(t.UnixMicro()))
		}
	}
	require(false, "not a time")
	return Number{}
}

func search(found func(text, part string) bool) func(*call) any {
	return func(c *call) any {
		require(c.value(0).Type == "str" && c.value(1).Type == "str", "expected text")
		return c.zip("bool", []*Value{c.value(0), c.value(1)}, func(x []Number) Number { return truth(found(x[0].Text(), x[1].Text())) })
	}
}

func (c *call) bytes() any {
	x := c.value(0)
	require(x.Type == "str" && len(x.Shape) <= 1, "expected a string, or a vector or a list of them")
	rows := each(x.Data, func(n Number) []byte { return []byte(n.Text()) })
	all := vector("u8", each(bytes.Join(rows, nil), func(b byte) Number { return Int(int(b)) }))
	if x.Axes() == 0 {
		return all
	}
	return all.nest(offsetsOf(each(rows, func(row []byte) int { return len(row) }))).nest(x.Offsets...)
}

// onTimes applies f to each of the times in the first argument.
func (c *call) onTimes(t Type, f func(time.Time) int) *Value {
	require(c.value(0).Type == "time", "expected times")
	return c.zip(t, []*Value{c.value(0)}, func(x []Number) Number { return Int(f(time.UnixMicro(x[0].I.Int64()).UTC())) })
}

func timePart(part func(time.Time) int) func(*call) any {
	return func(c *call) any { return c.onTimes("i32", part) }
}

// floors holds the periods that are not a Go duration.
var floors = map[string]func(t time.Time) time.Time{
	"1d":  func(t time.Time) time.Time { return midnight(t.Date()) },
	"1w":  func(t time.Time) time.Time { return midnight(t.Year(), t.Month(), t.Day()-(int(t.Weekday())+6)%7) },
	"1mo": func(t time.Time) time.Time { return midnight(t.Year(), t.Month(), 1) },
	"1q":  func(t time.Time) time.Time { return midnight(t.Year(), t.Month()-(t.Month()-1)%3, 1) },
	"1y":  func(t time.Time) time.Time { return midnight(t.Year(), time.January, 1) },
}

func midnight(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func (c *call) floorTime() any {
	period, _ := c.args[1].(string)
	duration, err := time.ParseDuration(period)
	require(err == nil || floors[period] != nil, "no such period")
	return c.onTimes("time", func(t time.Time) int {
		if floors[period] != nil {
			return int(floors[period](t).UnixMicro())
		}
		step := duration.Microseconds()
		return int(t.UnixMicro() - (t.UnixMicro()%step+step)%step)
	})
}
