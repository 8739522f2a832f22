package nth

import (
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// unsigned is the bits of an element, or its key.
type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// order turns elements into keys, which rise in the order wanted.
type order[U unsigned] struct {
	infinity U // the bits of that float, or 0 for integers
	flip     U // the bits to turn over in the end
}

func signBit[U unsigned]() U { return ^(^U(0) >> 1) }

func orderOf[U unsigned](t elem.Type, descending bool) (o order[U]) {
	if t.Is(elem.Float) {
		o.infinity = U(elem.Highest(t).Bits[0])
	}
	if t.Is(elem.Float | elem.Signed) {
		o.flip = signBit[U]()
	}
	if descending {
		o.flip = ^o.flip
	}
	return o
}

// keys returns the keys of row in the memory of dst, which may be row itself.
func (o order[U]) keys(dst, row []U) []U {
	dst = slices.Grow(dst[:0], len(row))[:len(row)]
	if o.infinity == 0 {
		for i, x := range row {
			dst[i] = x ^ o.flip
		}
		return dst
	}
	for i, x := range row {
		magnitude := x &^ signBit[U]()
		negative := -U(bit(x != magnitude))
		key := (magnitude ^ negative) - negative
		if magnitude > o.infinity {
			key = signBit[U]() - 1
		}
		dst[i] = key ^ o.flip
	}
	return dst
}

// quickselect returns the key with the given rank, and how many are below it. It reorders the keys.
func quickselect[U unsigned](keys []U, rank int) (key U, below int) {
	for len(keys) > 1 {
		pivot := keys[rand.IntN(len(keys))]
		lower := partition(keys, pivot)
		switch {
		case rank < below+lower:
			keys = keys[:lower]
			continue
		case lower == 0: // the pivot is the least, so its equals are split off instead
			if lower = partition(keys, pivot+1); pivot == ^U(0) || rank < below+lower {
				return pivot, below
			}
		}
		keys, below = keys[lower:], below+lower
	}
	return keys[0], below
}

// partition moves the keys below a limit to the front, with no branch on them, and returns their number.
func partition[U unsigned](keys []U, limit U) (lower int) {
	for i, key := range keys {
		keys[i], keys[lower] = keys[lower], key
		lower += bit(key < limit)
	}
	return lower
}

func count[U unsigned](keys []U, wanted U) (n int) {
	for _, key := range keys {
		n += bit(key == wanted)
	}
	return n
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
