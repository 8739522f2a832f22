package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
)

func TestSearchCountsWhatComesBeforeKeysNearAndFar(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(n, low, choices int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(low + r.IntN(choices))
		}
		return values
	}
	for range 300 {
		sorted := append(slices.Sorted(slices.Values(draw(r.IntN(200), 0, 100))), []float64{math.NaN()}[:r.IntN(2)]...)
		keys := draw(150, r.IntN(110)-5, 1<<r.IntN(8))
		keys[r.IntN(len(keys))] = math.NaN()
		for _, orEqual := range []bool{false, true} {
			want, got := make([]int64, len(keys)), make([]int64, len(keys))
			for i, key := range keys {
				for _, e := range sorted {
					want[i] += bit(e < key || math.IsNaN(key) && !math.IsNaN(e) || orEqual && (e == key || math.IsNaN(key)))
				}
			}
			SearchOf(elem.F64)(got, unsafe.Pointer(&keys[0]), unsafe.Pointer(unsafe.SliceData(sorted)), len(sorted), orEqual)
			require.Equal(t, want, got)
		}
	}
}
