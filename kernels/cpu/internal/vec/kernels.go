package vec

import (
	"github.com/weft/weft/internal/elem"
)

//go:generate go run -C gen . -out ../loops_amd64.s -pkg vec

// kernels holds the assembly of one instruction set. Each loop works in rounds, which are iterations over a fixed
// number of SIMD lanes, and leaves the rest to portable Go. The two give the same bits, except for the payload of a NaN.
type kernels struct {
	mapFor            map[key]mapKernel
	reduceFor         map[key]reduceKernel
	findFor           map[key]findKernel
	scanFor           map[key]scanKernel
	compressFor       map[key]compressKernel
	sumWhereFor       map[key]sumWhereKernel
	spreadFor         map[key]spreadKernel
	runsFor           map[key]runsKernel
	reverseFor        map[key]reverseKernel
	unzipFor          map[key]unzipKernel
	zipFor            map[key]zipKernel
	gatherFor         map[key]gatherKernel // by the elements' type and the indices'
	splitFor, joinFor map[key]bandKernel
	narrowSpreadFor   map[key]spreadKernel
	narrowRunsFor     map[key]runsKernel
	limbs             [2]limbsKernel // for indices of 4 bytes, and of 8
	pairsFor          map[pairKey]pairKernel
	hash, home, match mapKernel
	positions         compressKernel
	iota, ranks       func(dst, mask *byte, rounds int, start int64) (next int64)
	// exchange is compareExchange for the words of low before end, of which there are some, and those of high.
	exchange func(low, high *uint64, run, end int)
	// multiplyLanes is that function for at least one round, and returns the bits of the mantissa. It has a form for exponents of I32, and one for I64.
	multiplyLanes [2]func(x, e *byte, rounds int) (mantissa uint64, exponent int64)
	// scanFours is that function for at least one round of eight elements, with exponents of I32. It takes the bits of the mantissa.
	scanFours func(products, powers, x, e *byte, mantissa uint64, exponent, rounds int)
	// prefetch asks for the cache lines of some bytes.
	prefetch func(first *byte, bytes int)
	// prefetchAt needs at least one index. It has a form for indices of 4 bytes, and one for 8.
	prefetchAt [2]func(base, at *byte, size, n int)
	// addLimbs adds some rounds that a limbsKernel has written to their cells. It returns 0 unless it has made one heavy.
	addLimbs func(cells, offsets, src *byte, rounds int) (heavy int)
	// addRun adds some values to as many neighbouring cells of two windows, and leaves zeros in their place. It skips
	// any value that is of another window, that would overflow a cell, or that needs the lower window while lowLanes is 0 and
	// not 0xff. It returns 0 if nothing is left.
	addRun func(low, high *int64, values *uint64, n, firstExponent, lowLanes int) (left int)
}

type key struct {
	op       elem.Op
	to, from elem.Type
}

type (
	// mapKernel needs at least one round, and takes the Data and Mask of each operand. It may stop at
	// a round that it leaves to portable Go, and returns the rounds that are left.
	mapKernel struct {
		run   func(dst, a, b, c *byte, aMask, bMask, cMask, rounds int) (left int)
		lanes int
	}
	// reduceKernel needs at least one row. The first starts at from, and none ends within the first round of src.
	reduceKernel struct {
		run   func(dst, src *byte, ends *int32, rows, from int)
		lanes int
	}
	// findKernel needs what a reduceKernel does.
	findKernel struct {
		run   func(dst, src, wanted *byte, ends *int32, rows, from int, start int64)
		lanes int
	}
	// scanKernel needs at least one round, and updates the carry. With a headsMask of 0, each round has the same heads.
	scanKernel struct {
		run   func(dst, src, heads, carry *byte, headsMask, rounds int)
		lanes int
	}
	// sumWhereKernel needs at least one round.
	sumWhereKernel struct {
		run   func(dst, src, mask *byte, rounds int)
		lanes int
	}
	// spreadKernel needs at least one row, and capacity for a round past the last.
	spreadKernel struct {
		run   func(dst, values *byte, ends *int32, rows int)
		lanes int
	}
	// runsKernel needs what a spreadKernel does. It stops at the first row with a round that would
	// not start between 0 and last in src, and returns the rows that are left.
	runsKernel struct {
		run   func(dst, src *byte, shifts *int64, ends *int32, rows, from, start, last int) (left int)
		lanes int
	}
	// reverseKernel needs at least one round, and takes the start of the source's last.
	reverseKernel struct {
		run   func(dst, last *byte, rounds int)
		lanes int
	}
	// zipKernel needs at least one round of lines of eight. The columns have the given height.
	zipKernel struct {
		run   func(lines, columns *byte, height, rounds int)
		lanes int
	}
	unzipKernel = zipKernel
	// bandKernel needs at least one round. It moves bandBytes of each line, from or to two or four
	// columns. Those after the first start at the given offsets, in bytes.
	bandKernel struct {
		run   func(lines, columns *byte, lineBytes, offset1, offset2, offset3, rounds int)
		lanes int
	}
	// gatherKernel needs at least one round, and an n that fits the type of the indices.
	gatherKernel struct {
		run   func(dst, src, at *byte, n, rounds int)
		lanes int
	}
	// limbsKernel needs at least one round, and writes the offset of each value's cell, in bytes, and its limbs. It stops at a
	// round with a value whose window the [sumCopy] lacks, and returns the rounds that are left.
	limbsKernel struct {
		run   func(offsets, dst, at, values *byte, count, replicas, windows, firstExponent, rounds int) (left int)
		lanes int
	}
	// compressKernel needs capacity for a round, and stops when there is none.
	compressKernel struct {
		run   func(dst, src, mask *byte, capacity int, start int64) (read, written int)
		lanes int
	}
)

// newKernels returns the union of some instruction sets, of which the later win.
func newKernels(sets ...func(*kernels)) *kernels {
	s := &kernels{
		mapFor: map[key]mapKernel{}, reduceFor: map[key]reduceKernel{}, findFor: map[key]findKernel{},
		scanFor: map[key]scanKernel{}, compressFor: map[key]compressKernel{}, sumWhereFor: map[key]sumWhereKernel{},
		spreadFor: map[key]spreadKernel{}, gatherFor: map[key]gatherKernel{}, reverseFor: map[key]reverseKernel{},
		runsFor: map[key]runsKernel{}, unzipFor: map[key]unzipKernel{}, zipFor: map[key]zipKernel{},
		splitFor: map[key]bandKernel{}, joinFor: map[key]bandKernel{}, narrowSpreadFor: map[key]spreadKernel{},
		narrowRunsFor: map[key]runsKernel{}, pairsFor: map[pairKey]pairKernel{},
	}
	for _, add := range sets {
		add(s)
	}
	return s
}

// native is the best that this CPU can run.
var native = newKernels(supported()...)

// stored returns the type whose loops serve t.
func stored(t elem.Type) elem.Type {
	switch t {
	case elem.Index:
		return elem.I64
	case elem.Bool:
		return elem.U8
	default:
		return t
	}
}
