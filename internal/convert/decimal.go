package convert

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/weft/weft/internal/elem"
)

// This file is the fast path for the usual numbers: those of up to 19 digits, in a native type. It gives
// the same bits as parseNumber, which serves all others.

// A decimal is digits / 10^scale.
type decimal struct {
	digits   uint64
	scale    int
	negative bool
}

// powers returns base^0 to base^(n-1).
func powers(base uint64, n int) []uint64 {
	table := []uint64{1}
	for len(table) < n {
		table = append(table, base*table[len(table)-1])
	}
	return table
}

// The powers of five and of ten that 64 bits hold.
var (
	powersOf5  = [28]uint64(powers(5, 28))
	powersOf10 = [20]uint64(powers(10, 20))
)

// scanDecimal reads text that has the form -12.5e-3, with the given decimal mark.
func scanDecimal(text []byte, mark byte) (d decimal, ok bool) {
	start := 0
	if d.negative = len(text) > 0 && text[0] == '-'; d.negative {
		start = 1
	}
	digits, at := scanDigits(text, start, 0)
	if at <= start {
		return d, false
	}
	if d.digits = digits; at < len(text) && text[at] == mark && mark != 0 {
		start = at + 1
		if d.digits, at = scanDigits(text, start, digits); at <= start {
			return d, false
		}
		d.scale = at - start
	}
	if at == len(text) {
		return d, true
	}
	if at+2 >= len(text) || text[at]|0x20 != 'e' || text[at+1] != '-' && text[at+1] != '+' {
		return d, false
	}
	exponent, end := scanDigits(text, at+2, 0)
	if text[at+1] == '-' {
		d.scale += int(exponent)
	} else {
		d.scale -= int(exponent)
	}
	return d, end == len(text) && exponent < 1000
}

// scanDigits appends the digits at text[at:] to n, eight at a time, and returns where they end, or -1 if n overflows.
func scanDigits(text []byte, at int, n uint64) (uint64, int) {
	const ones = 0x0101010101010101
	for {
		var word uint64
		if at+8 <= cap(text) { // Bytes past the end of text are loaded, but not counted.
			word = binary.LittleEndian.Uint64(text[at : at+8])
		} else {
			for i, c := range text[at:] {
				word |= uint64(c) << (8 * i)
			}
		}
		word ^= '0' * ones
		count := min(bits.TrailingZeros64((word+(0x80-10)*ones|word)&(0x80*ones))/8, len(text)-at)
		word <<= 64 - 8*uint(count)
		word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		word = word * (10000<<32 + 1) >> 32
		high, low := bits.Mul64(n, powersOf10[count])
		if n = low + word; high != 0 || n < low {
			return 0, -1
		}
		if at += count; count < 8 {
			return n, at
		}
	}
}

// bits returns d as an element of type t, if the fast path can tell that it fits.
func (d decimal) bits(t elem.Type) (uint64, bool) {
	if d.scale < 0 || d.scale >= len(powersOf5) {
		return 0, false
	}
	var sign uint64
	if d.negative {
		sign = 1
	}
	switch t {
	case elem.F64:
		if d.digits < 1<<53 && d.scale < len(powersOf10) { // Both operands are exact, so the division rounds once.
			return math.Float64bits(float64(int64(d.digits))/float64(powersOf10[d.scale])) | sign<<63, true
		}
		mantissa, factor := d.binary()
		return math.Float64bits(float64(mantissa)*factor) | sign<<63, true
	case elem.F32:
		mantissa, factor := d.binary()
		return uint64(math.Float32bits(float32(float64(float32(mantissa))*factor))) | sign<<31, true
	}
	n := d.digits
	if d.scale > 0 {
		if d.scale >= len(powersOf10) || n%powersOf10[d.scale] != 0 {
			return 0, false
		}
		n /= powersOf10[d.scale]
	}
	width := 8 * uint(t.Size())
	if t.Is(elem.Signed) {
		return (n ^ -sign) + sign, n>>(width-1) == 0
	}
	return n, t.Is(elem.Unsigned) && n>>width == 0 && !d.negative
}

// binary returns the magnitude of d as a mantissa of over 60 bits, times a power of two. If the division
// leaves a remainder then the mantissa's last bit is set, so rounding it to a float is rounding d once.
func (d decimal) binary() (mantissa int64, factor float64) {
	divisor := powersOf5[d.scale]
	up, down := bits.LeadingZeros64(d.digits), bits.LeadingZeros64(divisor)
	dividend := d.digits << (up & 63)
	quotient, remainder := bits.Div64(dividend>>2, dividend<<62, divisor<<(down&63))
	return int64(quotient | min(remainder, 1)), math.Float64frombits(uint64(1023-62-up+down-d.scale) << 52)
}
