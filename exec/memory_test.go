package exec_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/testdevice"
)

const smallLimit = 1 << 20

func TestImpossibleSizesAreRefused(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := compile(t, dev, expand)
		for _, counts := range [][]int64{{dev.Info().Memory / 2}, {1 << 45}, {math.MaxInt64}} {
			_, err := prog.Run(t.Context(), x(counts...))
			assert.ErrorIs(t, err, exec.ErrOutOfMemory)
			assert.ErrorContains(t, err, "memory")
		}
		_, err := exec.Alloc[int64](dev, 1<<40, 1<<40)
		assert.ErrorIs(t, err, exec.ErrOutOfMemory)
		assert.Equal(t, []int64{0, 1}, run(t, prog, x(2)))
	})
}

func TestLimitHoldsAndTheNextRunWorks(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog, data := compile(t, dev, cumsum), upload(t, dev, filled(50000, 1)...)
		held, err := prog.Run(t.Context(), exec.BindBuffer("x", data))
		require.NoError(t, err)
		_, err = prog.Run(t.Context(), exec.BindBuffer("x", data))
		require.ErrorIs(t, err, exec.ErrOutOfMemory)
		require.NoError(t, held.Close())
		assert.Len(t, run(t, prog, exec.BindBuffer("x", data)), 50000)
		usage := dev.Usage()
		assert.LessOrEqual(t, usage.InUse+usage.Pooled, usage.Limit)
	}, exec.MemoryLimit(smallLimit))
}

func TestFilterNeedsMemoryOnlyForWhatItKeeps(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := compile(t, dev, above)
		for _, kept := range []int{1, 28000, 2} { // 28,000 fit, but not with any to spare
			data := upload(t, dev, append(filled(100000-kept, 0), filled(kept, 1)...)...)
			y := run(t, prog, exec.BindBuffer("x", data))
			require.Len(t, y, kept)
			assert.EqualValues(t, 99999, y[kept-1])
			require.NoError(t, data.Close())
		}
	}, exec.MemoryLimit(smallLimit))
}

func TestPoolStaysSmallAsSizesGrow(t *testing.T) {
	dev := testdevice.CPU(t)
	const largest = 100 << 20
	for size := 1 << 20; size <= largest; size += size / 3 {
		b, err := exec.Alloc[uint8](dev, size)
		require.NoError(t, err)
		require.NoError(t, b.Close())
	}
	assert.Less(t, dev.Usage().Pooled, int64(largest*5/2))
	require.NoError(t, dev.Trim())
	assert.Zero(t, dev.Usage().Pooled)
}

func TestAllocShowsNothingOfEarlierRuns(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		require.NoError(t, upload(t, dev, 7, 7).Close())
		b, err := exec.Alloc[int64](dev, 2)
		require.NoError(t, err)
		assert.Equal(t, []int64{0, 0}, must(exec.Download[int64](b)))
	})
}

func TestForgottenResultsReturnToThePool(t *testing.T) {
	dev := testdevice.CPU(t)
	_, err := compile(t, dev, cumsum).Run(t.Context(), x(1, 2))
	require.NoError(t, err)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return dev.Usage().InUse == 0
	}, time.Minute, time.Millisecond)
}

func TestLargeCopiesArriveWhole(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		data := make([]int64, 1<<20+3)
		for i := range data {
			data[i] = int64(i)
		}
		got, err := exec.Download[int64](upload(t, dev, data...))
		require.NoError(t, err)
		assert.True(t, slices.Equal(data, got))
	})
}

func TestOutputsFeedTheNextRun(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		keep := func(prog *exec.Program, bindings ...exec.Binding) *exec.Buffer {
			res, err := prog.Run(t.Context(), bindings...)
			require.NoError(t, err)
			defer res.Close()
			defer prog.Close()
			b, err := res.Buffer("y")
			require.NoError(t, err)
			return b
		}
		sums, total := keep(compile(t, dev, cumsum), x(1, 2, 3)), keep(compile(t, dev, sum), x(1, 1))
		assert.Equal(t, []int64{1, 2}, run(t, compile(t, dev, above), exec.BindBuffer("x", sums), exec.BindBuffer("limit", total)))
	})
}

func TestIntoFillsTheCallersBuffer(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		for _, c := range []struct {
			prog *exec.Program
			want []int64
		}{
			{compile(t, dev, cumsum), []int64{4, 4, 9}},
			{compile(t, dev, above), []int64{0, 2}},
			{compile(t, dev, sum), []int64{9}},
			{compile(t, dev, same), []int64{4, 0, 5}},
		} {
			_, err := c.prog.Run(t.Context(), x(4, 0, 5), exec.Into("y", upload(t, dev, c.want[1:]...)))
			assert.ErrorIs(t, err, exec.ErrTooSmall)

			into := upload(t, dev, filled(len(c.want), -1)...)
			assert.Equal(t, c.want, run(t, c.prog, x(4, 0, 5), exec.Into("y", into)))
			got, err := exec.Download[int64](into)
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		}
	})
}

func TestMisusedBuffersAreTypedErrors(t *testing.T) {
	dev := testdevice.CPU(t)
	prog, data, gone := compile(t, dev, branches), upload(t, dev, 1, 2), upload(t, dev, 1, 2)
	require.NoError(t, gone.Close())
	for _, c := range []struct {
		want     error
		bindings []exec.Binding
	}{
		{exec.ErrClosed, []exec.Binding{exec.BindBuffer("x", gone)}},
		{exec.ErrClosed, []exec.Binding{x(1), exec.Into("y", gone)}},
		{exec.ErrOverlap, []exec.Binding{exec.Into("y", data), exec.BindBuffer("x", data)}},
		{exec.ErrOverlap, []exec.Binding{x(1), exec.Into("y", data), exec.Into("back", data)}},
		{exec.ErrWrongDevice, []exec.Binding{exec.BindBuffer("x", upload(t, testdevice.CPU(t), 1))}},
	} {
		_, err := prog.Run(t.Context(), c.bindings...)
		assert.ErrorIs(t, err, c.want)
	}
	assert.Equal(t, []int64{1, 3}, run(t, prog, exec.BindBuffer("x", data)))
	require.NoError(t, data.Close())
	assert.Zero(t, dev.Usage().InUse)
}

func TestClosingTheDeviceClosesEverything(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog, data := compile(t, dev, cumsum), upload(t, dev, 1)
		res, err := prog.Run(t.Context(), x(1))
		require.NoError(t, err)
		require.NoError(t, dev.Close())

		_, ran := prog.Run(t.Context(), x(1))
		_, read := res.Array("y")
		_, downloaded := data.Array()
		_, compiled := dev.Compile(graphOf(sum))
		for _, err := range []error{ran, read, downloaded, compiled, dev.Trim()} {
			assert.ErrorIs(t, err, exec.ErrClosed)
		}
		assert.NoError(t, errors.Join(res.Close(), data.Close(), prog.Close()))
	})
}
