package vec

import (
	"encoding/binary"
	"unsafe"
)

// scanPlan says which of eight lanes each stage of a scan joins to what comes before, given the
// heads among them. Three stages double the scanned spans, the fourth brings in the carry, and the
// fifth moves that on. The assembly knows this layout.
type scanPlan struct {
	lanes [5][8]int8 // -1 or 0
	bits  [5]uint8   // the same, a bit for each lane
	_     [19]byte
}

// scanPlans holds the plan for each pattern of heads.
var scanPlans = func() (plans [256]scanPlan) {
	for heads := range plans {
		none := func(from, to int) bool { return heads&(2<<to-1)>>from == 0 }
		for lane := range 8 {
			joins := [5]bool{3: none(0, lane), 4: none(0, 7)}
			for stage := range 3 {
				span := 1 << stage
				joins[stage] = lane&span != 0 && none(lane&^(span-1), lane)
			}
			for stage, joined := range joins {
				plans[heads].lanes[stage][lane] = -int8(bit(joined))
				plans[heads].bits[stage] |= uint8(bit(joined)) << lane
			}
		}
	}
	return plans
}()

var noHeads [8]byte

func (f *folder[O, T, A]) Scan(dst, src unsafe.Pointer, n int, heads []byte, carry unsafe.Pointer) {
	out, values, done := slice[T](dst, n), slice[T](src, n), n&^7
	headsMask := -1
	if heads == nil {
		heads, headsMask = noHeads[:], 0
	}
	switch {
	case done > 0 && f.scan.run != nil:
		f.scan.run((*byte)(dst), (*byte)(src), &heads[0], (*byte)(carry), headsMask, done/8)
	case f.rounds:
		for i := 0; i < done; i += 8 {
			// The product gathers the lowest bit of each byte in the top one.
			pattern := binary.LittleEndian.Uint64(heads[i&headsMask:]) & 0x0101010101010101 * 0x0102040810204080 >> 56
			scanRound[O]((*[8]T)(out[i:]), (*[8]T)(values[i:]), &scanPlans[pattern].bits, (*A)(carry))
		}
	default:
		done = 0
	}
	total := *(*A)(carry)
	for i := done; i < n; i++ {
		if headsMask != 0 && heads[i]&1 != 0 {
			total = f.identity
		}
		total = join[O](total, A(values[i]))
		out[i] = T(total)
	}
}

// scanRound groups eight elements as the assembly does.
func scanRound[O operation, T, A number](out, x *[8]T, plan *[5]uint8, carry *A) {
	on := func(stage, lane int, left, right A) A {
		if plan[stage]>>lane&1 != 0 {
			return join[O](left, right)
		}
		return right
	}
	a, b, c, d, e, f, g, h := A(x[0]), A(x[1]), A(x[2]), A(x[3]), A(x[4]), A(x[5]), A(x[6]), A(x[7])
	b, d, f, h = on(0, 1, a, b), on(0, 3, c, d), on(0, 5, e, f), on(0, 7, g, h)
	c, d, g, h = on(1, 2, b, c), on(1, 3, b, d), on(1, 6, f, g), on(1, 7, f, h)
	e, f, g, h = on(2, 4, d, e), on(2, 5, d, f), on(2, 6, d, g), on(2, 7, d, h)
	before := *carry
	for lane, total := range [...]A{a, b, c, d, e, f, g, h} {
		out[lane] = T(on(3, lane, before, total))
	}
	*carry = on(4, 0, before, h)
}
