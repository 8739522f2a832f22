package main

import (
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// recipe describes a random array. Each element is a function of its position, so the peers make
// the same values on their own devices: see peers/cub/inputs.cu and peers/python/inputs.py.
type recipe struct {
	kind  string
	typ   elem.Type
	shape []int
	seed  uint64
	p     [4]float64 // as its kind's constructor says
}

// steps is low + step*k, where k is uniform among the first choices integers.
func steps(t elem.Type, low, step float64, choices int, shape ...int) recipe {
	return recipe{kind: "steps", typ: t, shape: shape, p: [4]float64{low, step, float64(choices)}}
}

// rising adds slope times the position to steps.
func (r recipe) rising(slope float64) recipe {
	r.p[3] = slope
	return r
}

// below is uniform among the integers from 0 to limit-1.
func below(t elem.Type, limit int, shape ...int) recipe { return steps(t, 0, 1, limit, shape...) }

// random is uniform over [0, 1) for floats, and over the whole range for other types.
func random(t elem.Type, shape ...int) recipe {
	switch t {
	case elem.Bool:
		return below(t, 2, shape...)
	case elem.F32:
		return steps(t, 0, 0x1p-24, 1<<24, shape...)
	case elem.F64:
		return steps(t, 0, 0x1p-32, 1<<32, shape...)
	}
	return recipe{kind: "bits", typ: t, shape: shape}
}

// text is letters, with 2% newlines and 0.5% quotes.
func text(n int) recipe { return recipe{kind: "text", typ: elem.U8, shape: []int{n}} }

// shuffled is the first n of a permutation of the integers below limit.
func shuffled(n, limit int) recipe {
	return recipe{kind: "shuffle", typ: elem.I32, shape: []int{n}, p: [4]float64{float64(limit)}}
}

// filledRows of each period of rows may have values, and the others are empty.
const filledRows = 1000

// offsets cuts total values into rows, none longer than most. Their lengths are uniform if kind is
// "even", and follow a Pareto law if it is "skewed". The last row is cut to end at the total.
func offsets(kind string, total, most, period int) recipe {
	r := recipe{kind: kind, typ: elem.I32, p: [4]float64{float64(total), float64(most), float64(period)}}
	row := 0
	for sum := 0; sum < total; row++ {
		if row%period == filledRows {
			row += period - filledRows
		}
		sum += r.rowLength(row)
	}
	r.shape = []int{row + 1}
	return r
}

// rowsOf returns the offsets of the rows that a size names.
func rowsOf(s size) recipe {
	n := s.count()
	switch s.rows {
	case "skewed":
		return offsets("skewed", n, max(1, n/8), filledRows)
	case "giant":
		return recipe{kind: "even", typ: elem.I32, shape: []int{2}, p: [4]float64{float64(n), 0, filledRows}}
	case "empty":
		return offsets("even", n, 32, 100*filledRows)
	}
	return offsets("even", n, 32, filledRows)
}

func (r recipe) count() int { return product(r.shape) }

// rows returns the number of rows that offsets describe.
func (r recipe) rows() int { return r.count() - 1 }

func (r recipe) bytes() int { return r.count() * r.typ.Size() }

// String returns the recipe as the peers read it.
func (r recipe) String() string {
	var shape []string
	for _, length := range r.shape {
		shape = append(shape, strconv.Itoa(length))
	}
	return fmt.Sprint(r.kind, " ", r.typ, " ", strings.Join(shape, "x"), " ", r.seed, r.p[0], r.p[1], r.p[2], r.p[3])
}

// mix is SplitMix64.
func mix(seed uint64, i int) uint64 {
	z := (seed<<40 + uint64(i) + 1) * 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func pick(seed uint64, i, choices int) int { return int(mix(seed, i) >> 32 * uint64(choices) >> 32) }

func (r *recipe) rowLength(row int) int {
	if r.kind == "skewed" {
		uniform := float64(pick(r.seed, row, 1<<24)) * 0x1p-24
		return int(min(r.p[1], 2*math.Pow(1-uniform, -1/1.1)))
	}
	return pick(r.seed, row, int(r.p[1])+1)
}

// generate makes the array, on all cores.
func (r recipe) generate() exec.Array {
	if column, ok := tableColumns[r.kind]; ok {
		return column.generate(database(r.p[0]), r.count())
	}
	// Whole words keep every type aligned.
	words := make([]uint64, (r.bytes()+7)/8)
	data := elem.Bytes(words)[:r.bytes()]
	switch r.kind {
	case "bits":
		tabulate(words, func(i int) uint64 { return mix(r.seed, i) })
	case "steps":
		stepFillers[r.typ](r, data)
	case "text":
		tabulate(data, r.letter)
	case "grid":
		tabulate(elem.Slice[int32](data), r.gridNeighbour)
	case "rmat":
		tabulate(elem.Slice[int32](data), r.rmatTarget)
	case "rmat_rows":
		tabulate(elem.Slice[int32](data), r.rmatOffset)
	case "shuffle":
		tabulate(elem.Slice[int32](data), r.permuted)
	default:
		r.fillOffsets(elem.Slice[int32](data))
	}
	return exec.Array{Values: host.Vector{Type: r.typ, Data: data}, Shape: r.shape}
}

var stepFillers = map[elem.Type]func(recipe, []byte){
	elem.Bool: fillSteps[uint8], elem.U8: fillSteps[uint8], elem.I8: fillSteps[int8], elem.I32: fillSteps[int32],
	elem.I64: fillSteps[int64], elem.F32: fillSteps[float32], elem.F64: fillSteps[float64],
}

func fillSteps[T number](r recipe, data []byte) {
	low, step, choices, slope := r.p[0], r.p[1], int(r.p[2]), r.p[3]
	tabulate(elem.Slice[T](data), func(i int) T {
		// The conversions forbid fused multiply-adds, which would round differently from the peers.
		return T(low + float64(slope*float64(i)) + float64(step*float64(pick(r.seed, i, choices))))
	})
}

func (r *recipe) letter(i int) byte {
	switch choice := pick(r.seed, i, 200); {
	case choice < 4:
		return '\n'
	case choice == 4:
		return '"'
	default:
		return 'a' + byte(choice%26)
	}
}

// permuted scrambles i one-to-one within a power of two, again and again until it is in range.
func (r *recipe) permuted(i int) int32 {
	x, limit := uint64(i), uint64(r.p[0])
	width := max(1, bits.Len64(limit-1))
	for {
		for range 3 {
			x = (x*0x9e3779b97f4a7c15 + 1) & (1<<width - 1)
			x ^= x >> ((width + 1) / 2)
		}
		if x < limit {
			return int32(x)
		}
	}
}

func (r *recipe) fillOffsets(out []int32) {
	period, inPeriod := int(r.p[2]), 0
	for row := range len(out) - 1 {
		out[row+1] = out[row]
		if inPeriod < filledRows {
			out[row+1] += int32(r.rowLength(row))
		}
		if inPeriod++; inPeriod == period {
			inPeriod = 0
		}
	}
	out[len(out)-1] = int32(r.p[0])
}

func tabulate[T any](out []T, value func(i int) T) {
	inParallel(len(out), func(begin, end int) {
		for i := begin; i < end; i++ {
			out[i] = value(i)
		}
	})
}

// inParallel calls work on ranges that together cover [0, n).
func inParallel(n int, work func(begin, end int)) {
	var group sync.WaitGroup
	chunk := max(1<<16, n/runtime.GOMAXPROCS(0)+1)
	for begin := 0; begin < n; begin += chunk {
		group.Go(func() { work(begin, min(begin+chunk, n)) })
	}
	group.Wait()
}
