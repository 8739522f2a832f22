package exec_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/testdevice"
)

func faultOf(t *testing.T, prog *exec.Program, bindings ...exec.Binding) *exec.Fault {
	t.Helper()
	_, err := prog.Run(t.Context(), bindings...)
	var fault *exec.Fault
	require.ErrorAs(t, err, &fault)
	return fault
}

func TestFaultNamesTheLowestPositionAndTheNextRunWorks(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := compile(t, dev, chase)
		for _, bad := range []int64{9, -1} {
			fault := faultOf(t, prog, x(0, bad, 8))
			assert.Equal(t, "chase", fault.Step)
			assert.Equal(t, exec.OutOfRange, fault.Cause)
			assert.EqualValues(t, 1, fault.Position)
			assert.Equal(t, []int64{bad, 3}, fault.Values)
			assert.Equal(t, []int64{2, 0, 1}, run(t, prog, x(1, 2, 0)))
		}
	})
}

func TestFaultAfterAFilterCountsKeptElements(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := compile(t, dev, func(x graph.Value[int64]) graph.Value[int64] {
			return x.Take(x.Filter(x.Ge(x.Const(0)))).Sum()
		})
		assert.EqualValues(t, 1, faultOf(t, prog, x(-1, -1, 0, 9)).Position)
	})
}

func TestEarlierFaultInTheDataBeatsALaterOneInTheSizes(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := compile(t, dev, func(x graph.Value[int64]) graph.Value[int64] { return chase(x).Reshape(2, 2) })
		assert.Equal(t, exec.OutOfRange, faultOf(t, prog, x(0, 9, 0)).Cause)
		assert.Equal(t, exec.BadLength, faultOf(t, prog, x(0, 1, 0)).Cause)
	})
}

func runOnly(t *testing.T, prog *exec.Program, bindings ...exec.Binding) func() {
	return func() {
		res, err := prog.Run(t.Context(), bindings...)
		require.NoError(t, err)
		require.NoError(t, res.Close())
	}
}

func TestWarmRunReplaysAndUpdatesOnlyWhatChanged(t *testing.T) {
	eachWatched(t, func(t *testing.T, dev *exec.Device, monitor *driver.Monitor) {
		prog := compile(t, dev, above)
		on := func(data ...int64) func() { return runOnly(t, prog, exec.BindBuffer("x", upload(t, dev, data...))) }
		first, second, third := on(1, 0, 2), on(0, 3), on(4)
		first()
		second()
		for _, again := range []func(){second, first, second} {
			assert.Equal(t, driver.Counts{Launches: 1}, during(monitor, again))
		}
		assert.Equal(t, driver.Counts{Launches: 1, Updates: 1}, during(monitor, third))
	})
}

func TestCapacityIsLearntOnce(t *testing.T) {
	eachWatched(t, func(t *testing.T, dev *exec.Device, monitor *driver.Monitor) {
		prog, counts := compile(t, dev, expand), exec.BindBuffer("x", upload(t, dev, 20000, 3))
		y := run(t, prog, counts)
		require.Len(t, y, 20003)
		assert.Equal(t, []int64{19999, 0, 1, 2}, y[19999:])
		runOnly(t, prog, counts)()
		assert.Equal(t, driver.Counts{Launches: len(prog.Plan().Kernels)}, during(monitor, runOnly(t, prog, counts)))
	})
}

func TestProfileCountsEqualThePlan(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		for _, prog := range []*exec.Program{
			compile(t, dev, above), compile(t, dev, above, exec.Unfused()), compile(t, dev, expand), compile(t, dev, branches),
		} {
			profile, err := prog.Profile(t.Context(), x(filled(3000, 5)...))
			require.NoError(t, err)
			plan := prog.Plan()
			assert.Equal(t, exec.Counts{Launches: len(plan.Kernels), Waits: 1}, profile.Counts)
			require.Len(t, profile.Kernels, len(plan.Kernels))
			for i, k := range profile.Kernels {
				assert.Equal(t, plan.Kernels[i].Name, k.Name)
				assert.Equal(t, plan.Kernels[i].Stream, k.Stream)
				assert.Positive(t, k.Bytes)
			}
		}
	})
}

