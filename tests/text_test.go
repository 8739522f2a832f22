package tests

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/tests/reference"
)

// textOf returns the strings of v without the offsets of a list.
func textOf(v *reference.Value) exec.Array {
	all := make([]string, len(v.Data))
	for i, n := range v.Data {
		all[i] = n.Text()
	}
	if v.Axes() == 0 {
		return exec.ScalarOf(all[0])
	}
	return exec.ArrayOf(all)
}

// toText is toValue for text.
func toText(a exec.Array) *reference.Value {
	all := a.Strings()
	a.Values.Type = graph.U8
	v := &reference.Value{Type: "str"}
	if levels := toValue(a).Offsets; len(levels) == 1 {
		v.Shape = []int{len(all)}
	} else if len(levels) > 1 {
		v.Offsets = levels[:len(levels)-1]
	}
	for _, s := range all {
		v.Data = append(v.Data, reference.Text(s))
	}
	return v
}

// words draws strings that often tie, share a start or an end, hold a zero byte, or end near a multiple of 8 bytes.
func words(r *rand.Rand, _ reference.Type, _ layout) reference.Number {
	var word strings.Builder
	for range r.IntN(4) {
		word.WriteString(oneOf(r, "a", "a", "b", "ab", "\x00", "é", "abcdefg", "abcdefgh", "abcdefghijklmnopqrstuvwxyz"))
	}
	return reference.Text(word.String())
}

var textSizes = []layout{{}, {n: 1, r: 1, k: 1}, {n: 70, r: 9, k: 200, rows: "random", seed: 1}, {n: 5000, r: 300, k: 900, rows: "skewed", seed: 2}}

func TestTextComparesByBytes(t *testing.T) {
	agree(t, with(input{"a", "str[n]", words}, input{"b", "str[n]", words}, input{"p", "str", words}).compute(
		`a == b`, `a < b`, `a >= p`, `p != b`, `a == ""`, `a == "abcdefgh"`, `a != "a\x00"`, `"ab" < a`, `a <= "abcdefghi"`,
		`a == "abcdefghijklmnopqrstuvwxyz"`, `minimum(a, b)`, `p == "a"`,
	), textSizes...)
}

func TestTextIsSearched(t *testing.T) {
	agree(t, with(input{"a", "str[n]", words}, input{"b", "str[n]", words}, input{"p", "str", words}).compute(
		`startswith(a, "ab")`, `startswith(a, "")`, `startswith(a, "abcdefgha")`, `startswith(a, b)`, `endswith(a, "é")`, `endswith(a, p)`,
		`endswith(a, "bcdefghijklmnopqrstuvwxyz")`, `contains(a, "")`, `contains(a, "ha")`, `contains(a, "defghabcde")`, `contains(a, b)`,
	), textSizes...)
}

func TestTextIsMoved(t *testing.T) {
	agree(t, with(input{"a", "str[n]", words}, input{"x", "i32[n]", small}, input{"i", "i32[k]", below("n")}, input{"p", "str", words}).compute(
		`a`, `a[x > 2]`, `a[i]`, `a[::-2]`, `concat(a, [p, "end"])`, `where(x > 0, a, "none")`, `shift(a, 1)`, `p`, `bytes(a[x < 0])`,
		`flatnonzero(contains(a[x > 0], "b"))`,
	), textSizes...)
}

func TestListsHoldText(t *testing.T) {
	agree(t, with(input{"a", "list<str>", words}, input{"key", "str[r]", words}).compute(
		`a[a > key]`, `a[key < "b"]`, `lengths(a)`, `sum(a == "a", axis=-1)`, `flatten(pad(a, 2, fill="-"))`,
	), textSizes...)
}

func TestTextAndTimesAreNoNumbers(t *testing.T) {
	t.Parallel()
	p := with(input{"a", "str[n]", words}, input{"t", "time[n]", instants}, input{"x", "i64[n]", small})
	refused := []string{
		`a + a`, `a == 1`, `a == t`, `i64(a)`, `str(x)`, `sum(a)`, `max(a)`, `x[a]`, `not a`, `year(a)`, `contains(t, "1")`, `bytes(x)`,
		`t - t`, `t > 0`, `t > "soon"`, `f64(t)`, `time(a)`, `time(0.5)`, `mean(t)`, `cumsum(t)`, `diff(t)`, `year(x)`, `iota(t[0])`,
		`floor_time(t, "1x")`, `where(a, x, x)`, `where(x, a, 0)`, `shift(x, 1, fill="")`, `shift(a, 1, fill=0)`, `max(t, dtype=i64)`,
		`scatter(t, x, t, op="add")`, `scatter(a, x, a, op="min")`, `reduce(lambda p, q: p, a, identity="")`,
	}
	assert.Empty(t, validSteps(t, p, refused...).steps)
}

