package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/pipeline"
)

// addRandomInputs gives random data, the same on every run, to the inputs that have none, and returns their names.
func (j *job) addRandomInputs(shapes map[string][]int) (names []string, err error) {
	missing := slices.DeleteFunc(slices.Clone(j.Inputs), func(input pipeline.Input) bool {
		_, ok := j.data.Arrays[input.Name]
		return ok
	})
	bytes := 0.0
	for _, input := range missing {
		bytes += bytesOf(input.Type, shapes[input.Name])
	}
	// A profile keeps a second copy of the inputs in the device's pool, which on the CPU is host memory too.
	if limit := min(j.device.Usage().Limit, hostmem.Total()/2); bytes > float64(limit) {
		return nil, fmt.Errorf("out of memory: random inputs may take %s, by the memory limit and half of the host's memory; "+
			"pass a smaller --size", report.Bytes(limit))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, input := range missing {
		if j.data.Arrays[input.Name], err = j.randomArray(random, input.Type, shapes[input.Name]); err != nil {
			return nil, fmt.Errorf("out of memory for the random input %s: %w; pass a smaller --size", input.Name, err)
		}
		names = append(names, input.Name)
	}
	return names, nil
}

// levelsOf returns how many levels of offsets hold a value of type t and of a shape.
func levelsOf(t pipeline.Type, shape []int) int {
	if t.Elem == elem.Str {
		return len(shape) - 1
	}
	return t.Depth
}

// elementsOf counts in a float, which cannot overflow.
func elementsOf(t pipeline.Type, shape []int) float64 {
	n := 1.0
	for _, size := range shape[levelsOf(t, shape):] {
		n *= float64(size)
	}
	return n
}

func bytesOf(t pipeline.Type, shape []int) float64 {
	bytes := elementsOf(t, shape) * float64(t.Elem.Size())
	for _, rows := range shape[:levelsOf(t, shape)] {
		bytes += float64((rows + 1) * elem.I64.Size())
	}
	return bytes
}

// allocate returns a vector that lasts as long as the job. It is outside Go's heap, where running out is fatal.
func (j *job) allocate(t elem.Type, n int) (host.Vector, error) {
	size := int64(n * t.Size())
	if err := hostmem.Check(size); err != nil {
		return host.Vector{}, err
	}
	memory, err := hostmem.Alloc(size)
	j.random = append(j.random, memory)
	return host.Vector{Type: t, Data: memory}, err
}

func (j *job) randomArray(random *rand.Rand, t pipeline.Type, shape []int) (a host.Array, err error) {
	if a.Values, err = j.allocate(t.Elem, int(elementsOf(t, shape))); err != nil {
		return a, err
	}
	for i := range a.Values.Len() {
		convert.Set(a.Values, i, randomScalar(random, t.Elem))
	}
	if levelsOf(t, shape) == 0 {
		a.Shape = shape
	}
	for level := range levelsOf(t, shape) {
		offsets, err := j.allocate(elem.I64, shape[level]+1)
		if err != nil {
			return a, err
		}
		spread := 1.0
		if level == t.Depth-1 && len(t.Vector) > 0 {
			spread = 0
		}
		fillOffsets(random, elem.Slice[int64](offsets.Data), shape[level+1], spread)
		a.Offsets = append(a.Offsets, offsets)
	}
	return a, nil
}

func randomScalar(random *rand.Rand, t elem.Type) elem.Scalar {
	switch {
	case t.Is(elem.Float):
		return elem.Real(t, float64(random.Float32()))
	case t == elem.Bool:
		return elem.Int(t, random.Int64N(2))
	case t == elem.Str: // one byte of it
		return elem.Int(elem.U8, 'a'+random.Int64N(26))
	case t == elem.Time:
		const decade = 3652 * 24 * time.Hour
		return elem.Int(t, random.Int64N(decade.Microseconds()))
	}
	// Small positive integers can serve as counts, divisors and indices.
	return elem.Int(t, 1+random.Int64N(99))
}

// fillOffsets divides items into rows of equal length, and then moves each boundary by up to half of spread rows.
func fillOffsets(random *rand.Rand, offsets []int64, items int, spread float64) {
	rows := len(offsets) - 1
	for row := 1; row < rows; row++ {
		offsets[row] = int64((float64(row) + (random.Float64()-0.5)*spread) * float64(items) / float64(rows))
	}
	offsets[rows] = int64(items)
}
