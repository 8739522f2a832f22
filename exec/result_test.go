package exec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/testdevice"
)

// haystack returns data in which above finds only the given position.
func haystack(at int) []int64 {
	data := filled(20000, 0)
	data[at] = 1
	return data
}

func TestWhatIsKeptCostsAboutItsOwnSize(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		const kept, inputBytes = 20, 8 * 20000
		prog := compile(t, dev, above)
		var results []*exec.Result
		var buffers []*exec.Buffer
		for i := range kept {
			results = append(results, must(prog.Run(t.Context(), x(haystack(i)...))))
			res := must(prog.Run(t.Context(), x(haystack(i)...)))
			buffers = append(buffers, must(res.Buffer("y")))
			require.NoError(t, res.Close())
		}
		usage := dev.Usage()
		assert.Less(t, usage.InUse+usage.Pooled, int64(4*inputBytes))

		results = append(results, must(prog.Run(t.Context(), x(haystack(kept)...))))
		require.NoError(t, dev.Trim())
		assert.Less(t, dev.Usage().InUse, int64(inputBytes/10))
		for i, res := range results {
			assert.Equal(t, []int64{int64(i)}, must(readY(res, nil)))
		}
		for i, b := range buffers {
			assert.Equal(t, []int64{int64(i)}, must(exec.Download[int64](b)))
		}
	})
}

func TestAResultThatIsClosedAtOnceIsNeverCopied(t *testing.T) {
	eachWatched(t, func(t *testing.T, dev *exec.Device, monitor *driver.Monitor) {
		once := runOnly(t, compile(t, dev, above), exec.BindBuffer("x", upload(t, dev, haystack(1)...)))
		once()
		assert.Equal(t, driver.Counts{Launches: 1}, during(monitor, once))
	})
}

func TestLaterWritesDoNotChangeAResult(t *testing.T) {
	g := graph.New()
	in := graph.Input[int64](g, "x", "n")
	sums := in.CumSum()
	echo, first, second := graph.Output("echo", in), graph.Output("first", sums), graph.Output("second", sums)
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog, data, target := must(dev.Compile(g)), upload(t, dev, 1, 2), upload(t, dev, 0, 0)
		res := must(prog.Run(t.Context(), exec.BindTo(in, data), exec.IntoBuffer(first, target)))
		assert.Equal(t, []int64{1, 3}, must(exec.Download[int64](target)))

		overwrite := compile(t, dev, cumsum)
		run(t, overwrite, x(7, 7), exec.Into("y", data))
		run(t, overwrite, x(8, 8), exec.Into("y", target))
		assert.Equal(t, []int64{1, 2}, must(exec.Read(res, echo)))
		assert.Equal(t, []int64{1, 3}, must(exec.Read(res, second)))
	})
}

func TestAnOutputThatIsAnInputIsCopiedOnlyOnWrite(t *testing.T) {
	eachWatched(t, func(t *testing.T, dev *exec.Device, monitor *driver.Monitor) {
		echo, overwrite := compile(t, dev, same), compile(t, dev, cumsum)
		data := upload(t, dev, 1, 2)
		assert.Zero(t, during(monitor, runOnly(t, echo, asX(data)...)).Copies)

		// Through its pointer a buffer can change at any time, whether that was taken before the run or after.
		before := must(echo.Run(t.Context(), asX(data)...))
		wrapped := must(exec.Wrap[int64](dev, must(data.Pointer()), 2))
		after, ofWrapped := must(echo.Run(t.Context(), asX(data)...)), must(echo.Run(t.Context(), asX(wrapped)...))
		run(t, overwrite, x(7, 7), exec.Into("y", wrapped))
		for _, res := range []*exec.Result{before, after, ofWrapped} {
			assert.Equal(t, []int64{1, 2}, must(readY(res, nil)))
		}

		data = upload(t, dev, 1, 2)
		kept := must(must(echo.Run(t.Context(), asX(data)...)).Buffer("y"))
		fed := exec.BindOutput("x", must(echo.Run(t.Context(), asX(data)...)), "y")
		assert.Equal(t, []int64{1, 3}, run(t, overwrite, fed, exec.Into("y", data)))
		assert.Equal(t, []int64{1, 2}, must(exec.Download[int64](kept)))
	})
}

