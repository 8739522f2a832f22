package vec

import (
	"bytes"
	"encoding/binary"
)

// Text is some strings: string i is the Bytes from Start[i] up to End[i], less any part that lies outside them.
// Without a Start, every string is all of Bytes.
type Text struct {
	Bytes      []byte
	Start, End []int64
}

// At returns string i.
func (t *Text) At(i int) []byte {
	if t.Start == nil {
		return t.Bytes
	}
	size := int64(len(t.Bytes))
	start := min(max(t.Start[i], 0), size)
	return t.Bytes[start:min(max(t.End[i], start), size)]
}

// leadingBytes holds ones in the first n bytes of a word, for each n up to 8.
var leadingBytes = func() (masks [9]uint64) {
	for n := range masks {
		masks[n] = ^(^uint64(0) >> (8 * n))
	}
	return masks
}()

// Word returns the first 8 bytes of s, the first highest, with zeros for those that it lacks.
// It reads all 8 if they are within the capacity of s.
func Word(s []byte) uint64 {
	if cap(s) >= 8 {
		return binary.BigEndian.Uint64(s[:8]) & leadingBytes[min(len(s), 8)]
	}
	var padded [8]byte
	copy(padded[:], s)
	return binary.BigEndian.Uint64(padded[:])
}

// Hash is the same function as the GPU's, in text.cuh.
func Hash(s []byte, multiplier uint64) uint64 {
	hash := uint64(len(s))
	for at := 0; at < len(s); at += 8 {
		hash = hash*multiplier ^ Word(s[at:])
		hash = (hash ^ hash>>32) * multiplier
		hash ^= hash >> 32
	}
	return hash
}

// Words sets dst to the [Word] of each string.
func Words(dst []uint64, t *Text) {
	data, starts, ends := t.Bytes, t.Start[:len(dst)], t.End[:len(dst)]
	inner := uint64(max(len(data)-7, 0)) // a word that starts before here needs no clamping
	for i, start := range starts {
		if uint64(start) < inner {
			dst[i] = binary.BigEndian.Uint64(data[start:start+8]) & leadingBytes[min(max(ends[i]-start, 0), 8)]
		} else {
			dst[i] = Word(t.At(i))
		}
	}
}

// Hashes sets dst to the [Hash] of each string.
func Hashes(dst []uint64, t *Text, multiplier uint64) {
	for i := range dst {
		dst[i] = Hash(t.At(i), multiplier)
	}
}

// CompareText sets dst to -1, 0 or 1, as each string of a is before, equal to or after that of b.
func CompareText(dst []int32, a, b *Text) {
	for i := range dst {
		dst[i] = int32(bytes.Compare(a.At(i), b.At(i)))
	}
}

// ContainsText sets dst to whether each string of part occurs in that of t.
func ContainsText(dst []bool, t, part *Text) {
	for i := range dst {
		dst[i] = bytes.Contains(t.At(i), part.At(i))
	}
}
