package vec

import (
	"math"
	"math/big"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

var addendKinds = map[string]func(random) float64{
	"normal":      func(r random) float64 { return r.NormFloat64() * 20 },
	"narrow":      func(r random) float64 { return float64(float32(r.NormFloat64())) },
	"wide":        func(r random) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(200)-100) },
	"any bits":    func(r random) float64 { return math.Float64frombits(r.Uint64() &^ (1 << fractionBits)) },
	"overflowing": func(random) float64 { return math.Nextafter(16, 0) },
	"tiny": func(r random) float64 {
		return math.Float64frombits(r.Uint64() & (1<<63 | 1<<56 - 1) * uint64(r.IntN(2)))
	},
}

// addOnEverySet checks the sums that each instruction set gives, with and without a copy, when the values are added some number of times.
func addOnEverySet[I int32 | int64](t *testing.T, name string, count int, at []I, values []float64, times int) {
	t.Helper()
	exact, want := make([]big.Float, count), make([]float64, count)
	for i, sum := range at {
		if uint64(sum) < uint64(count) {
			exact[sum].SetPrec(2200).Add(&exact[sum], big.NewFloat(values[i]))
		}
	}
	every, ones := make([]int64, count), make([]float64, count)
	for sum := range want {
		want[sum], _ = exact[sum].Mul(&exact[sum], big.NewFloat(float64(times))).Float64()
		every[sum], ones[sum] = int64(sum), 1
	}
	for level, s := range everySet {
		for _, copies := range []bool{false, true} {
			var a Adder
			cells, got := make([]int64, ir.AccumulatorCells(count, ir.SumWindows)), make([]float64, count)
			a.Bind(cells, count, ir.SumWindows)
			a.Start(new(Stripes), false, copies)
			a.kernels = s
			for range times {
				addExactly(&a, at, elem.Slice[uint64](elem.Bytes(values)))
			}
			a.Finish()
			a.Bind(cells, count, ir.SumWindows)
			a.Round(elem.F64, unsafe.Pointer(&got[0]), every, ones)
			require.Equal(t, want, got, "%s values into %d sums, on instruction set %d, copied %v", name, count, level, copies)
		}
	}
}

func TestSumsByKeyAreExactOnEverySet(t *testing.T) {
	for name, draw := range addendKinds {
		for _, count := range []int{1, 100, 300, sumsPerBlock + 50} {
			const n = 5003
			r, values := newRandom(count), make([]float64, n)
			scattered, runs := make([]int32, n), make([]int64, n)
			for i := range n {
				values[i], scattered[i] = draw(r), r.Int32N(int32(count)+2)-1
				if runs[i] = runs[max(i-1, 0)] + 1; r.IntN(30) == 0 {
					runs[i] = int64(count) - r.Int64N(100) + int64(r.IntN(20)/19)<<32
				}
			}
			addOnEverySet(t, name, count, scattered, values, 1)
			addOnEverySet(t, name, count, runs, values, 2)
		}
	}
}

func TestCellsThatFillUpCarryOver(t *testing.T) {
	const n, count = 1 << 12, maxReplicatedSums + 1
	one, rows, values := make([]int32, n), make([]int32, n), make([]float64, n)
	for _, sign := range []float64{1, -1} {
		for i := range n {
			rows[i], values[i] = int32(i%11), sign*math.Nextafter(16, 0)
		}
		addOnEverySet(t, "equal", count, one, values, 600)
		addOnEverySet(t, "equal", count, rows, values, 20)
	}
}
