package main

import (
	"fmt"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

// surveyWorkloads are the part of the survey that has plain loops, and the largest sizes.
func surveyWorkloads() []*workload {
	primes := sizes("10007 1000003 67108879")
	matrices := sizes("30000001x1 20000003x3 2000003x33 60013x1000 6x10000019")
	flat := func(name string, t elem.Type, steps string, loop func(arrays) arrays) *workload {
		return &workload{name: name, sizes: primes, inputs: randomX(t), steps: "result: " + steps, loop: loop}
	}
	matrix := func(name, steps string, loop func(arrays) arrays) *workload {
		return &workload{name: name, sizes: matrices, inputs: randomX(elem.F32), steps: "result: " + steps, loop: loop}
	}
	filter := func(name string, share float32) *workload {
		return flat(name, elem.F32, fmt.Sprintf("x[x < %v]", share), one(keepBelow(share)))
	}
	changing := flat("cumsum_changing_size", elem.F32, "cumsum(x)", one(cumsum[float32]))
	changing.varies = true

	return []*workload{
		flat("map", elem.F32, "2 * x + 1", one(twicePlusOne[float32])),
		flat("map_u8", elem.U8, "2 * x + 1", one(twicePlusOne[uint8])),
		flat("sum_f32", elem.F32, "sum(x)", scalar(sum[float32])),
		flat("sum_f64", elem.F64, "sum(x)", scalar(sum[float64])),
		flat("sum_u8", elem.U8, "sum(x)", scalar(sumBytes)),
		flat("cumsum_i8", elem.I8, "cumsum(x, dtype=i8)", one(wrappingCumsum[int8])),
		flat("cumsum_i64", elem.I64, "cumsum(x)", one(wrappingCumsum[int64])),
		flat("cumsum_f64", elem.F64, "cumsum(x)", one(cumsum[float64])),
		flat("cumsum_reverse", elem.F32, "cumsum(x, reverse=True)", one(reverseCumsum)),
		flat("sum_unaligned", elem.F32, "sum(x[1:])", scalar(func(x []float32) float32 { return sum(x[1:]) })),
		flat("cumsum_unaligned", elem.F32, "cumsum(x[1:])", one(func(x []float32) []float32 { return cumsum(x[1:]) })),
		changing,
		filter("filter_few", 0.001),
		filter("filter_most", 0.999),
		matrix("sum_rows", "sum(x, axis=1)", eachMatrixRow(sum[float32])),
		matrix("sum_columns", "sum(x, axis=0)", sumColumns),
		matrix("cumsum_rows", "cumsum(x, axis=1)", cumsumRows),
		matrix("cumsum_columns", "cumsum(x, axis=0)", cumsumColumns),
		{
			name: "histogram_equal", sizes: primes, inputs: func(s size) []input { return x(below(elem.F32, 1, s.shape...)) },
			steps: "result: histogram(x, 256, 0, 1)", loop: one(histogram),
		},
	}
}

func twicePlusOne[T number](x []T) []T {
	out := make([]T, len(x))
	for i, v := range x {
		out[i] = 2*v + 1
	}
	return out
}

func sumBytes(x []uint8) (total uint64) {
	for _, v := range x {
		total += uint64(v)
	}
	return total
}

func wrappingCumsum[T int8 | int64](x []T) []T {
	out := make([]T, len(x))
	var total T
	for i, v := range x {
		total += v
		out[i] = total
	}
	return out
}

func reverseCumsum(x []float32) []float32 {
	out, total := make([]float32, len(x)), 0.0
	for i, v := range slices.Backward(x) {
		total += float64(v)
		out[i] = float32(total)
	}
	return out
}

func keepBelow(limit float32) func([]float32) []float32 {
	return func(x []float32) (out []float32) {
		for _, v := range x {
			if v < limit {
				out = append(out, v)
			}
		}
		return out
	}
}

func sumColumns(in arrays) arrays {
	width := in[0].Shape[1]
	totals := make([]float64, width)
	for row := range slices.Chunk(slice[float32](in, 0), width) {
		for column, v := range row {
			totals[column] += float64(v)
		}
	}
	out := make([]float32, width)
	for column, total := range totals {
		out[column] = float32(total)
	}
	return arrays{exec.ArrayOf(out)}
}

func cumsumRows(in arrays) arrays {
	x, width := slice[float32](in, 0), in[0].Shape[1]
	out := make([]float32, len(x))
	for start := 0; start < len(x); start += width {
		cumsumInto(out[start:], x[start:][:width])
	}
	return arrays{exec.ArrayOf(out, in[0].Shape...)}
}

func cumsumColumns(in arrays) arrays {
	x, width := slice[float32](in, 0), in[0].Shape[1]
	out, totals := make([]float32, 0, len(x)), make([]float64, width)
	for row := range slices.Chunk(x, width) {
		for column, v := range row {
			totals[column] += float64(v)
			out = append(out, float32(totals[column]))
		}
	}
	return arrays{exec.ArrayOf(out, in[0].Shape...)}
}
