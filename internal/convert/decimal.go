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

// Digits are read eight at a time, as the bytes of a word, with the first in the lowest.
const (
	ones  = 0x0101010101010101
	zeros = '0' * ones

	maxDecimal = 32 // bytes
)

// scanDecimal reads text that has the form -12.5e-03, with the given decimal mark.
func scanDecimal(text []byte, mark byte) (d decimal, ok bool) {
	end := len(text)
	if end == 0 || end > maxDecimal {
		return d, false
	}
	padded := pad(text)
	if end > 4 && text[end-4]|0x20 == 'e' {
		if d.scale, ok = scanExponent(text[end-3:]); !ok {
			return d, false
		}
		end -= 4
	}
	start := 0
	if d.negative = text[0] == '-'; d.negative {
		start = 1
	}
	word := loadDigits(padded, start)
	point := min(start+bits.TrailingZeros64(nonDigits(word))/8, end)
	d.digits = valueOf(word << (uint(8*(start-point)) & 63))
	if point == start+8 {
		for point < end && text[point]-'0' < 10 {
			point++
		}
		if d.digits, ok = scanDigits(padded, start, point); !ok {
			return d, false
		}
	}
	places := end - point - 1
	if point == start || places < 0 {
		return d, point > start
	}
	if text[point] != mark || mark == 0 || places == 0 || places > 19 && d.digits > 0 {
		return d, false
	}
	fraction, ok := scanDigits(padded, point+1, end)
	high, low := bits.Mul64(d.digits, powersOf10[min(places, 19)])
	d.digits, d.scale = low+fraction, d.scale+places
	return d, ok && high == 0 && d.digits >= low
}

// A paddedText starts with a cell. The bytes after that are loaded, but never counted.
type paddedText = [2 * maxDecimal]byte

func pad(text []byte) *paddedText {
	if cap(text) < len(paddedText{}) {
		text = append(make([]byte, 0, len(paddedText{})), text...)
	}
	return (*paddedText)(text[:len(paddedText{})])
}

// scanExponent returns the scale that a sign and two digits stand for.
func scanExponent(text []byte) (scale int, ok bool) {
	tens, units := text[1]-'0', text[2]-'0'
	if scale = 10*int(tens) + int(units); text[0] == '+' {
		scale = -scale
	}
	return scale, (text[0] == '+' || text[0] == '-') && tens < 10 && units < 10
}

// loadDigits returns the eight bytes from a position on, with digits turned into their values.
func loadDigits(text *paddedText, at int) uint64 {
	return binary.LittleEndian.Uint64(text[at&(maxDecimal-1):]) ^ zeros
}

// nonDigits sets the top bit of the first byte of word that is 10 or more, and perhaps those of later ones.
func nonDigits(word uint64) uint64 { return (word + (0x80-10)*ones | word) & (0x80 * ones) }

// valueOf returns the number that eight digits spell. Each step joins neighbours.
func valueOf(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// scanDigits returns the number from start up to end, if that is 1 to 24 digits and under 10^19.
func scanDigits(text *paddedText, start, end int) (uint64, bool) {
	n := end - start
	if n <= 8 {
		word := loadDigits(text, start) << (uint(-8*n) & 63)
		return valueOf(word), nonDigits(word) == 0
	}
	leading := max(n-16, 0)
	high := loadDigits(text, start) << uint(64-8*leading)
	middle := loadDigits(text, start+leading) << (uint(8*(16+leading-n)) & 63)
	low := loadDigits(text, end-8)
	areDigits, top := nonDigits(high)|nonDigits(middle)|nonDigits(low) == 0, valueOf(high)
	return top*1e16 + valueOf(middle)*1e8 + valueOf(low), areDigits && n <= 24 && top < 1000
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
		if d.scale < 12 && d.digits < 1<<53 { // Both operands are exact, so the division rounds once.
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
