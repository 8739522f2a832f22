package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The bits by which vec's normalise makes its factor.
const invertedExponent, fixedExponent = 0x7fc << floatFraction, 2 << floatFraction

func laneMask(lanes uint32) register { return op("KMOVQ", copyOf(operand.U32(lanes))).into(build.K()) }

// products generates the functions of vec's product.go, with the same multiplications in the same order.
func (s *isa) products() {
	if s.is512() {
		s.multiplyLanes(i32)
		s.multiplyLanes(i64)
		s.scanFours()
	}
}

// normaliser returns a function that gives the factor that normalises each mantissa, and what to add to its exponent.
func normaliser() func(mantissa register) (factor, power register) {
	inverted, flipped, bias := splat(invertedExponent, 64), splat(invertedExponent|fixedExponent, 64), splat(exponentBias, 64)
	return func(mantissa register) (factor, power register) {
		factor = logic("VPXOR", logic("VPAND", mantissa, inverted), flipped)
		return factor, subtractWords(bias, shifted("VPSRLQ", factor, floatFraction))
	}
}

func (s *isa) multiplyLanes(power kind) {
	times := func(a, b register) register { return combine("Mul", f64, a, b).like(a) }
	s.assign(fmt.Sprintf("multiplyLanes[%d]", power.size/8), s.function("multiplyLanes", "multiplyLanes"+power.name, func() {
		x, e, normalise := param("x"), param("e"), normaliser()
		mantissa, exponent := splat(math.Float64bits(1), 64), splat(0, 64)
		repeat(param("rounds"), func() {
			var parts [4]register
			for i := range parts {
				powers := load(at(e).Offset(8*power.size*i), 8*power.size)
				if power != i64 {
					powers = convert(powers, i64, power, 8)
				}
				op("VPADDQ", powers, exponent).into(exponent)
				parts[i] = load(at(x).Offset(64*i), 64)
			}
			product := times(mantissa, times(times(parts[0], parts[1]), times(parts[2], parts[3])))
			factor, change := normalise(product)
			combine("Mul", f64, product, factor).into(mantissa)
			op("VPADDQ", change, exponent).into(exponent)
			advance(x, 4*64)
			advance(e, 4*8*power.size)
		})
		for by := 4; by > 0; by /= 2 {
			mantissa = times(mantissa, op("VALIGNQ", imm(by), mantissa, mantissa).like(mantissa))
			exponent = addWords(exponent, op("VALIGNQ", imm(by), exponent, exponent).like(exponent))
		}
		build.Store(op("VMOVQ", low(mantissa, 16)).into(build.GP64()), build.Return("mantissa"))
		build.Store(op("VMOVQ", low(exponent, 16)).into(build.GP64()), build.Return("exponent"))
	}))
}

// scanFours holds two fours in a vector.
func (s *isa) scanFours() {
	s.assign("scanFours", s.function("scanFours", "scanFours", func() {
		products, powers, x, e := param("products"), param("powers"), param("x"), param("e")
		mantissa, exponent := s.broadcast(param("mantissa")), s.broadcast(param("exponent"))
		odd, latter, last, upper := laneMask(0xaa), laneMask(0xcc), laneMask(0x88), laneMask(0xf0)
		zero, third, seventh, normalise := splat(0, 64), splat(3, 64), splat(7, 64), normaliser()
		repeat(param("rounds"), func() {
			four := load(at(x), 64)
			op("VMULPD", op("VMOVDDUP", four).like(four), four).where(odd, four)
			op("VMULPD", op("VPERMPD", imm(0x55), four).like(four), four).where(latter, four)
			factor, change := normalise(four)
			op("VMULPD", factor, four).where(last, four)

			power := convert(at(e), i64, i32, 8)
			op("VPADDQ", change, power).where(last, power)
			for by := 1; by < 8; by *= 2 {
				power = addWords(power, op("VALIGNQ", imm(8-by), zero, power).like(power))
			}
			store(convert(addWords(power, exponent), i32, i64, 8), at(powers), 32)
			op("VPADDQ", op("VPERMQ", power, seventh).like(power), exponent).into(exponent)

			halfway := combine("Mul", f64, mantissa, op("VPERMPD", four, third).like(four)).like(four)
			store(combine("Mul", f64, choose(i64, upper, halfway, mantissa).like(four), four).like(four), at(products), 64)
			combine("Mul", f64, halfway, op("VPERMPD", four, seventh).like(four)).into(mantissa)
			advance(products, 64)
			advance(x, 64)
			advance(powers, 32)
			advance(e, 32)
		})
	}))
}
