package exec_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/primitives"
)

const tightLimit = 64 << 10

// sawtooth returns several times more data than tightLimit holds.
func sawtooth() []int64 {
	data := make([]int64, tightLimit/2)
	for i := range data {
		data[i] = int64(i % 4)
	}
	return data
}

func piecesOf(name string, arrays ...exec.Array) iter.Seq2[exec.Piece, error] {
	return func(yield func(exec.Piece, error) bool) {
		for _, a := range arrays {
			if !yield(exec.Piece{name: a}, nil) {
				return
			}
		}
	}
}

func TestSlicesBeyondTheLimitRunAsIfTheyFitted(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		repeats := func(x graph.Value[int64]) graph.Value[int64] { return expand(x.Mul(x).Mul(x)) }
		for _, y := range []func(graph.Value[int64]) graph.Value[int64]{cumsum, sum, above, repeats} {
			want, prog := run(t, compile(t, testdevice.CPU(t), y), x(sawtooth()...)), compile(t, dev, y)
			assert.True(t, slices.Equal(want, run(t, prog, x(sawtooth()...))))
			started, err := readY(prog.Start(t.Context(), x(sawtooth()...)).Wait())
			require.NoError(t, err)
			assert.True(t, slices.Equal(want, started))
			require.NoError(t, prog.Close())
			assert.Zero(t, dev.Usage().InUse)
		}
	}, exec.MemoryLimit(tightLimit))
}

func TestRowsOfNoWidthAreCutToo(t *testing.T) {
	g := graph.New()
	in := graph.Input[int64](g, "x", "n", "m")
	graph.Output("y", in.Sum(graph.Axis(1)))
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := must(dev.Compile(g))
		assert.True(t, slices.Equal(filled(33000, 0), run(t, prog, exec.Bind(in, nil, 33000, 0))))
		_, err := prog.Run(t.Context(), exec.Bind(in, nil, 1<<44, 0))
		assert.ErrorIs(t, err, exec.ErrOutOfMemory)
	}, exec.MemoryLimit(tightLimit))
}

func TestAScanOfCountlessEmptyRowsEnds(t *testing.T) {
	g := graph.New()
	in := graph.Input[float32](g, "x", "n", "m")
	out := graph.Output("y", in.CumSum(graph.Axis(1)))
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		res, err := must(dev.Compile(g)).Run(t.Context(), exec.Bind(in, nil, 1<<40, 0))
		require.NoError(t, err)
		assert.Equal(t, []int{1 << 40, 0}, must(exec.ShapeOf(res, out)))
	})
}

// The small input fits under most of these limits, and its running sum under few.
func TestMoreMemoryNeverFailsARunThatWorkedWithLess(t *testing.T) {
	g := graph.New()
	large, small := graph.Input[int64](g, "large", "n"), graph.Input[uint8](g, "small", "m")
	total := graph.Output("total", large.Sum())
	running := graph.Output("running", graph.Cast[int64](small).CumSum())
	for limit := int64(32 << 10); limit <= 4<<20; limit += limit / 2 {
		prog := must(testdevice.CPU(t, exec.MemoryLimit(limit)).Compile(g))
		res, err := prog.Run(t.Context(), exec.Bind(large, filled(100_000, 1)), exec.Bind(small, slices.Repeat([]uint8{1}, 40_000)))
		require.NoError(t, err, "under %d bytes", limit)
		assert.EqualValues(t, 100_000, must(exec.ReadScalar(res, total)))
		assert.EqualValues(t, 40_000, must(exec.Read(res, running))[39_999])
	}
}

func TestARunThatCannotBeCutNamesTheStep(t *testing.T) {
	order := func(x graph.Value[int64]) graph.Value[int64] { return x.Sort().Named("order") }
	_, err := compile(t, testdevice.CPU(t, exec.MemoryLimit(tightLimit)), order).Run(t.Context(), x(sawtooth()...))
	require.ErrorIs(t, err, exec.ErrOutOfMemory)
	refusal, ok := errors.AsType[*exec.ChunkError](err)
	require.True(t, ok, err)
	assert.Contains(t, refusal.Step, "order")
}

func TestAnEarlierStepFailingInALaterChunkIsTheFault(t *testing.T) {
	g := graph.New()
	at, table := graph.Input[int64](g, "x", "n"), graph.Input[int64](g, "table", "k")
	graph.Output("y", table.Take(table.Take(at).Named("first")).Named("second"))
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog, err := dev.Compile(g)
		require.NoError(t, err)
		data := filled(tightLimit/2, 0)
		for _, bad := range []struct {
			step         string
			place, value int64
		}{{"second", 9000, 1}, {"first", 30000, 2}} {
			data[bad.place] = bad.value
			_, err = prog.Run(t.Context(), x(data...), exec.Bind(table, []int64{0, 5}))
			fault, ok := errors.AsType[*exec.Fault](err)
			require.True(t, ok, err)
			assert.Contains(t, fault.Step, bad.step)
			assert.Equal(t, bad.place, fault.Position)
		}
	}, exec.MemoryLimit(tightLimit))
}

