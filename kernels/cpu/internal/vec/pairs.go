package vec

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Term is a function of two operands for which there are microkernels, as in a matrix product. Each is symmetric.
type Term uint8

// The terms.
const (
	Product Term = iota + 1
	Sum
	SquaredDifference
	AbsoluteDifference
)

// PairRun is how many F32 terms of a pair are added before their sum joins a total in F64.
const PairRun = 16

const (
	// PairRows is the rows that a microkernel keeps in registers. Each has panelVectors of columns.
	PairRows, panelVectors = 4, 2
	// stripRows is the rows whose totals for one panel stay in the first cache.
	stripRows = 16 * PairRows
)

// Matrix is an operand of [Pairs]. Its steps are in bytes.
type Matrix struct {
	Data               unsafe.Pointer
	RowStep, DepthStep int
}

// At returns the address of an element.
func (m Matrix) At(row, k int) unsafe.Pointer { return unsafe.Add(m.Data, row*m.RowStep+k*m.DepthStep) }

// Pairs sets dst, an array [rows, columns] of the [Carried] type, to the reduction in order of the term of left[i, k]
// and right[j, k], for k below depth. It is fastest if the rows of right are neighbours.
type Pairs func(dst unsafe.Pointer, rows, columns, depth int, left, right Matrix, scratch *PairScratch)

// PairScratch is the memory that one call of [Pairs] works in.
type PairScratch struct {
	totals [stripRows * 2 * panelVectors]Splat // they can be twice as wide as the terms
	packed [PairRun][panelVectors]Splat
}

type (
	pairKey struct {
		reduction elem.Op
		term      Term
		t         elem.Type
	}
	// pairKernel adds to the totals of a panel of columns, in groups of PairRows rows or of one. It needs at
	// least one group and one step of the depth.
	pairKernel struct {
		many, one func(totals, left, right *byte, rowStep, leftStep, rightStep, depth, groups int)
		columns   int
	}
)

// PairsOf returns the loop for a reduction of a term of type t, or nil if this CPU has no microkernel for it.
func PairsOf(reduction elem.Op, term Term, t elem.Type) Pairs {
	return native.pairs(reduction, term, t)
}

func (s *kernels) pairs(reduction elem.Op, term Term, t elem.Type) Pairs {
	kernel, ok := s.pairsFor[pairKey{reduction, term, t}]
	if !ok {
		return nil
	}
	carried := Carried(reduction, t)
	var identity Splat
	identity.Set(elem.Identity(reduction, carried))
	size, termSize, pack := carried.Size(), t.Size(), packPanel[float32]
	if t == elem.F64 {
		pack = packPanel[float64]
	}
	line := kernel.columns * size
	return func(dst unsafe.Pointer, rows, columns, depth int, left, right Matrix, scratch *PairScratch) {
		to, from := slice[byte](dst, rows*columns*size), slice[byte](unsafe.Pointer(&scratch.totals), stripRows*line)
		for j := 0; j < columns; j += kernel.columns {
			width := min(columns-j, kernel.columns)
			for i := 0; i < rows; i += stripRows {
				height := min(rows-i, stripRows)
				for n := range height * line / Width {
					scratch.totals[n] = identity
				}
				for k := 0; k < depth; k += PairRun {
					a, b := Matrix{left.At(i, k), left.RowStep, left.DepthStep}, Matrix{right.At(j, k), right.RowStep, right.DepthStep}
					steps := min(depth-k, PairRun)
					if width < kernel.columns || b.RowStep != termSize {
						b = pack(scratch, b, width, steps)
					}
					kernel.run(from, line, height, steps, a, b)
				}
				for r := range height {
					copy(to[((i+r)*columns+j)*size:][:width*size], from[r*line:])
				}
			}
		}
	}
}

// packPanel returns a copy of the first rows of right, from which whole vectors can be read.
func packPanel[T any](s *PairScratch, right Matrix, rows, depth int) Matrix {
	size := int(unsafe.Sizeof(*new(T)))
	packed := Matrix{unsafe.Pointer(&s.packed), size, panelVectors * Width}
	for row := range rows {
		to, from := packed.At(row, 0), right.At(row, 0)
		for k := range depth {
			*(*T)(unsafe.Add(to, k*panelVectors*Width)) = *(*T)(unsafe.Add(from, k*right.DepthStep))
		}
	}
	return packed
}

// run adds one run of the depth to a panel's totals, whose rows take line bytes each.
func (k *pairKernel) run(totals []byte, line, rows, depth int, left, right Matrix) {
	whole := rows / PairRows * PairRows
	if whole > 0 {
		k.many(&totals[0], (*byte)(left.Data), (*byte)(right.Data), left.RowStep, left.DepthStep, right.DepthStep, depth, whole/PairRows)
	}
	if whole < rows {
		k.one(&totals[whole*line], (*byte)(left.At(whole, 0)), (*byte)(right.Data), left.RowStep, left.DepthStep, right.DepthStep, depth, rows-whole)
	}
}
