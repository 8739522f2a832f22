package vec

import (
	"encoding/binary"
	"math/bits"
)

// lowBits holds the bit that counts of each of eight bools.
const lowBits = 0x0101010101010101

// Count returns the number of true elements in mask.
func Count(mask []byte) int {
	n := 0
	for ; len(mask) >= 8; mask = mask[8:] {
		n += bits.OnesCount64(binary.LittleEndian.Uint64(mask) & lowBits)
	}
	for _, live := range mask {
		n += int(live & 1)
	}
	return n
}

// CountUpTo sets each element of dst to start, plus the number of true elements in mask before its end.
func CountUpTo(dst []int64, mask []byte, ends []int32, start int64) {
	from := int32(0)
	for i, end := range ends[:len(dst)] {
		start += int64(Count(mask[from:end]))
		dst[i], from = start, end
	}
}

// Positions fills dst with the places of the true elements of mask, which are as many, plus start.
func Positions(dst []int64, mask []byte, start int64) {
	for i, k := 0, 0; k < len(dst); i++ {
		dst[k] = start + int64(i)
		k += int(mask[i] & 1)
	}
}