func TestProfileCountsTheBytesThatAFilterKeeps(t *testing.T) {
	profile, err := compile(t, testdevice.CPU(t), above).Profile(t.Context(), x(0, 0, 0, 1))
	require.NoError(t, err)
	assert.EqualValues(t, 8*(4+1+1), profile.Bytes, "the input, one index and the count")
}

func TestIndependentBranchesTakeTwoStreams(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := compile(t, dev, branches)
		assert.Equal(t, 2, prog.Plan().Streams)
		assert.Equal(t, 1, compile(t, dev, branches, exec.OneStream()).Plan().Streams)
		res, err := prog.Run(t.Context(), x(1, 2, 3))
		require.NoError(t, err)
		for name, want := range map[string][]int64{"y": {1, 3, 6}, "back": {6, 5, 3}} {
			got, err := res.Array(name)
			require.NoError(t, err)
			assert.Equal(t, exec.ArrayOf(want), got)
		}
	})
}

func TestEarlierRunsDoNotRegroupAFloatSum(t *testing.T) {
	g := graph.New()
	values, counts := graph.Input[float64](g, "values", "n"), graph.Input[int32](g, "counts", "n")
	repeated := values.Repeat(counts)
	total := graph.Output("total", repeated.Sum())
	last := graph.Output("last", repeated.CumSum().Max())
	data := make([]float64, 1000)
	for i := range data {
		data[i] = math.Pow(1.01, float64(i%700)) / 3
	}
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog, err := dev.Compile(g)
		require.NoError(t, err)
		sums := func(count int32) [2]float64 {
			res, err := prog.Run(t.Context(), exec.Bind(values, data), exec.Bind(counts, slices.Repeat([]int32{count}, len(data))))
			require.NoError(t, err)
			defer res.Close()
			return [2]float64{must(exec.ReadScalar(res, total)), must(exec.ReadScalar(res, last))}
		}
		before := sums(37)
		sums(1200)
		assert.Equal(t, before, sums(37))
	})
}

func TestALengthThatRunsHaveLearntChoosesThePlan(t *testing.T) {
	g := graph.New()
	values, counts := graph.Input[int64](g, "values", "n"), graph.Input[int32](g, "counts", "n")
	graph.Output("y", values.Repeat(counts).Sort())
	prog := must(testdevice.CPU(t).Compile(g))
	launches := map[int]int{}
	for _, count := range []int{3, 30_000} {
		bindings := []exec.Binding{exec.Bind(values, []int64{7, 5}), exec.Bind(counts, []int32{int32(count), 1})}
		assert.Equal(t, append([]int64{5}, slices.Repeat([]int64{7}, count)...), run(t, prog, bindings...))
		launches[count] = must(prog.Profile(t.Context(), bindings...)).Launches
	}
	assert.Less(t, launches[3], launches[30_000])
}

func TestOneProgramChoosesAPlanForEachSize(t *testing.T) {
	g := graph.New()
	in := graph.Input[int64](g, "x", "rows", "width")
	graph.Output("y", in.Sort(graph.Axis(1)))
	prog := must(testdevice.CPU(t).Compile(g))
	launches := map[int]int{}
	for _, width := range []int{4, 50_000, 4} {
		want := make([]int64, width)
		for i := range want {
			want[i] = int64(i)
		}
		data := slices.Clone(want)
		slices.Reverse(data)
		assert.Equal(t, want, run(t, prog, exec.Bind(in, data, 1, width)))
		launches[width] = len(must(prog.PlanFor(exec.Bind(in, data, 1, width))).Kernels)
		assert.Equal(t, launches[width], must(prog.Profile(t.Context(), exec.Bind(in, data, 1, width))).Launches)
	}
	assert.Less(t, launches[4], launches[50_000])
}
