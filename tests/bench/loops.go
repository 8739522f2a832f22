package main

import (
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

// The parts that the workloads' plain loops share.

type number interface {
	int8 | int16 | int32 | int64 | uint8 | float32 | float64
}

// slice returns the elements of input i.
func slice[T elem.Native](in arrays, i int) []T { return elem.Slice[T](in[i].Values.Data) }

// one turns a function from a slice to a slice into a workload's loop.
func one[In, Out elem.Native](f func([]In) []Out) func(arrays) arrays {
	return func(in arrays) arrays { return arrays{exec.ArrayOf(f(slice[In](in, 0)))} }
}

// scalar turns a function from a slice to a value into a workload's loop.
func scalar[In, Out elem.Native](f func([]In) Out) func(arrays) arrays {
	return func(in arrays) arrays { return arrays{exec.ScalarOf(f(slice[In](in, 0)))} }
}

// eachMatrixRow makes a loop that gives f of each row of a matrix.
func eachMatrixRow[T elem.Native](f func(row []float32) T) func(arrays) arrays {
	return func(in arrays) arrays {
		x, width := slice[float32](in, 0), in[0].Shape[1]
		out := make([]T, in[0].Shape[0])
		for row := range out {
			out[row] = f(x[row*width:][:width])
		}
		return arrays{exec.ArrayOf(out)}
	}
}

// eachListRow makes a loop that gives f of each row of a list.
func eachListRow[T elem.Native](f func(row []float32) T) func(arrays) arrays {
	return func(in arrays) arrays {
		offsets, x := slice[int32](in, 0), slice[float32](in, 1)
		out := make([]T, len(offsets)-1)
		for row := range out {
			out[row] = f(x[offsets[row]:offsets[row+1]])
		}
		return arrays{exec.ArrayOf(out)}
	}
}

// mapListRows makes a loop that gives a list of the same shape, with each row filled by f.
func mapListRows(f func(out, row []float32)) func(arrays) arrays {
	return func(in arrays) arrays {
		offsets, x := slice[int32](in, 0), slice[float32](in, 1)
		out := make([]float32, len(x))
		for row, end := range offsets[1:] {
			if begin := offsets[row]; begin < end {
				f(out[begin:end], x[begin:end])
			}
		}
		return arrays{exec.ListOf(out, offsets)}
	}
}

func sum[T float32 | float64](x []T) T {
	total := 0.0
	for _, v := range x {
		total += float64(v)
	}
	return T(total)
}

func cumsumInto[T float32 | float64](out, x []T) {
	total := 0.0
	for i, v := range x {
		total += float64(v)
		out[i] = T(total)
	}
}

func cumsum[T float32 | float64](x []T) []T {
	out := make([]T, len(x))
	cumsumInto(out, x)
	return out
}

func argmin[T number](x []T) int64 {
	at, lowest := 0, x[0]
	for i, v := range x {
		if v < lowest {
			at, lowest = i, v
		}
	}
	return int64(at)
}

// argmax gives -1 for an empty slice.
func argmax[T number](x []T) int64 {
	if len(x) == 0 {
		return -1
	}
	at, highest := 0, x[0]
	for i, v := range x {
		if v > highest {
			at, highest = i, v
		}
	}
	return int64(at)
}
