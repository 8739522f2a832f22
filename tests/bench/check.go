package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// compare returns an error unless got is the array or list that is wanted. Floats may be off by slack.
func compare(got, want exec.Array, slack float64) error {
	if !slices.Equal(got.Shape, want.Shape) || len(got.Offsets) != len(want.Offsets) || got.Values.Type != want.Values.Type {
		return fmt.Errorf("got %v%v with %d levels, want %v%v with %d",
			got.Values.Type, got.Shape, len(got.Offsets), want.Values.Type, want.Shape, len(want.Offsets))
	}
	for level, offsets := range want.Offsets {
		if err := compareVectors(got.Offsets[level], offsets, 0); err != nil {
			return fmt.Errorf("offsets of level %d: %w", level, err)
		}
	}
	return compareVectors(got.Values, want.Values, slack)
}

func compareVectors(got, want host.Vector, slack float64) error {
	if got.Len() != want.Len() {
		return fmt.Errorf("got %d elements, want %d", got.Len(), want.Len())
	}
	if got.Type == want.Type && bytes.Equal(got.Data, want.Data) {
		return nil
	}
	// Most float sums here are of positive terms, so their error is bounded relative to the result.
	switch {
	case want.Type == elem.F32:
		return compareElements[float32, float32](got, want, 1e-5, slack)
	case want.Type == elem.F64:
		return compareElements[float64, float64](got, want, 1e-9, slack)
	case got.Type == elem.I64 && want.Type == elem.I32: // offsets may have either width
		return compareElements[int64, int32](got, want, 0, 0)
	}
	for i := range want.Len() {
		if got.At(i) != want.At(i) {
			return difference(got, want, i)
		}
	}
	return errors.New("the elements differ in type")
}

func compareElements[G, W number](got, want host.Vector, tolerance, slack float64) (err error) {
	gots, wants := elem.Slice[G](got.Data), elem.Slice[W](want.Data)
	var once sync.Once
	inParallel(len(wants), func(begin, end int) {
		for i := begin; i < end; i++ {
			g, w := float64(gots[i]), float64(wants[i])
			if near := g == w || math.Abs(g-w) <= slack || math.Abs(g/w-1) <= tolerance; !near && (!math.IsNaN(g) || !math.IsNaN(w)) {
				once.Do(func() { err = difference(got, want, i) })
				return
			}
		}
	})
	return err
}

func difference(got, want host.Vector, i int) error {
	return fmt.Errorf("element %d is %v, want %v", i, got.At(i), want.At(i))
}

// written returns what a run must write: each result's values, and then those of its offsets that
// are not an input's.
func written(in, results arrays) (vectors []host.Vector) {
	for _, result := range results {
		vectors = append(vectors, result.Values)
		for _, level := range result.Offsets {
			same := func(a exec.Array) bool { return unsafe.SliceData(a.Values.Data) == unsafe.SliceData(level.Data) }
			if !slices.ContainsFunc(in, same) {
				vectors = append(vectors, level)
			}
		}
	}
	return vectors
}

// sharingOffsets returns a list that, like a plain loop's, shares the offsets that an input already holds.
func sharingOffsets(a exec.Array, in arrays) exec.Array {
	for level, offsets := range a.Offsets {
		same := func(input exec.Array) bool {
			return input.Values.Type == elem.I32 && compareVectors(offsets, input.Values, 0) == nil
		}
		if i := slices.IndexFunc(in, same); i >= 0 {
			a.Offsets[level] = in[i].Values
		}
	}
	return a
}

// digest is a weighted sum of v, with which the peers check their own results.
func digest(v host.Vector) (total float64) {
	for i := range v.Len() {
		total += v.At(i).Float() * float64(1+i%251)
	}
	return total
}
