package cpu

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/panics"
)

func useCores(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func generate[T any](n int, next func(*rand.Rand) T) []T {
	r, x := rand.New(rand.NewPCG(uint64(n), 2)), make([]T, n)
	for i := range x {
		x[i] = next(r)
	}
	return x
}

// checkRowFolds scans and reduces rows, each given as its positions, by an operator for which order matters.
func checkRowFolds(t *testing.T, s *sketch, n int, rows [][]int) {
	x := generate(2*n, func(r *rand.Rand) uint32 { return r.Uint32() | 1 })
	a, b := x[:n], x[n:]
	fold := instr{Code: fusion.Reduce, Operator: s.composing(), Args: []*instr{load(s, a), load(s, b)}}
	totals := store[uint32](s, s.secondField(fusion.InPerRow, fold), len(rows))
	fold.Code, fold.ByRow, fold.Exclusive = fusion.Scan, true, true
	scanned := store[uint32](s, s.secondField(fusion.InItems, fold), n)
	sum := instr{Code: fusion.Reduce, Type: elem.U32, Operator: summing, Args: fold.Args[1:]}
	sums := store[uint32](s, s.add(fusion.InPerRow, sum), len(rows))
	require.Nil(t, s.run(t))

	wantTotals, wantSums, wantScanned := make([]uint32, len(rows)), make([]uint32, len(rows)), make([]uint32, n)
	for r, row := range rows {
		for _, i := range row {
			wantTotals[r], wantSums[r] = wantTotals[r]*a[i]+b[i], wantSums[r]+b[i]
		}
		if s.Reverse {
			slices.Reverse(row)
		}
		running := uint32(0)
		for _, i := range row {
			wantScanned[i], running = running, running*a[i]+b[i]
		}
	}
	assert.True(t, slices.Equal(wantTotals, totals), "totals")
	assert.True(t, slices.Equal(wantSums, sums), "sums")
	assert.True(t, slices.Equal(wantScanned, scanned), "scan")
}

func TestRowsAlongAnAxisKeepTheirOrder(t *testing.T) {
	useCores(t, 4)
	for _, dims := range []shape{
		{1, 0, 5}, {3000, 0, 1}, {0, 4, 4}, {1, 1, 1}, {9001, 3, 1}, {2, 70001, 1}, {70, 2100, 1}, {5003, 4, 3},
		{2, 30011, 3}, {1, 3001, 33}, {2, 70, 1000}, {2, 5, 9001}, {3, 40, 9}, {65, 800, 3},
	} {
		for _, reverse := range []bool{false, true} {
			t.Run(fmt.Sprint(dims, reverse), func(t *testing.T) {
				s, rows := newSketch(dims.size()), make([][]int, dims.slabs*dims.cols)
				s.Reverse = reverse
				s.Rows = &fusion.Rows{Count: s.index(len(rows)), Width: s.index(dims.lines), Stride: s.index(dims.cols), Strided: dims.cols > 1}
				for i := range dims.size() {
					r := i/(dims.lines*dims.cols)*dims.cols + i%dims.cols
					rows[r] = append(rows[r], i)
				}
				checkRowFolds(t, s, dims.size(), rows)
			})
		}
	}
}

func TestRowsAtOffsetsKeepTheirOrder(t *testing.T) {
	useCores(t, 4)
	for name, lengths := range map[string][]int{
		"none":  nil,
		"giant": {0, 100003, 0},
		"tiny":  generate(30000, func(r *rand.Rand) int { return r.IntN(4) }),
		"empty": generate(100000, func(r *rand.Rand) int { return r.IntN(20000) / 19999 * 9000 }),
	} {
		t.Run(name, func(t *testing.T) {
			offsets, rows, n := []int32{0}, make([][]int, len(lengths)), 0
			for r, length := range lengths {
				for range length {
					rows[r], n = append(rows[r], n), n+1
				}
				offsets = append(offsets, int32(n))
			}
			s := newSketch(n)
			s.rowsAt(host.VectorOf(offsets))
			checkRowFolds(t, s, n, rows)
		})
	}
}

func TestGarbageOffsetsStillVisitEveryPositionAndRowOnce(t *testing.T) {
	useCores(t, 4)
	const n, count = 200000, 50000
	for _, garbage := range []func(*rand.Rand) int64{
		func(r *rand.Rand) int64 { return r.Int64N(n) },
		func(r *rand.Rand) int64 { return int64(r.Uint64()) },
		func(*rand.Rand) int64 { return math.MinInt64 },
	} {
		s := newSketch(n)
		s.rowsAt(host.VectorOf(generate(count+1, garbage)))
		position, id := s.position(), s.item(instr{Code: fusion.RowID, Type: elem.Index})
		store[int64](s, s.item(instr{Code: fusion.Scan, Type: elem.Index, Operator: summing, ByRow: true, Args: []*instr{id}}), n)
		sum := instr{Code: fusion.Reduce, Type: elem.Index, Operator: summing, Args: []*instr{position}}
		total := store[int64](s, s.add(fusion.InFinal, sum), 1)
		rows := store[int64](s, s.add(fusion.InPerRow, instr{Code: fusion.Position, Type: elem.Index}), count)
		require.Nil(t, s.run(t))
		assert.Equal(t, int64(n*(n-1)/2), total[0])
		assert.True(t, slices.IsSorted(rows) && len(slices.Compact(rows)) == count)
	}
}

func TestAccessesStayInsideTheirBuffers(t *testing.T) {
	s := newSketch(6)
	x := []int32{9, 1, 2, 3, 9}[1:4]
	out := store[int32](s, load(s, x, s.index(-1)), 7)
	s.memory[len(s.memory)-1] = host.VectorOf(out[:3])
	whole := store[int32](s, load(s, x, s.index(-1)), 6)
	require.Nil(t, s.run(t))
	assert.Equal(t, []int32{0, 1, 2, 0, 0, 0, 0}, out)
	assert.Equal(t, []int32{0, 1, 2, 3, 0, 0}, whole)
}

func TestAChoiceOfLoadsHoldsInTilesThatTakeOneOrBoth(t *testing.T) {
	const n, turn = 100000, 50001
	x, y := generate(n, (*rand.Rand).Int32), generate(n+1, (*rand.Rand).Int32)
	s := newSketch(n)
	chosen := s.apply(elem.Where, elem.I32, s.apply(elem.Lt, elem.Bool, s.position(), s.index(turn)), load(s, x), load(s, y))
	got := store[int32](s, s.apply(elem.Neg, elem.I32, s.apply(elem.Neg, elem.I32, chosen)), n)
	want := slices.Concat(x[:turn], y[turn:n])
	require.Nil(t, s.run(t))
	assert.True(t, slices.Equal(want, got))
	assert.True(t, slices.Equal(want, slices.Concat(x[:turn], y[turn:n])), "the inputs changed")
}

func TestTheLeastCheckAndThenPositionIsReported(t *testing.T) {
	useCores(t, 4)
	s := newSketch(1 << 21)
	position := s.position()
	for check, from := range []int{1 << 21, 1500001, 7} {
		bad, value := s.apply(elem.Ge, elem.Bool, position, s.index(from)), s.apply(elem.Neg, elem.Index, position)
		s.item(instr{Code: fusion.Check, Index: check, Args: []*instr{bad, position, value}})
	}
	assert.Equal(t, &Failure{Check: 1, Position: 1500001, Values: [2]int64{-1500001}}, s.run(t))
}

func TestPositionsPassTwoToThe32(t *testing.T) {
	if testing.Short() || math.MaxInt == math.MaxInt32 {
		t.Skip("visits 2^32 positions")
	}
	n := math.MaxInt>>31 + 1000
	s := newSketch(n)
	position := s.position()
	late := s.apply(elem.Gt, elem.Bool, position, s.index(n-3))
	rank := s.item(instr{Code: fusion.Rank, Type: elem.Index, Mask: s.apply(elem.Ne, elem.Bool, position, s.index(5))})
	s.item(instr{Code: fusion.Check, Args: []*instr{late, position, rank}})
	assert.Equal(t, &Failure{Position: int64(n - 2), Values: [2]int64{int64(n - 3)}}, s.run(t))
}

func runningSum(x []float32) (s *sketch, sums, total []float32) {
	s = newSketch(len(x))
	fold := instr{Code: fusion.Scan, Type: elem.F32, Operator: summing, Args: []*instr{load(s, x)}}
	sums = store[float32](s, s.item(fold), len(x))
	fold.Code = fusion.Reduce
	return s, sums, store[float32](s, s.add(fusion.InFinal, fold), 1)
}

func TestConcurrentRunsOnManyCoresGiveTheBitsOfOne(t *testing.T) {
	x := generate(500009, func(r *rand.Rand) float32 { return float32(r.NormFloat64() * math.Exp(r.Float64()*60)) })
	useCores(t, 1)
	s, wantSums, wantTotal := runningSum(x)
	s.run(t)

	useCores(t, 8)
	k := Compile(&s.Program)
	var runs sync.WaitGroup
	for range 6 {
		runs.Go(func() {
			own, sums, total := runningSum(x)
			_, err := runOnce(t.Context(), k, own.memory)
			assert.NoError(t, err)
			assert.True(t, slices.Equal(wantSums, sums))
			assert.Equal(t, wantTotal, total)
		})
	}
	runs.Wait()
}

// A helper may reach a run when it is over, or when it has begun again on other data.
func TestLateHelpersJoinOnlyTheWorkAtHand(t *testing.T) {
	useCores(t, 8)
	x := make([]float32, 1<<17)
	s, sums, total := runningSum(x)
	k := Compile(&s.Program)
	for i := range 300 {
		x[i*400]++
		_, err := runOnce(t.Context(), k, s.memory)
		require.NoError(t, err)
		require.EqualValues(t, i+1, total[0])
		require.Equal(t, total[0], sums[len(x)-1])
	}
}

// expiring is a context that is cancelled after being asked some number of times.
type expiring struct {
	context.Context
	left atomic.Int64
}

func (c *expiring) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingEndsAnEndlessRun(t *testing.T) {
	useCores(t, 4)
	s := newSketch(math.MaxInt >> 3)
	sums := s.item(instr{Code: fusion.Scan, Type: elem.Index, Operator: summing, Args: []*instr{s.position()}})
	s.add(fusion.InFinal, instr{Code: fusion.Reduce, Type: elem.Index, Operator: summing, Args: []*instr{sums}})
	k := Compile(&s.Program)
	for range 3 {
		ctx := &expiring{Context: t.Context()}
		ctx.left.Store(50)
		_, err := runOnce(ctx, k, nil)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestAPanicInOneWorkerEndsTheRunWithAnError(t *testing.T) {
	useCores(t, 4)
	s := newSketch(math.MaxInt >> 3)
	s.item(instr{Code: fusion.Scan, Type: elem.Index, Operator: summing, Args: []*instr{s.position()}})
	k := Compile(&s.Program)
	k.steps[eachTile] = slices.Insert(k.steps[eachTile], 0, func(w *worker) {
		if w.tile.block == 20 {
			panic("before its turn")
		}
	})
	for range 3 {
		_, err := runOnce(t.Context(), k, nil)
		require.ErrorIs(t, err, panics.ErrInternal)
		assert.ErrorContains(t, err, "before its turn")
	}
}

func TestAScanOfCountlessEmptyRowsEnds(t *testing.T) {
	s := newSketch(0)
	s.Rows = &fusion.Rows{Count: s.index(math.MaxInt >> 3), Width: s.index(0), Stride: s.index(1)}
	s.item(instr{Code: fusion.Scan, Type: elem.Index, Operator: summing, ByRow: true, Args: []*instr{s.position()}})
	assert.Nil(t, s.run(t))
}

func TestASumOfF64OverflowsOnlyIfThePlainLoopDoes(t *testing.T) {
	x := append(slices.Repeat([]float64{math.MaxFloat64, -math.MaxFloat64}, 50_000), 7)
	s := newSketch(len(x))
	sum := store[float64](s, s.add(fusion.InFinal, instr{Code: fusion.Reduce, Type: elem.F64, Operator: summing, Args: []*instr{load(s, x)}}), 1)
	s.run(t)
	assert.Equal(t, []float64{7}, sum)
}

func TestASmallRunLeavesNoGarbage(t *testing.T) {
	s, _, _ := runningSum(make([]float32, 1000))
	k := Compile(&s.Program)
	r, ctx := newRun(k), t.Context() // the race detector makes a pool drop what it holds
	assert.Zero(t, testing.AllocsPerRun(20, func() {
		r.bind(ctx, nil, s.memory)
		_, _ = r.execute()
		r.unbind()
	}))
}

// A loop runs one launch again and again, on lengths and values that the turn before has left in memory.
func TestALaunchRunsAgainOnWhatItsBuffersNowHold(t *testing.T) {
	useCores(t, 4)
	for _, fixed := range []bool{false, true} {
		for _, lengths := range [][]int{{100, 7, 100, 0, 9}, {300_000, 5, 200_000, 300_000}} {
			s, x, length := newSketch(lengths[0]), make([]int64, lengths[0]), []int64{0}
			if !fixed {
				from := s.buffer(elem.Index, fusion.Temporary, host.VectorOf(length))
				s.Len = s.add(fusion.InUniform, instr{Code: fusion.Gather, Type: elem.Index, Buffer: from, Args: []*instr{s.index(0)}})
			}
			negative := s.apply(elem.Lt, elem.Bool, load(s, x), s.constant(elem.Int(elem.I64, 0)))
			s.item(instr{Code: fusion.Check, Args: []*instr{negative, s.position()}})
			count := store[int64](s, s.add(fusion.InFinal, instr{Code: fusion.Count, Type: elem.Index}), 1)
			launch := Compile(&s.Program).Bind(t.Context(), nil, s.memory)
			for turn, n := range lengths {
				length[0], x[2] = int64(n), -int64(turn%2)
				if fixed {
					n = len(x)
				}
				failure, err := launch.Run()
				require.NoError(t, err)
				assert.Equal(t, x[2] < 0 && n > 2, failure != nil, "turn %d", turn)
				assert.EqualValues(t, n, count[0], "turn %d", turn)
			}
			launch.Release()
		}
	}
}

// The workers have copies of the smaller array, and share the larger.
func TestUpdatesOnManyCoresCombineEveryValue(t *testing.T) {
	useCores(t, 4)
	const n = 200_003
	values := generate(n, (*rand.Rand).Int32)
	for _, bins := range []int32{1001, 3 * cachedBins} {
		at := generate(n+1, func(r *rand.Rand) int32 { return r.Int32N(bins+2) - 1 })
		for _, op := range []elem.Op{elem.Min, elem.Max, elem.Add} {
			s, got := newSketch(n), generate(int(bins), (*rand.Rand).Int32)
			want := slices.Clone(got)
			for i, value := range values {
				if 0 <= at[i] && at[i] < bins {
					want[at[i]] = combine(op, want[at[i]], value)
				}
			}
			to := s.buffer(elem.I32, fusion.Temporary, host.VectorOf(got))
			s.item(instr{Code: fusion.Scatter, Op: op, Buffer: to, Args: []*instr{load(s, at), load(s, values)}})
			require.Nil(t, s.run(t))
			assert.True(t, slices.Equal(want, got), "%v into %d", op, bins)
		}
	}
}

// The two histograms share one packed copy of the keys.
func TestDigitsAreCountedUnderAMask(t *testing.T) {
	useCores(t, 4)
	const n = 200_003
	s, x := newSketch(n), generate(n, func(r *rand.Rand) int32 { return r.Int32N(1<<16) - 1<<14 })
	keys := load(s, x)
	mask := s.apply(elem.Ge, elem.Bool, keys, s.constant(elem.Int(elem.I32, 0)))
	var got, want [2][ir.Radix]uint64
	for i := range got {
		digits := s.apply(elem.Cast, elem.U8, s.apply(elem.Shr, elem.I32, keys, s.constant(elem.Int(elem.I32, int64(8*i)))))
		to := s.buffer(elem.U64, fusion.Temporary, host.VectorOf(got[i][:]))
		s.item(instr{Code: fusion.AtomicScatter, Op: elem.Add, Buffer: to, Mask: mask, Args: []*instr{digits, s.constant(elem.Int(elem.U64, 1))}})
		for _, key := range x {
			if key >= 0 {
				want[i][uint8(key>>(8*i))]++
			}
		}
	}
	require.Nil(t, s.run(t))
	assert.Equal(t, want, got)
}

// Most tiles here have a single digit, and some have two.
func TestAPassOfARadixSortIsStable(t *testing.T) {
	useCores(t, 4)
	const n = 500_003
	s, x, digits, counts, got := newSketch(n), make([]int32, n), make([]uint8, n), make([]int64, ir.Radix), make([]int32, n)
	for i := range x {
		x[i], digits[i] = int32(i), uint8(i/90_001*2%3)
		counts[digits[i]]++
	}
	rank := instr{Code: fusion.RadixRank, Type: elem.Index, Buffer: s.buffer(elem.I64, fusion.Temporary, host.VectorOf(counts)), Args: []*instr{load(s, digits)}}
	s.item(instr{Code: fusion.Scatter, Buffer: s.buffer(elem.I32, fusion.Output, host.VectorOf(got)), Args: []*instr{s.item(rank), load(s, x)}})
	require.Nil(t, s.run(t))
	slices.SortStableFunc(x, func(a, b int32) int { return int(digits[a]) - int(digits[b]) })
	assert.True(t, slices.Equal(x, got))
}
