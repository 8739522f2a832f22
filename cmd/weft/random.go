package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/pipeline"
)

// invent gives random data, the same on every run, to the inputs that have none, and names them.
func (j *job) invent(shapes map[string][]int) (names []string, err error) {
	missing := slices.DeleteFunc(slices.Clone(j.Inputs), func(input pipeline.Input) bool {
		_, ok := j.data.Arrays[input.Name]
		return ok
	})
	bytes := 0.0
	for _, input := range missing {
		bytes += elementsOf(input.Type, shapes[input.Name]) * float64(input.Type.Elem.Size())
	}
	// A profile also keeps a copy of the inputs in the device's pool.
	if most := hostmem.Total() / 2; bytes > float64(most) {
		return nil, fmt.Errorf("out of memory: random inputs may take %s, half of this machine's memory; pass a smaller --size", report.Bytes(most))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, input := range missing {
		j.data.Arrays[input.Name] = randomArray(random, input.Type, shapes[input.Name])
		names = append(names, input.Name)
	}
	return names, nil
}

// elementsOf counts in a float, which cannot overflow.
func elementsOf(t pipeline.Type, shape []int) float64 {
	n := 1.0
	for _, size := range shape[t.Depth:] {
		n *= float64(size)
	}
	return n
}

func randomArray(random *rand.Rand, t pipeline.Type, shape []int) host.Array {
	a := host.Array{Values: convert.NewVector(t.Elem, int(elementsOf(t, shape)))}
	for i := range a.Values.Len() {
		convert.Set(a.Values, i, randomScalar(random, t.Elem))
	}
	if t.Depth == 0 {
		a.Shape = shape
	}
	for level := range t.Depth {
		a.Offsets = append(a.Offsets, randomOffsets(random, shape[level], shape[level+1]))
	}
	return a
}

func randomScalar(random *rand.Rand, t elem.Type) elem.Scalar {
	switch {
	case t.Is(elem.Float):
		return elem.Real(t, float64(random.Float32()))
	case t == elem.Bool:
		return elem.Int(t, random.Int64N(2))
	}
	// Small positive integers can serve as counts, divisors and indices.
	return elem.Int(t, 1+random.Int64N(99))
}

// randomOffsets moves each boundary between even rows by up to half a row.
func randomOffsets(random *rand.Rand, rows, items int) host.Vector {
	offsets := make([]int64, rows+1)
	for row := 1; row < rows; row++ {
		offsets[row] = int64((float64(row) + random.Float64() - 0.5) * float64(items) / float64(rows))
	}
	offsets[rows] = int64(items)
	return host.VectorOf(offsets)
}