func texts(v, _ *reference.Value) bool    { return v.Type == "str" }
func times(v, _ *reference.Value) bool    { return v.Type == "time" }
func logicals(v, x *reference.Value) bool { return texts(v, x) || times(v, x) }

// logicalFillers holds how a random graph's text and times are filled.
var logicalFillers = map[reference.Type]filler{"str": words, "time": instants}

const (
	someText = `{"";"a";"ab";"abcdefgh";"abcdefgabcdefghijklmnopqrstuvwxyz"}`
	someTime = `{"1970-01-01";"2024-03-01"}`
)

// textAndTimes makes graphs that move, compare and take apart those two types.
var textAndTimes = grammar{
	families: [][]string{
		{"str[n]", "str[n]", "%s[n]", "str[k]", "str"},
		{"str[n]", "time[n]", "time[n]", "i32[n]", "time"},
		{"list<str>", "list<str>", "list<time>", "str[r]", "list<%s>"},
	},
	forms: []form{
		{6, texts, "$x $compare {$like;$scalar;$perRow;" + someText + "}"},
		{4, texts, "{startswith;endswith;contains}($x, {$like;$scalar;" + someText + "})"},
		{2, texts, "{bytes($x);lengths(bytes($x));minimum($x, $like)}"},
		{3, texts, "where($mask, $x, {$like;$scalar;" + someText + "})"},
		{3, times, "$x $compare {$like;$scalar;" + someTime + "}"},
		{3, times, `{{year;month;day;weekday;hour;minute;i64}($x);floor_time($x, "{1h;1d;1w;1mo;1y}")}`},
		{3, times, "{min;max;cummin;argmax;sort;argsort}($x{;, axis=-1})"},
		{8, logicals, "$x[{$mask;$flags;$perRow $compare $perRow}]"},
		{4, logicals, "$x[{i64($index) % len($x);$index;0;-1;1:;::-2}]"},
		{2, logicals, "take($x, i64($index) % 90, fill={$scalar;[];" + someTime + "})"},
		{2, logicals, "{concat($x, $like{;, axis=1});shift($x, {1;-2});flatten($x);repeat($x, 2);partition($x, $mask)}"},
		{2, logicals, "{runs($x, $perRow);run_lengths($x);scatter($x, i64($index) % len($x), {$like;$scalar})}"},
		{2, shaped, "{sum($x{;, axis=-1});flatnonzero($x);$x[$mask];cumsum($x)}"},
	},
}

func TestRandomGraphsOfTextAndTimes(t *testing.T) {
	t.Parallel()
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			on := backends(t, exec.MemoryLimit(512<<20))
			rapid.Check(t, func(t *rapid.T) {
				g := shortRandomProgram(t, textAndTimes, shard)
				g.check(t, on, []layout{randomLayout(g.seed, 40), randomLayout(g.seed+1, 2100)})
				err := g.compareInChunks(compile(t, on, g.load(t).Graph), randomLayout(g.seed+2, 300))
				if _, refused := errors.AsType[*exec.ChunkError](err); !refused && !errors.Is(err, reference.ErrOpen) {
					require.NoError(t, err)
				}
			})
		})
	}
}

func TestTextRunsInChunks(t *testing.T) {
	t.Parallel()
	p := with(input{"a", "str[n]", words}, input{"x", "i32[n]", small}, input{"table", "str[5]", words}, input{"p", "str", words}).compute(
		`a`, `a[x > 0]`, `sum(x[a == "ab"])`, `flatnonzero(a < p)`, `endswith(a[x > 0], "b")`, `startswith(a, p)`, `table[x % 5]`,
		`a == table[x % 5]`, `contains(a, "ha")`,
	)
	builds := compile(t, backends(t), p.load(t).Graph)
	for _, l := range textSizes {
		require.NoError(t, p.compareInChunks(builds, l))
	}
}
