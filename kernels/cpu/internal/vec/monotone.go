package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// A running float sum of values of one sign must never turn back, nor move at a zero. [Folder.Scan] sees to that
// within one call, since rounding is monotone and each of its stages joins a total to all the results after it.

// MonotoneScan is [Folder.Scan] for a float sum that a later call goes on with, from the [Carried] total at next.
// That was grouped differently, so the last results are clamped to it.
type MonotoneScan func(dst, src unsafe.Pointer, n int, heads []byte, carry, next unsafe.Pointer)

// MonotoneScanOf returns the MonotoneScan for t, or nil if t is not a float.
func MonotoneScanOf(t elem.Type) MonotoneScan {
	switch t {
	case elem.F32:
		return monotoneScan[float32](FolderOf(elem.Add, t))
	case elem.F64:
		return monotoneScan[float64](FolderOf(elem.Add, t))
	default:
		return nil
	}
}

func monotoneScan[T float32 | float64](f Folder) MonotoneScan {
	return func(dst, src unsafe.Pointer, n int, heads []byte, carry, next unsafe.Pointer) {
		terms, sums, end := slice[T](src, n), slice[T](dst, n), T(*(*float64)(next))
		isHead := func(i int) bool { return heads != nil && heads[i]&1 != 0 }
		last := n - 1 // the last term that can move the sum
		for last > 0 && terms[last] == 0 && !isHead(last) {
			last--
		}
		rising := n > 0 && terms[last] > 0
		f.Scan(dst, src, n, heads, carry)
		if n == 0 || sums[last] == end || !isFinite(end) || !isFinite(sums[last]) {
			return
		}
		reached := sums[last]
		for i := last; i < n; i++ {
			sums[i] = end
		}
		overshoots := func(sum T) bool {
			return rising && end < sum && sum <= reached || !rising && reached <= sum && sum < end
		}
		for i := last; i > 0 && !isHead(i) && overshoots(sums[i-1]); i-- {
			sums[i-1] = end
		}
	}
}

// SumColumns sets dst, which may be src, to the running sum down each column of a matrix of F64, in the order of
// the plain loop.
func SumColumns(dst, src unsafe.Pointer, lines, cols int) {
	sums, terms := slice[float64](dst, lines*cols), slice[float64](src, lines*cols)
	first := copy(sums[:min(cols, len(sums))], terms)
	later, terms := sums[first:], terms[first:]
	for i, term := range terms {
		later[i] = sums[i] + term
	}
}