func TestAFloatSumKeepsItsBoundOverManyChunks(t *testing.T) {
	g := graph.New()
	in := graph.Input[float32](g, "x", "n")
	running, total := graph.Output("running", in.CumSum()), graph.Output("total", in.Sum())
	prog, err := testdevice.CPU(t).Compile(g)
	require.NoError(t, err)
	// An f32 carry would drop every one of the ones.
	pieces := append([]exec.Array{exec.ArrayOf([]float32{1 << 24})}, slices.Repeat([]exec.Array{exec.ArrayOf([]float32{1})}, 1000)...)
	res, err := prog.RunInChunks(t.Context(), exec.Chunks{Source: piecesOf("x", pieces...)})
	require.NoError(t, err)
	sums, err := exec.Read(res, running)
	require.NoError(t, err)
	assert.Equal(t, float32(1<<24+1000), sums[1000])
	sum, err := exec.ReadScalar(res, total)
	require.NoError(t, err)
	assert.Equal(t, float32(1<<24+1000), sum)
}

func TestPositionsPassFourBillion(t *testing.T) {
	g := graph.New()
	in := graph.Input[int8](g, "x", "n")
	graph.Output("y", primitives.FlatNonzero(in))
	last := graph.Output("last", in.ArgMax())
	const pieceLen, pieces = 1 << 26, 1<<6 + 1
	prog, err := testdevice.GPU(t).Compile(g)
	require.NoError(t, err)
	data, want := make([]int8, pieceLen), []int64{}
	res, err := prog.RunInChunks(t.Context(), exec.Chunks{Source: func(yield func(exec.Piece, error) bool) {
		for i := 0; i < pieces; i++ {
			data[7], want = int8(i+1), append(want, int64(i)*pieceLen+7)
			if !yield(exec.Piece{"x": exec.ArrayOf(data)}, nil) {
				return
			}
		}
	}})
	require.NoError(t, err)
	at, err := exec.ReadScalar(res, last)
	require.NoError(t, err)
	assert.Greater(t, at, int64(math.MaxUint32))
	assert.Equal(t, want[pieces-1], at)
	got, err := readY(res, nil)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestARunInChunksStopsCleanly(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog, failure := compile(t, dev, cumsum), errors.New("the disk is full")
		_, err := prog.RunInChunks(t.Context(), exec.Chunks{Sink: func(exec.Piece) error { return failure }}, x(sawtooth()...))
		require.ErrorIs(t, err, failure)

		_, err = prog.RunInChunks(t.Context(), exec.Chunks{Source: func(yield func(exec.Piece, error) bool) { yield(nil, failure) }})
		require.ErrorIs(t, err, failure)

		ctx, cancel := context.WithCancel(t.Context())
		_, err = prog.RunInChunks(ctx, exec.Chunks{Progress: func(_, _ int64) { cancel() }}, x(sawtooth()...))
		require.ErrorIs(t, err, context.Canceled)

		require.NoError(t, prog.Close())
		assert.Zero(t, dev.Usage().InUse)
	}, exec.MemoryLimit(tightLimit))
}

func TestPiecesThatDoNotMatchAreRefused(t *testing.T) {
	g := graph.New()
	graph.Output("y", graph.Input[int64](g, "x", "r", "c").Sum())
	prog, err := testdevice.CPU(t).Compile(g)
	require.NoError(t, err)
	wide, narrow := exec.ArrayOf(filled(4, 1), 1, 4), exec.ArrayOf(filled(4, 1), 2, 2)
	for name, source := range map[string]iter.Seq2[exec.Piece, error]{
		"none":          piecesOf("x"),
		"unknown input": piecesOf("z", wide),
		"another width": piecesOf("x", wide, narrow),
		"another type":  piecesOf("x", wide, exec.ArrayOf([]int8{1, 2, 3, 4}, 1, 4)),
		"a scalar":      piecesOf("x", exec.ScalarOf[int64](1)),
	} {
		_, err := prog.RunInChunks(t.Context(), exec.Chunks{Source: source})
		assert.ErrorIs(t, err, exec.ErrInvalid, name)
	}
}

func ExampleProgram_RunInChunks() {
	g := graph.New()
	readings := graph.Input[float32](g, "readings", "n")
	graph.Output("alarms", primitives.FlatNonzero(readings.Gt(graph.ParamOr[float32](g, "limit", 5))))
	peak := graph.Output("peak", readings.ArgMax())

	device, _ := exec.Open("auto")
	defer device.Close()
	program, _ := device.Compile(g)
	result, err := program.RunInChunks(context.Background(), exec.Chunks{
		Source: func(yield func(exec.Piece, error) bool) {
			for batch := range slices.Chunk([]float32{1, 7, 2, 6, 3, 9, 4}, 4) {
				if !yield(exec.Piece{"readings": exec.ArrayOf(batch)}, nil) {
					return
				}
			}
		},
		Sink: func(rows exec.Piece) error {
			alarms, err := exec.Elements[int64](rows["alarms"])
			fmt.Println("alarms at", alarms)
			return err
		},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer result.Close()
	fmt.Println(exec.ReadScalar(result, peak))
	// Output:
	// alarms at [1 3]
	// alarms at [5]
	// 5 <nil>
}

// BenchmarkSumOfAHugeSlice times whole runs over 4 GiB of Go's memory, the copy to the GPU included.
func BenchmarkSumOfAHugeSlice(b *testing.B) {
	const bytes = 4 << 30
	testdevice.GPU(b) // skips before the data is made
	data := filled(bytes/8, 1)
	for _, limit := range []int64{0, 256 << 20} {
		b.Run(fmt.Sprint("limit=", limit), func(b *testing.B) {
			prog := compile(b, testdevice.GPU(b, exec.MemoryLimit(limit)), sum)
			run(b, prog, x(data...))
			b.SetBytes(bytes)
			for b.Loop() {
				require.Equal(b, []int64{bytes / 8}, run(b, prog, x(data...)))
			}
		})
	}
}
