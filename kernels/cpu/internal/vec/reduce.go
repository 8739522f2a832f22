package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// leadingRows returns how many rows are left to portable Go by a kernel with rounds of some lanes, or with none.
func leadingRows(ends []int32, lanes int) int {
	if lanes == 0 {
		return len(ends)
	}
	for i, end := range ends {
		if int(end) >= lanes {
			return i
		}
	}
	return len(ends)
}

func (f *folder[O, T, A]) Reduce(dst, src unsafe.Pointer, ends []int32) {
	totals, values := slice[A](dst, len(ends)), slice[T](src, int(ends[len(ends)-1]))
	from, leading := 0, leadingRows(ends, f.reduce.lanes)
	grouped := f.rounds
	if len(values) < 4*len(ends) { // rounds would be mostly padding
		leading, grouped = len(ends), false
	}
	for i, end := range ends[:leading] {
		if grouped {
			totals[i] = f.groupedTotal(values[from:end])
		} else {
			totals[i] = f.total(values[from:end])
		}
		from = int(end)
	}
	if leading < len(ends) {
		f.reduce.run(firstByte(totals[leading:]), (*byte)(src), &ends[leading], len(ends)-leading, from)
	}
	if f.overflows {
		from = 0
		for i, end := range ends {
			if !isFinite(totals[i]) {
				totals[i] = sumInOrder[T, A](values[from:end], nil)
			}
			from = int(end)
		}
	}
}

func isFinite[T number](x T) bool { return !isNaN(x * 0) }

// sumInOrder is the plain loop over the values that mask, which may be nil, keeps. It takes the place of a grouped
// sum that is not finite, since a group can overflow where the plain loop does not.
func sumInOrder[T, A number](values []T, mask []byte) (total A) {
	for i := 0; i < len(values) && !isNaN(total); i++ {
		if mask == nil || mask[i]&1 != 0 {
			total += A(values[i])
		}
	}
	return total
}

func (f *folder[O, T, A]) total(row []T) A {
	even, odd := f.identity, f.identity
	for ; len(row) >= 2; row = row[2:] {
		even, odd = join[O](even, A(row[0])), join[O](odd, A(row[1]))
	}
	if len(row) > 0 {
		even = join[O](even, A(row[0]))
	}
	return join[O](even, odd)
}

// groupedTotal keeps eight totals, and takes a row in rounds of 32. The last is padded at its front.
func (f *folder[O, T, A]) groupedTotal(row []T) A {
	var totals [8]A
	var last [32]T
	for i := range totals {
		totals[i] = f.identity
	}
	for ; len(row) > len(last); row = row[len(last):] {
		joinRound[O](&totals, (*[32]T)(row))
	}
	for i := 0; i < len(last) && f.identity != 0; i++ {
		last[i] = T(f.identity)
	}
	copy(last[len(last)-len(row):], row)
	joinRound[O](&totals, &last)
	return joinAcross[O](&totals)
}

func joinAcross[O operation, A number](t *[8]A) A {
	return join[O](join[O](join[O](t[0], t[4]), join[O](t[2], t[6])), join[O](join[O](t[1], t[5]), join[O](t[3], t[7])))
}

func joinRound[O operation, T, A number](totals *[8]A, x *[32]T) {
	for i := range totals {
		totals[i] = join[O](totals[i], join[O](join[O](A(x[i]), A(x[i+8])), join[O](A(x[i+16]), A(x[i+24]))))
	}
}

// MaskedSum sets the [Carried] total at dst to the sum of the elements of src where mask is true.
type MaskedSum func(dst, src unsafe.Pointer, mask []byte)

// MaskedSumOf returns the MaskedSum for t, or nil if there is none.
func MaskedSumOf(t elem.Type) MaskedSum { return native.maskedSum(t) }

func (s *kernels) maskedSum(t elem.Type) MaskedSum {
	switch kernel := s.sumWhereFor[key{elem.Add, t, t}]; t {
	case elem.I64, elem.U64:
		return maskedSum[int64, int64](kernel)
	case elem.F32:
		return maskedSum[float32, float64](kernel)
	case elem.F64:
		return maskedSum[float64, float64](kernel)
	default:
		return nil
	}
}

func maskedSum[T, A number](kernel sumWhereKernel) MaskedSum {
	return func(dst, src unsafe.Pointer, mask []byte) {
		values, whole, total := slice[T](src, len(mask)), len(mask)&^31, (*A)(dst)
		live := func(i int) T { return [2]T{0, values[i]}[mask[i]&1] }
		if kernel.run != nil && whole > 0 {
			kernel.run((*byte)(dst), (*byte)(src), &mask[0], whole/32)
		} else {
			var totals [8]A
			var round [32]T
			for first := 0; first < whole; first += len(round) {
				for i := range round {
					round[i] = live(first + i)
				}
				joinRound[sum](&totals, &round)
			}
			*total = joinAcross[sum](&totals)
		}
		for i := whole; i < len(mask); i++ {
			*total += A(live(i))
		}
		if !isFinite(*total) {
			*total = sumInOrder[T, A](values, mask)
		}
	}
}

func (f *folder[O, T, A]) Find(dst []int64, src, wanted unsafe.Pointer, ends []int32, start int64) {
	values, wants := slice[T](src, int(ends[len(ends)-1])), slice[T](wanted, len(ends))
	from, leading := 0, leadingRows(ends, f.find.lanes)
	for row, end := range ends[:leading] {
		dst[row] = -1
		for i, x := range values[from:end] {
			if x == wants[row] || isNaN(x) {
				dst[row] = start + int64(from+i)
				break
			}
		}
		from = int(end)
	}
	if leading < len(ends) {
		f.find.run(firstByte(dst[leading:]), (*byte)(src), firstByte(wants[leading:]), &ends[leading], len(ends)-leading, from, start)
	}
}
