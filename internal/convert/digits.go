package convert

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// This file is the fast path for writing the usual numbers. It gives the same text as strconv, which serves all others.

// shortest returns the shortest decimal that rounds to x in a float of the given width, by the Schubfach method.
// x is at least 1e-5 in size, so 128 bits hold it exactly once it is scaled. It declines powers of two, whose
// neighbours lie at two distances, and floats that are too large to have a fraction.
func shortest(x float64, width int) (d decimal, ok bool) {
	const hidden = 1 << 52
	fraction, dropped := math.Float64bits(x)&(hidden-1), (64-width)/32*(53-24)
	mantissa, exponent := (fraction|hidden)>>dropped, int(math.Float64bits(x)>>52&0x7ff)-1075+dropped
	if fraction == 0 || exponent >= 0 {
		return d, false
	}
	// Scaled by 10^scale, the numbers that round to x span from 1 up to 10, and so hold at most one multiple of ten.
	const log10Of2 = 315653 // times 2^20
	d.scale, d.negative = -(exponent * log10Of2 >> 20), x < 0
	reach, shift := powersOf5[d.scale], uint(1-exponent-d.scale)&63 // half that span is reach / 2^shift
	high, low := bits.Mul64(2*mantissa, reach)
	d.digits = high<<(-shift&63) | low>>shift
	rest, units := low&(1<<shift-1), d.digits%10
	below := units<<shift + rest
	nearest := d.digits + (rest+1<<(shift-1)-1+d.digits&1)>>shift
	if below < reach {
		nearest = d.digits - units
	}
	if 10<<shift-below < reach {
		nearest = d.digits - units + 10
	}
	d.digits = nearest
	return d, true
}

// digitsOf returns the eight digits of n, as [valueOf] takes them. Each step halves the groups.
func digitsOf(n uint64) uint64 {
	word := n/10000 | n%10000<<32
	hundreds := word * 10486 >> 20 & 0x0000007f0000007f
	word = hundreds | (word-100*hundreds)<<16
	tens := word * 103 >> 10 & 0x000f000f000f000f
	return tens | (word-10*tens)<<8
}

// append appends d, which has the given whole part and a scale from 1 to 23, with a digit or more after its point.
func (d decimal) append(dst []byte, whole int64) []byte {
	at := len(dst)
	if dst = append(dst, '-'); d.negative {
		at++
	}
	dst = append(appendInteger(dst[:at], whole), '.')

	// The fraction is written as 16 digits, after those that it has beyond 16, and its last zeros are then dropped.
	extra := max(d.scale-16, 0)
	fraction := (d.digits - uint64(whole)*powersOf10[min(d.scale, 19)]) * powersOf10[16+extra-d.scale]
	high, middle, low := digitsOf(fraction/1e16), digitsOf(fraction/1e8%1e8), digitsOf(fraction%1e8)
	at = len(dst)
	dst = binary.LittleEndian.AppendUint64(dst, (high|zeros)>>(-8*extra&63))[:at+extra]
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, middle|zeros), low|zeros)
	lastZeros := bits.LeadingZeros64(low)
	lastZeros += lastZeros / 64 * bits.LeadingZeros64(middle)
	lastZeros += lastZeros / 128 * bits.LeadingZeros64(high)
	return dst[:max(len(dst)-lastZeros/8, at+1)]
}

func appendInteger(dst []byte, n int64) []byte {
	if n < 0 || n >= 1e8 {
		return strconv.AppendInt(dst, n, 10)
	}
	word := digitsOf(uint64(n))
	leading := bits.TrailingZeros64(word|1<<56) / 8
	return binary.LittleEndian.AppendUint64(dst, (word|zeros)>>(8*leading&63))[:len(dst)+8-leading]
}
