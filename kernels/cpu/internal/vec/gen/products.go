package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The bits by which vec's normalise makes its factor.
const invertedExponent, fixedExponent = 0x7fc << floatFraction, 2 << floatFraction

func laneMask(lanes uint32) register { return op("KMOVQ", copyOf(operand.U32(lanes))).into(build.K()) }

// products generates vec's scanFours, with the same multiplications in the same order. A vector holds two fours.
func (s *isa) products() {
	if !s.is512() {
		return
	}
	s.assign("scanFours", s.function("scanFours", "scanFours", func() {
		products, powers, x, e := param("products"), param("powers"), param("x"), param("e")
		mantissa, exponent := s.broadcast(param("mantissa")), s.broadcast(param("exponent"))
		odd, latter, last, upper := laneMask(0xaa), laneMask(0xcc), laneMask(0x88), laneMask(0xf0)
		zero, third, seventh := splat(0, 64), splat(3, 64), splat(7, 64)
		inverted, flipped, bias := splat(invertedExponent, 64), splat(invertedExponent|fixedExponent, 64), splat(exponentBias, 64)
		repeat(param("rounds"), func() {
			four := load(at(x), 64)
			op("VMULPD", op("VMOVDDUP", four).like(four), four).where(odd, four)
			op("VMULPD", op("VPERMPD", imm(0x55), four).like(four), four).where(latter, four)
			factor := logic("VPXOR", logic("VPAND", four, inverted), flipped)
			op("VMULPD", factor, four).where(last, four)

			power := convert(at(e), i64, i32, 8)
			op("VPADDQ", subtractWords(bias, shifted("VPSRLQ", factor, floatFraction)), power).where(last, power)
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
