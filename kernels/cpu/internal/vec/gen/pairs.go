package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// These follow vec's pairs.go.
const (
	pairRows     = 4
	panelVectors = 2
)

// terms gives each Term of package vec, for a vector of each operand.
var terms = map[string]func(t kind, a, b register) register{
	"Product": func(t kind, a, b register) register { return combine("Mul", t, a, b).like(a) },
	"Sum":     func(t kind, a, b register) register { return combine("Add", t, a, b).like(a) },
	"SquaredDifference": func(t kind, a, b register) register {
		difference := combine("Sub", t, a, b).like(a)
		return combine("Mul", t, difference, difference).like(a)
	},
	"AbsoluteDifference": func(t kind, a, b register) register {
		return logic("VPAND", combine("Sub", t, a, b).like(a), splat(^t.signBits(), sizeOf(a)))
	},
}

func (s *isa) pairs() {
	for _, form := range [][2]string{{"Add", "Product"}, {"Add", "SquaredDifference"}, {"Add", "AbsoluteDifference"}, {"Min", "Sum"}, {"Max", "Sum"}} {
		for _, t := range floats {
			reduction, term := form[0], form[1]
			s.assign(fmt.Sprintf("pairsFor[pairKey{elem.%s, %s, elem.%s}]", reduction, term, t.name), fmt.Sprintf("pairKernel{%s, %s, %d}",
				s.pairLoop(reduction, term, t, pairRows), s.pairLoop(reduction, term, t, 1), panelVectors*s.bytes/t.size))
		}
	}
}

// pairLoop generates the microkernel of a matrix product: it keeps some rows of a panel in registers, and at each step
// of the depth combines one element for each row with the panel's vectors.
func (s *isa) pairLoop(reduction, term string, t kind, rows int) string {
	carried, widens := t, reduction == "Add" && t == f32
	if widens {
		carried = f64
	}
	return s.function("pairs", fmt.Sprint("pairs", reduction, term, t.name, "x", rows), func() {
		totals, group, rowStep, groups := param("totals"), param("left"), param("rowStep"), param("groups")
		leftStep, rightStep := param("leftStep"), param("rightStep")
		total := func(i int) operand.Mem { return at(totals).Offset(i * s.bytes) }
		running := make([]register, rows*panelVectors)

		build.Label("group")
		for i := range running {
			if widens {
				running[i] = splat(0, s.bytes)
			} else {
				running[i] = load(total(i), s.bytes)
			}
		}
		left := []register{copyOf(group)}
		for range rows - 1 {
			left = append(left, op("LEAQ", indexed(left[len(left)-1], rowStep, 1)).into(build.GP64()))
		}
		op("LEAQ", indexed(left[rows-1], rowStep, 1)).into(group)
		right, offset := param("right"), build.GP64()
		build.XORQ(offset, offset)
		repeat(param("depth"), func() {
			var panel [panelVectors]register
			for v := range panel {
				panel[v] = load(at(right).Offset(v*s.bytes), s.bytes)
			}
			for r := range rows {
				a := op("VPBROADCAST"+t.letter(), indexed(left[r], offset, 1)).into(vector(s.bytes))
				for v, b := range panel {
					sofar := running[r*panelVectors+v]
					combine(reduction, t, sofar, terms[term](t, a, b)).into(sofar)
				}
			}
			build.ADDQ(leftStep, offset)
			build.ADDQ(rightStep, right)
		})

		for i, v := range running {
			if !widens {
				store(v, total(i), s.bytes)
				continue
			}
			for h, half := range []register{low(v, s.bytes/2), upperHalf(v)} {
				sum := op("VADDPD", total(2*i+h), convert(half, f64, f32, s.bytes/f64.size)).like(v)
				store(sum, total(2*i+h), s.bytes)
			}
		}
		advance(totals, len(running)*s.bytes/t.size*carried.size)
		build.DECQ(groups)
		build.JNZ(operand.LabelRef("group"))
	})
}
