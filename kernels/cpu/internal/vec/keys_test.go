package vec

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/host"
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

func TestBinsThatAreFewOrMissTheCacheGetEveryValue(t *testing.T) {
	const n = 3*prefetchBatch + 1
	for _, bins := range []int{1, 5, maxSearchedBins + 1, cachedBytes/8 + 1} {
		r, narrow, wide, values := newRandom(bins), make([]uint8, n), make([]int64, n), make([]uint64, n)
		counts, sums := make([]uint64, bins), make([]uint64, bins)
		for i := range n {
			narrow[i], wide[i], values[i] = uint8(r.IntN(min(2*bins-1, 256))), r.Int64N(int64(bins)+2)-1, r.Uint64()
			if int(narrow[i]) < bins {
				counts[narrow[i]] += 3
			}
			if uint64(wide[i]) < uint64(bins) {
				sums[wide[i]] += values[i]
			}
		}
		got := make([]uint64, bins)
		accumulateBytes(got, unsafe.Pointer(&narrow[0]), n, []uint64{3}, false)
		require.Equal(t, counts, got, "%d bins", bins)
		clear(got)
		accumulateInBatches[int64](got, unsafe.Pointer(&wide[0]), n, values, false)
		require.Equal(t, sums, got, "%d bins", bins)
	}
}

func TestTheStepsOfAProbeAgree(t *testing.T) {
	sameOnEverySet(t, "probe", func(s *kernels, r random, n int) []elem.Scalar {
		words, held, hashes, homes, rows := make([]uint64, n), make([]uint64, n), make([]uint64, n), make([]int64, n), make([]int64, n)
		for i := range n {
			words[i], held[i], rows[i] = r.Uint64N(3)<<40, r.Uint64N(3)<<40, r.Int64N(9)-1
		}
		var multiplier, slots Splat
		multiplier.Set(elem.ScalarOf(r.Uint64() | 1))
		slots.Set(elem.ScalarOf(r.Uint64N(1 << 32)))
		s.hashWords(hashes, words, &multiplier)
		s.homes(homes, hashes, &slots)
		s.matches(words, held, rows)
		return slices.Concat(scalars(host.VectorOf(hashes)), scalars(host.VectorOf(homes)), scalars(host.VectorOf(rows)))
	})
}
