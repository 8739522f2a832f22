package main

import (
	"regexp"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// repeats is how many elements share a key, on average.
const repeats = 16

func keyCount(s size) int { return s.count()/repeats + 1 }

// operand makes the input that a name in a probe's steps stands for, given the probe's type.
type operand func(name string, t elem.Type, s size) input

var operands = map[string]operand{
	"x":       filled(random),
	"y":       filled(positive),
	"z":       filled(random),
	"zeros":   filled(func(t elem.Type, shape ...int) recipe { return below(t, 1, shape...) }),
	"ones":    filled(func(t elem.Type, shape ...int) recipe { return steps(t, 1, 0, 1, shape...) }),
	"factors": filled(factors),
	// The sums of coins are exact, so subtracting their mean does not magnify a rounding.
	"coins": filled(func(t elem.Type, shape ...int) recipe { return below(t, 2, shape...) }),

	"mask":   forEachRow(func(n int) recipe { return chance(0.5, n) }),
	"few":    forEachRow(func(n int) recipe { return chance(0.001, n) }),
	"most":   forEachRow(func(n int) recipe { return chance(0.999, n) }),
	"starts": forEachRow(func(n int) recipe { return chance(1.0/repeats, n) }),
	"counts": forEachRow(func(n int) recipe { return below(elem.I32, 3, n) }),
	"order":  forEachRow(func(n int) recipe { return shuffled(n, n) }),
	"picks": func(name string, _ elem.Type, s size) input {
		return shaped(name, below(elem.I32, s.shape[1], s.shape...))
	},

	// Keys are below m, which is the length of table.
	"random_keys":   keys(func(n, m int) recipe { return below(elem.I32, m, n) }),
	"sorted_keys":   keys(func(n, _ int) recipe { return below(elem.I32, 1, n).rising(1.0 / repeats) }),
	"reversed_keys": keys(func(n, _ int) recipe { return steps(elem.I32, float64(n)/repeats, 0, 1, n).rising(-1.0 / repeats) }),
	"equal_keys":    keys(func(n, m int) recipe { return steps(elem.I32, float64(m/2), 0, 1, n) }),
	"table":         func(name string, t elem.Type, s size) input { return array(name+"[m]", ramp(t, keyCount(s))) },

	"names": forEachRow(func(n int) recipe { return database(30 * n).column("p_type") }), // of 16 to 25 bytes
	"times": forEachRow(func(n int) recipe { return database(n).column("l_shipdate") }),

	"rows": func(name string, t elem.Type, s size) input { return list(name, random(t, s.count()), rowsOf(s)) },
}

// word takes in the ( of a call and the = of an option, so that neither passes for an operand.
var word = regexp.MustCompile(`\w+[(=]?`)

// operandsOf returns the inputs that the steps name, in the order of their first use.
func operandsOf(steps string, t elem.Type, s size) (inputs []input) {
	for _, name := range word.FindAllString(steps, -1) {
		if of, ok := operands[name]; ok && !slices.ContainsFunc(inputs, func(in input) bool { return in.name == name }) {
			inputs = append(inputs, of(name, t, s))
		}
	}
	return inputs
}

// filled is an operand of the probe's type and shape.
func filled(values func(t elem.Type, shape ...int) recipe) operand {
	return func(name string, t elem.Type, s size) input { return shaped(name, values(t, s.shape...)) }
}

// forEachRow is a vector as long as the probe's first axis.
func forEachRow(values func(n int) recipe) operand {
	return func(name string, _ elem.Type, s size) input { return shaped(name, values(s.shape[0])) }
}

func keys(values func(n, m int) recipe) operand {
	return func(name string, _ elem.Type, s size) input { return shaped(name, values(s.count(), keyCount(s))) }
}

// positive can serve as a divisor, an exponent or the count of a shift.
func positive(t elem.Type, shape ...int) recipe {
	if t.Is(elem.Float) {
		return steps(t, 0x1p-10, 0x1p-24, 1<<24, shape...)
	}
	return steps(t, 1, 1, 7, shape...)
}

// factors have a product that is neither zero nor infinite: they are odd, or close to 1.
func factors(t elem.Type, shape ...int) recipe {
	if t.Is(elem.Float) {
		return steps(t, 1-1e-4, 2e-4/(1<<24), 1<<24, shape...)
	}
	return steps(t, 1, 2, 128, shape...)
}

// chance is bools of which a share, to the nearest thousandth, is true.
func chance(share float64, n int) recipe { return steps(elem.Bool, share+0.0005, 0.001, 1000, n) }

// ramp rises evenly through the random values of u8 or a float, or through the keys for any other type.
func ramp(t elem.Type, n int) recipe {
	top := float64(n)
	if t == elem.U8 {
		top = 256
	} else if t.Is(elem.Float) {
		top = 1
	}
	return below(t, 1, n).rising(top / float64(n))
}
