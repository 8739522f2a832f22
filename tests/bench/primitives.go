package main

import (
	"fmt"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

var (
	scanSizes   = sizes("10 1000 100000 1000000 10000000 100000000")
	flatSizes   = sizes("2^16 2^20 2^24 2^28")
	keySizes    = sizes("2^16 2^20 2^26")
	raggedSizes = sizes(`2^9_even 2^9_skewed 2^16_even 2^16_skewed 2^20_even 2^20_skewed
		2^26_even 2^26_skewed 2^26_giant 2^26_empty`)
)

func primitiveWorkloads() []*workload {
	dense := []*workload{{
		name:   "argwhere",
		sizes:  sizes("128x65 200x500 1000x50 100000 500000 1000000 1000x1000 1000x5000 100x100x1000 256x128x64x32"),
		inputs: func(s size) []input { return x(below(elem.F32, 2, s.shape...)) },
		steps:  "result: argwhere(x)", loop: argwhere,
	}, {
		name: "findall", sizes: sizes("100 1000 10000 100000 2^28"), inputs: randomX(elem.Bool),
		steps: "result: flatnonzero(x)", loop: one(findall),
	}, {
		name: "cumsum_f32", sizes: scanSizes, inputs: randomX(elem.F32),
		steps: "result: cumsum(x)", loop: one(cumsum[float32]),
	}, {
		name: "cumprod_f32", sizes: scanSizes,
		inputs: func(s size) []input { return x(factors(elem.F32, s.shape...)) },
		steps:  "result: cumprod(x)", loop: one(cumprod),
	}}
	rowsAndKeys := []*workload{{
		name: "argmin_rows", sizes: sizes("1000000x8 1000000x32 1000000x128 100000x1024 10000x16384 16x4000000"),
		inputs: randomX(elem.F32), steps: "result: argmin(x, axis=-1)", loop: eachMatrixRow(argmin[float32]),
	}, {
		name: "segment_sum", sizes: raggedSizes, inputs: randomList,
		steps: "result: sum(x, axis=-1)", loop: eachListRow(sum[float32]),
	}, {
		name: "segment_argmax", sizes: raggedSizes, inputs: randomList,
		steps: "result: argmax(x, axis=-1)", loop: eachListRow(argmax[float32]),
	}, {
		name: "segment_scan", sizes: raggedSizes, inputs: randomList,
		steps: "result: cumsum(x, axis=-1)", loop: mapListRows(cumsumInto[float32]),
	}, {
		name: "sort_pairs_u32", sizes: keySizes,
		inputs: func(s size) []input {
			return []input{array("k[n]", random(elem.U32, s.count())), array("v[n]", random(elem.U32, s.count()))}
		},
		steps: "sorted_k: sort(k); sorted_v: v[argsort(k)]", loop: sortPairs,
	}, {
		name: "topk", sizes: slices.Concat(keySizes, sizes("256x131072")), inputs: randomX(elem.F32),
		steps: fmt.Sprintf("top, at: topk(x, %d)", topCount), loop: topk,
	}, {
		name: "histogram_256", sizes: keySizes, inputs: randomX(elem.F32),
		steps: "result: histogram(x, 256, 0, 1)", loop: one(histogram),
	}}
	return slices.Concat(dense,
		argWorkloads(argmin[int8], argmax[int8], sizes("2^33")...),
		argWorkloads(argmin[int16], argmax[int16]),
		argWorkloads(argmin[int32], argmax[int32]),
		argWorkloads(argmin[int64], argmax[int64]),
		argWorkloads(argFirst(elem.Int128.Less), argFirst(func(a, b elem.Int128) bool { return b.Less(a) })),
		argWorkloads(argmin[float32], argmax[float32]),
		argWorkloads(argmin[float64], argmax[float64]),
		rowsAndKeys)
}

func argWorkloads[T elem.Native](lowest, highest func([]T) int64, more ...size) []*workload {
	t := elem.TypeOf[T]()
	arg := func(op string, loop func([]T) int64) *workload {
		return &workload{
			name: op + "_" + t.String(), sizes: slices.Concat(flatSizes, more), inputs: randomX(t),
			steps: "result: " + op + "(x)", loop: scalar(loop),
		}
	}
	return []*workload{arg("argmin", lowest), arg("argmax", highest)}
}

// x declares one input of that name.
func x(values recipe) []input { return []input{shaped("x", values)} }

func randomX(t elem.Type) func(size) []input {
	return func(s size) []input { return x(random(t, s.shape...)) }
}

func randomList(s size) []input { return []input{list("x", random(elem.F32, s.count()), rowsOf(s))} }

func argwhere(in arrays) arrays {
	shape := in[0].Shape
	var out []int64
	at := make([]int64, len(shape))
	for _, v := range slice[float32](in, 0) {
		if v != 0 {
			out = append(out, at...)
		}
		for axis := len(shape) - 1; axis >= 0; axis-- {
			if at[axis]++; at[axis] < int64(shape[axis]) {
				break
			}
			at[axis] = 0
		}
	}
	return arrays{exec.ArrayOf(out, len(out)/len(shape), len(shape))}
}

func findall(x []bool) (out []int64) {
	for i, v := range x {
		if v {
			out = append(out, int64(i))
		}
	}
	return out
}

func cumprod(x []float32) []float32 {
	out, total := make([]float32, len(x)), 1.0
	for i, v := range x {
		total *= float64(v)
		out[i] = float32(total)
	}
	return out
}

// argFirst makes a function that finds the value that comes before all others.
func argFirst(before func(a, b elem.Int128) bool) func([]elem.Int128) int64 {
	return func(x []elem.Int128) int64 {
		at := 0
		for i, v := range x {
			if before(v, x[at]) {
				at = i
			}
		}
		return int64(at)
	}
}

func sortPairs(in arrays) arrays {
	keys, values := slice[uint32](in, 0), slice[uint32](in, 1)
	packed := make([]uint64, len(keys))
	for i, key := range keys {
		packed[i] = uint64(key)<<32 | uint64(i)
	}
	slices.Sort(packed)
	sortedKeys, sortedValues := make([]uint32, len(keys)), make([]uint32, len(keys))
	for i, p := range packed {
		sortedKeys[i], sortedValues[i] = uint32(p>>32), values[uint32(p)]
	}
	return arrays{exec.ArrayOf(sortedKeys), exec.ArrayOf(sortedValues)}
}

const topCount = 100

func topk(in arrays) arrays {
	shape := slices.Clone(in[0].Shape)
	width := &shape[len(shape)-1]
	var values []float32
	var indices []int64
	for row := range slices.Chunk(slice[float32](in, 0), *width) {
		for _, at := range highest(row) {
			values, indices = append(values, row[at]), append(indices, int64(at))
		}
	}
	*width = min(*width, topCount)
	return arrays{exec.ArrayOf(values, shape...), exec.ArrayOf(indices, shape...)}
}

// highest returns the positions of the topCount highest values, highest first.
func highest(x []float32) (best []int) {
	for i, v := range x {
		rank := len(best)
		for rank > 0 && v > x[best[rank-1]] {
			rank--
		}
		if rank < topCount {
			best = slices.Insert(best[:min(len(best), topCount-1)], rank, i)
		}
	}
	return best
}

func histogram(x []float32) []int64 {
	counts := make([]int64, 256)
	for _, v := range x {
		counts[int(v*256)]++
	}
	return counts
}