func TestAListKeepsItsOffsetsWhenTheirBufferIsReused(t *testing.T) {
	g := graph.New()
	in := graph.List[int64](g, "x", 1)
	out := graph.Output("y", in.Add(in))
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		offsets := upload(t, dev, 0, 1, 3)
		list := must(dev.List(upload(t, dev, 1, 2, 3), offsets))
		res := must(must(dev.Compile(g)).Run(t.Context(), exec.BindTo(in, list)))
		run(t, compile(t, dev, cumsum), x(9, 9, 9), exec.Into("y", offsets))
		assert.Equal(t, "[[2] [4 6]]", must(exec.ReadRows(res, out)).String())
	})
}

func TestAnotherGraphsHandleIsRefused(t *testing.T) {
	build := func() (in, out graph.Value[int64]) {
		in = graph.Input[int64](graph.New(), "x", "n")
		return in, graph.Output("y", in.Sum())
	}
	in, out := build()
	otherIn, otherOut := build()
	prog := must(testdevice.CPU(t).Compile(in.Graph()))
	res := must(prog.Run(t.Context(), exec.Bind(in, []int64{1, 2})))
	assert.EqualValues(t, 3, must(exec.ReadScalar(res, out)))

	errOf := func(_ any, err error) error { return err }
	for _, err := range []error{
		errOf(exec.Read(res, otherOut)), errOf(exec.ReadScalar(res, otherOut)), errOf(exec.ReadRows(res, otherOut)),
		errOf(exec.ShapeOf(res, otherOut)), errOf(exec.BufferOf(res, otherOut)),
		errOf(prog.Run(t.Context(), exec.Bind(otherIn, []int64{1}))),
		errOf(prog.Run(t.Context(), exec.BindFrom(in, res, otherOut))),
		errOf(prog.RunInChunks(t.Context(), exec.Chunks{}, exec.Bind(otherIn, []int64{1}))),
	} {
		assert.ErrorIs(t, err, exec.ErrInvalid)
		assert.ErrorContains(t, err, "another graph")
	}
}

func TestRowsAndViewsAgreeWithTheWholeOutput(t *testing.T) {
	g := graph.New()
	matrix, list := graph.Input[int32](g, "matrix", "n", 2), graph.List[int32](g, "list", 2)
	graph.Output("matrix", matrix)
	graph.Output("list", list)
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		res := must(must(dev.Compile(g)).Run(t.Context(), exec.Bind(matrix, []int32{1, 2, 3, 4, 5, 6}),
			exec.BindList(list, []int32{1, 2, 3, 4}, []int32{0, 1, 3, 3}, []int32{0, 2, 3, 4})))
		defer res.Close()
		for name, want := range map[string][3]string{
			"matrix": {"[[1 2] [3 4] [5 6]]", "[[3 4] [5 6]]", "[]"},
			"list":   {"[[[1 2]] [[3] [4]] []]", "[[[3] [4]] []]", "[]"},
		} {
			got := []exec.Array{must(res.View(name)), must(res.Rows(name, 1, 9)), must(res.Rows(name, 7, 9))}
			for i, a := range got {
				assert.Equal(t, want[i], fmt.Sprint(a))
			}
			_, err := res.Rows(name, 2, 1)
			assert.ErrorIs(t, err, exec.ErrInvalid)
		}
	})
}

func TestAViewStaysInPlaceWhileItsResultIsOpen(t *testing.T) {
	dev := testdevice.CPU(t)
	prog := compile(t, dev, above)
	res := must(prog.Run(t.Context(), x(haystack(5)...)))
	defer res.Close()
	view := must(res.View("y"))
	run(t, prog, x(haystack(6)...))
	assert.Equal(t, "[5]", view.String())
}
