package vec

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
)

func TestSharedBinsGetWhatPrivateOnesDo(t *testing.T) {
	const bins = 20
	private, shared := BinnersOf(elem.I32)
	for _, n := range lengths[1:] {
		r, at, values := newRandom(n), []int32{}, make([]uint64, n)
		for _, end := range r.ends(n, 5) {
			for index := r.Int32N(bins+4) - 2; len(at) < int(end); {
				values[len(at)] = r.Uint64()
				at = append(at, index)
			}
		}
		for _, values := range [][]uint64{values, values[:1]} {
			for _, greatest := range []bool{false, true} {
				var want, got [bins]uint64
				private(want[:], unsafe.Pointer(&at[0]), n, values, greatest)
				shared(got[:], unsafe.Pointer(&at[0]), n, values, greatest)
				require.Equal(t, want, got, "%d indices and %d values, greatest %v", n, len(values), greatest)
			}
		}
	}
}
