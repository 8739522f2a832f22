package tests

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/tests/reference"
)

// Each divisor and index is bad once in a few thousand elements, so faults fall in different tiles.
var risky = with(
	input{"x", "i32[n]", small},
	input{"d", "i32[n]", rarely(3000, between(0, 0), between(1, 9))},
	input{"i", "i64[n]", rarely(2000, between(-1, -1), below("n"))},
	input{"l", "list<i32>", rarely(3000, between(0, 0), between(1, 9))},
)

// A run that works comes after each that faults.
var riskyLayouts = []layout{{n: 20_000, r: 700, rows: "skewed"}, {n: 9, r: 4}, {n: 70_000, r: 9, seed: 1}, {n: 33, r: 40}}

func TestFaultsAndGuards(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name  string
		steps []string
		cause string // on the first layout
	}{
		{"the lowest position wins", []string{"x // d"}, "division by zero"},
		{"the earliest step wins", []string{"x % d", "x[i]"}, "division by zero"},
		{"the earliest step wins in the other order", []string{"x[i]", "x % d"}, "out of range"},
		{"a fault in the data wins over a later one in the lengths", []string{"x // d", "x + lengths(l)"}, "division by zero"},
		{"a position counts the elements that a filter kept", []string{"sum(6 // d[x > 0])"}, "division by zero"},
		{"a position in a list counts values", []string{"sum(6 // l, axis=-1)"}, "division by zero"},
		{"a later filter hides nothing", []string{"(x // d)[d != 0]"}, "division by zero"},
		{"a later slice hides nothing", []string{"x[i][:1]"}, "out of range"},
		{"a use outside the where faults", []string{"_q: x // d", "where(d != 0, _q, 0)", "sum(_q)"}, "division by zero"},
		{"a scan ends a guard", []string{"where(d != 0, cumsum(x // d), 0)"}, "division by zero"},
		{"rows out of range", []string{"l[i % 701]"}, "out of range"},
		{"a negative count", []string{"repeat(x, d - 1)"}, "negative"},
		{"a negative exponent", []string{"pow(x, d - 1)"}, "negative"},
		{"offsets that fall", []string{"sum(ragged(x, offsets=i), axis=-1)"}, "offsets"},
		{"filters of unequal length", []string{"x[d > 0] + x"}, "length"},
		{"rows of unequal length", []string{"l[l > 0] + l"}, "length"},
		{"nothing left to take the least of", []string{"argmin(x[d == 0 and i < 0])"}, "empty"},

		{"an earlier filter guards", []string{"6 // d[d != 0]", "x[i[i >= 0]]", "6 // l[l != 0]"}, ""},
		{"a where guards through other steps", []string{"_q: f32(x // d) + 1", "where(d == 0, 0, _q * 2)"}, ""},
		{"a where guards a gather", []string{"where(i >= 0, x[i], 0)"}, ""},
		{"wheres nest", []string{"where(i < 0, 0, where(d != 0, x[i] % d, 1))"}, ""},
		{"a where guards a scalar", []string{"where(x > 99, 6 // (n - n), x)"}, ""},
		{"a where guards an empty reduction", []string{"_none: x[x > 99]", "where(len(_none) > 0, max(_none), 0)"}, ""},
		{"a step that no output needs never runs", []string{"_q: x // d", "sum(x)"}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := risky.compute(test.steps...)
			_, err := reference.Run(riskyLayouts[0].data(p.inputs), p.steps, p.outputs)
			if fault, ok := errors.AsType[*reference.Fault](err); ok {
				require.Equal(t, test.cause, fault.Cause)
			} else {
				require.Empty(t, test.cause)
			}
			agree(t, p, riskyLayouts...)
		})
	}
}
