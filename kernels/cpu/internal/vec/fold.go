package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Folder scans and reduces elements of one type by Add, Mul, Min or Max. Totals have the [Carried] type.
// Row i runs from the end of the row before, or 0, up to ends[i].
type Folder interface {
	// Reduce sets the total at dst to that of n elements.
	Reduce(dst, src unsafe.Pointer, n int)
	// ReduceRows sets a total for each row.
	ReduceRows(dst, src unsafe.Pointer, ends []int32)
	// Scan sets n elements to the inclusive scan of src, which may be dst. It starts from the total
	// at carry, and again wherever heads, which may be nil, is true.
	Scan(dst, src unsafe.Pointer, n int, heads []byte, carry unsafe.Pointer)
	// Find sets dst to start plus the place of the first element of each row that is NaN or that row's
	// element of wanted, or to -1. If live is not nil, only elements where its bools are true count.
	Find(dst []int64, src, live unsafe.Pointer, ends []int32, wanted unsafe.Pointer, start int64)
}

// Carried returns the type in which op's totals of elements of type t are formed.
func Carried(op elem.Op, t elem.Type) elem.Type {
	if t == elem.F32 && (op == elem.Add || op == elem.Mul) {
		return elem.F64
	}
	return t
}

// Identity returns the value of type t that op leaves others unchanged by.
func Identity(op elem.Op, t elem.Type) elem.Scalar {
	switch op {
	case elem.Min:
		return elem.Highest(t)
	case elem.Max:
		return elem.Lowest(t)
	case elem.Mul:
		return elem.Int(t, 1)
	default:
		return elem.Int(t, 0)
	}
}

// FolderOf returns the Folder for op and t, or nil if there is none.
func FolderOf(op elem.Op, t elem.Type) Folder {
	switch t {
	case elem.I8:
		return newFolder[int8, int8](op, t)
	case elem.I16:
		return newFolder[int16, int16](op, t)
	case elem.I32:
		return newFolder[int32, int32](op, t)
	case elem.I64, elem.Index:
		return newFolder[int64, int64](op, t)
	case elem.Bool, elem.U8:
		return newFolder[uint8, uint8](op, t)
	case elem.U16:
		return newFolder[uint16, uint16](op, t)
	case elem.U32:
		return newFolder[uint32, uint32](op, t)
	case elem.U64:
		return newFolder[uint64, uint64](op, t)
	case elem.F32:
		return newFolder[float32, float64](op, t)
	case elem.F64:
		return newFolder[float64, float64](op, t)
	default:
		return nil
	}
}

func newFolder[T, Wide number](op elem.Op, t elem.Type) Folder {
	identity := Identity(op, Carried(op, t))
	switch op {
	case elem.Min:
		return folder[least, T, T]{elem.As[T](identity)}
	case elem.Max:
		return folder[greatest, T, T]{elem.As[T](identity)}
	case elem.Mul:
		return folder[product, T, Wide]{elem.As[Wide](identity)}
	default:
		return folder[sum, T, Wide]{elem.As[Wide](identity)}
	}
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// The operations are types of different lengths. The compiler then makes a copy of a generic loop
// for each, in which join comes down to that one operation.
type (
	sum       [0]byte
	product   [1]byte
	least     [2]byte
	greatest  [3]byte
	operation interface {
		sum | product | least | greatest
	}
)

func join[O operation, T number](a, b T) T {
	var op O
	switch len(op) {
	case len(sum{}):
		return a + b
	case len(product{}):
		return a * b
	case len(least{}):
		return min(a, b)
	default:
		return max(a, b)
	}
}

// folder folds elements of type T by O, in totals of type A.
type folder[O operation, T, A number] struct{ identity A }

func (f folder[O, T, A]) Reduce(dst, src unsafe.Pointer, n int) {
	*(*A)(dst) = f.total(slice[T](src, n))
}

func (f folder[O, T, A]) total(src []T) A {
	total := f.identity
	for _, x := range src {
		total = join[O](total, A(x))
	}
	return total
}

func (f folder[O, T, A]) ReduceRows(dst, src unsafe.Pointer, ends []int32) {
	totals, values, start := slice[A](dst, len(ends)), slice[T](src, int(ends[len(ends)-1])), int32(0)
	for i, end := range ends {
		totals[i], start = f.total(values[start:end]), end
	}
}

func (f folder[O, T, A]) Scan(dst, src unsafe.Pointer, n int, heads []byte, carry unsafe.Pointer) {
	out, total := slice[T](dst, n), *(*A)(carry)
	for i, x := range slice[T](src, n) {
		if heads != nil && heads[i] != 0 {
			total = f.identity
		}
		total = join[O](total, A(x))
		out[i] = T(total)
	}
}

func (folder[O, T, A]) Find(dst []int64, src, live unsafe.Pointer, ends []int32, wanted unsafe.Pointer, start int64) {
	values, from := slice[T](src, int(ends[len(ends)-1])), 0
	for row, want := range slice[T](wanted, len(ends)) {
		dst[row] = -1
		for i := from; i < int(ends[row]); i++ {
			if x := values[i]; (x == want || isNaN(x)) && (live == nil || *(*bool)(unsafe.Add(live, i))) {
				dst[row] = start + int64(i)
				break
			}
		}
		from = int(ends[row])
	}
}
