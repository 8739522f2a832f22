package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Folder scans and reduces elements of one type by Add, Mul, Min or Max. Totals have the [Carried] type.
// Row i runs from the end of the row before, or 0, up to ends[i].
type Folder interface {
	// Reduce sets a total for each row.
	Reduce(dst, src unsafe.Pointer, ends []int32)
	// Scan sets n elements to the inclusive scan of src, which may be dst. It starts from the total
	// at carry, which it may change, and again wherever heads, which may be nil, is true.
	Scan(dst, src unsafe.Pointer, n int, heads []byte, carry unsafe.Pointer)
	// Find sets dst to start plus the place of the first element of each row that is NaN or that
	// row's element of wanted, or to -1.
	Find(dst []int64, src, wanted unsafe.Pointer, ends []int32, start int64)
}

// Carried returns the type in which op's totals of elements of type t are formed.
func Carried(op elem.Op, t elem.Type) elem.Type {
	if t == elem.F32 && (op == elem.Add || op == elem.Mul) {
		return elem.F64
	}
	return t
}

// FolderOf returns the Folder for op and t, which is neither F16 nor BF16.
func FolderOf(op elem.Op, t elem.Type) Folder { return native.folder(op, t) }

func (s *kernels) folder(op elem.Op, t elem.Type) Folder {
	switch t {
	case elem.I8:
		return newFolder[int8, int8](s, op, t)
	case elem.I16:
		return newFolder[int16, int16](s, op, t)
	case elem.I32:
		return newFolder[int32, int32](s, op, t)
	case elem.I64, elem.Index:
		return newFolder[int64, int64](s, op, t)
	case elem.Bool:
		return boolFolder{newFolder[uint8, uint8](s, op, t)}
	case elem.U8:
		return newFolder[uint8, uint8](s, op, t)
	case elem.U16:
		return newFolder[uint16, uint16](s, op, t)
	case elem.U32:
		return newFolder[uint32, uint32](s, op, t)
	case elem.U64:
		return newFolder[uint64, uint64](s, op, t)
	case elem.F32:
		return newFolder[float32, float64](s, op, t)
	case elem.F64:
		return newFolder[float64, float64](s, op, t)
	default:
		return wideFolder{op, elem.As[elem.Int128](elem.Identity(op, t))}
	}
}

func newFolder[T, Wide number](s *kernels, op elem.Op, t elem.Type) Folder {
	identity, k := elem.Identity(op, Carried(op, t)), key{op, stored(t), stored(t)}
	loops := foldKernels{s.reduceFor[k], s.scanFor[k], s.findFor[key{elem.Eq, k.to, k.from}]}
	switch op {
	case elem.Min:
		return &folder[minimum, T, T]{foldKernels: loops, identity: elem.As[T](identity)}
	case elem.Max:
		return &folder[maximum, T, T]{foldKernels: loops, identity: elem.As[T](identity)}
	case elem.Mul:
		return &folder[product, T, Wide]{foldKernels: loops, identity: elem.As[Wide](identity), rounds: t.Is(elem.Float)}
	default:
		return &folder[sum, T, Wide]{foldKernels: loops, identity: elem.As[Wide](identity), rounds: t.Is(elem.Float), overflows: t == elem.F64}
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
	minimum   [2]byte
	maximum   [3]byte
	operation interface {
		sum | product | minimum | maximum
	}
)

func join[O operation, T number](a, b T) T {
	var op O
	switch len(op) {
	case len(sum{}):
		return a + b
	case len(product{}):
		return a * b
	case len(minimum{}):
		return min(a, b)
	default:
		return max(a, b)
	}
}

type foldKernels struct {
	reduce reduceKernel
	scan   scanKernel
	find   findKernel
}

// folder folds elements of type T by O, in totals of type A.
type folder[O operation, T, A number] struct {
	foldKernels
	identity  A
	rounds    bool // O rounds, so the portable loops must group it as the assembly does
	overflows bool // O is a sum whose totals have no more range than its elements
}

// boolFolder borrows the loops for bytes, in which the least of no elements is 255.
type boolFolder struct{ Folder }

func (f boolFolder) Reduce(dst, src unsafe.Pointer, ends []int32) {
	f.Folder.Reduce(dst, src, ends)
	totals := slice[uint8](dst, len(ends))
	for i := range totals {
		totals[i] &= 1
	}
}
