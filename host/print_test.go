package host

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnArrayPrintsItsValues(t *testing.T) {
	long := make([]int16, 2000)
	for i := range long {
		long[i] = int16(i)
	}
	for want, a := range map[string]Array{
		"[]":                               {},
		"0.1":                              {Values: VectorOf([]float32{0.1})},
		"[[true] [false]]":                 {Values: VectorOf([]bool{true, false}), Shape: []int{2, 1}},
		"[[1 2] [] [3]]":                   {Values: VectorOf([]uint8{1, 2, 3}), Offsets: []Vector{VectorOf([]int32{0, 2, 2, 3})}},
		"[0 1 2 ... 1997 1998 1999]":       {Values: VectorOf(long), Shape: []int{2000}},
		"[[] [] [] ... [] [] []]":          {Values: VectorOf(long[:0]), Shape: []int{1 << 30, 0}},
		"[[0] [1 2 3 ... 1997 1998 1999]]": {Values: VectorOf(long), Offsets: []Vector{VectorOf([]int64{0, 1, 2000})}},
	} {
		assert.Equal(t, want, fmt.Sprint(a))
	}
}
