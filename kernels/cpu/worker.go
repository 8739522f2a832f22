package cpu

import (
	"unsafe"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/table"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// interval is n indices in a row.
type interval struct{ start, n int }

// worker is the state of one goroutine in a run.
type worker struct {
	run  *run
	tile tile
	over []interval // by domain, for the current tile

	// A vector register points to its home, which is the worker's own memory, or into one of the run's buffers.
	regs     []elem.Operand
	homes    []unsafe.Pointer
	scalars  []vec.Splat
	capacity int
	ends     []int32 // the memory of tile.ends
	oneEnd   [1]int32

	call        elem.Call
	scalarCalls []elem.Call
	tallies     []int
	partials    partials
	places      vec.ByDigit // what a RadixRank carries, unless workers take turns
	bins        []privateBins
	sums        []exactSums
	sorters     []vec.RowSorter
	pairs       *vec.PairScratch
	tables      *table.Scratch
	ahead       readAhead
	failure     *Failure
	begun       bool // it has done a tile in this run
	stalled     bool // in this block, it slept for its turn or woke a worker that did
}

func newWorker(k *Kernel) *worker {
	l := &k.layout
	w := &worker{
		over:     make([]interval, k.domains),
		regs:     make([]elem.Operand, len(l.info)),
		homes:    make([]unsafe.Pointer, len(l.info)),
		scalars:  make([]vec.Splat, l.scalars),
		tallies:  make([]int, k.tallies),
		partials: partials{totals: make([][]byte, k.partials)},
		bins:     make([]privateBins, k.binSets),
		sums:     make([]exactSums, k.sumSets),
	}
	for _, t := range k.sortedTypes {
		w.sorters = append(w.sorters, vec.NewRowSorter(t))
	}
	w.over[before].n, w.over[after].n = 1, 1
	for r, info := range l.info {
		if info.width > 0 {
			continue
		}
		w.homes[r] = unsafe.Pointer(&w.scalars[l.slot[r]])
		w.regs[r] = elem.Every(w.homes[r])
		if info.constant != nil {
			w.splat(reg(r)).Set(*info.constant)
		}
	}
	for _, c := range k.scalarCalls {
		w.scalarCalls = append(w.scalarCalls, elem.Call{Dst: w.at(c[0]), N: 1, A: w.regs[c[1]], B: w.regs[c[2]], C: w.regs[c[3]]})
	}
	return w
}

// reserve allocates registers for tiles of up to n positions and rows.
func (w *worker) reserve(l *layout, n int) {
	if n <= w.capacity {
		return
	}
	w.capacity, w.ends = n, make([]int32, n+1)
	slots := l.newSlots(n)
	for r, info := range l.info {
		if info.width > 0 {
			w.homes[r] = slots[l.slot[r]]
			w.regs[r] = elem.Each(w.homes[r])
		}
	}
}

// leave drops w's references to its run, so that a pooled worker keeps no memory alive.
func (w *worker) leave() {
	for r, home := range w.homes {
		w.regs[r].Data = home
	}
	w.run, w.call = nil, elem.Call{}
}

func (w *worker) perform(steps []step) {
	for _, s := range steps {
		s(w)
	}
}

// at returns the address of r's elements.
func (w *worker) at(r reg) unsafe.Pointer { return w.regs[r].Data }

func (w *worker) splat(r reg) *vec.Splat { return (*vec.Splat)(w.at(r)) }

// integer returns the scalar r, of type Index.
func (w *worker) integer(r reg) int { return int(*(*int64)(w.at(r))) }

// elements returns the first n elements of r.
func elements[T any](w *worker, r reg, n int) []T { return unsafe.Slice((*T)(w.at(r)), n) }

// apply runs a loop of one or two operands.
func (w *worker) apply(loop elem.Loop, n int, dst unsafe.Pointer, a, b elem.Operand) {
	w.call.Dst, w.call.N, w.call.A, w.call.B = dst, n, a, b
	loop(&w.call)
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// oneRow returns the ends of a single row of n elements. They last until the next call.
func (w *worker) oneRow(n int) []int32 {
	w.oneEnd[0] = int32(n)
	return w.oneEnd[:]
}

// element returns the address of element i of r, whose elements have the given size.
func (w *worker) element(r reg, i, size int) unsafe.Pointer { return unsafe.Add(w.at(r), i*size) }
