package tests

import (
	"math/rand/v2"
	"strings"
	"testing"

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
