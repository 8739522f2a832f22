package vec

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// wideFolder is the Folder for I128.
type wideFolder struct {
	op       elem.Op
	identity elem.Int128
}

// fold has a loop for each operation, so that it is inlined. Min and Max compare the high words first, which rules out most elements.
func (f wideFolder) fold(total elem.Int128, row []elem.Int128) elem.Int128 {
	switch f.op {
	case elem.Min:
		for i := range row {
			if row[i].Hi <= total.Hi {
				total = total.Min(row[i])
			}
		}
	case elem.Max:
		for i := range row {
			if row[i].Hi >= total.Hi {
				total = total.Max(row[i])
			}
		}
	default:
		for _, x := range row {
			total = total.Add(x)
		}
	}
	return total
}

func (f wideFolder) Reduce(dst, src unsafe.Pointer, ends []int32) {
	totals, from := slice[elem.Int128](dst, len(ends)), int32(0)
	for i, end := range ends {
		totals[i], from = f.fold(f.identity, slice[elem.Int128](src, int(end))[from:]), end
	}
}

func (f wideFolder) Scan(dst, src unsafe.Pointer, n int, heads []byte, carry unsafe.Pointer) {
	out, values, total := slice[elem.Int128](dst, n), slice[elem.Int128](src, n), *(*elem.Int128)(carry)
	for i := range out {
		if heads != nil && heads[i]&1 != 0 {
			total = f.identity
		}
		total = f.fold(total, values[i:i+1])
		out[i] = total
	}
}

func (wideFolder) Find(dst []int64, src, wanted unsafe.Pointer, ends []int32, start int64) {
	from := int32(0)
	for row, want := range slice[elem.Int128](wanted, len(ends)) {
		dst[row] = int64(slices.Index(slice[elem.Int128](src, int(ends[row]))[from:], want))
		if dst[row] >= 0 {
			dst[row] += start + int64(from)
		}
		from = ends[row]
	}
}
