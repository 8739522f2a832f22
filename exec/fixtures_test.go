package exec_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/primitives"
)

// The tests share a few graphs, since each new kernel takes time to compile. Each has the input
// x: i64[n] and the output y.

func graphOf(y func(x graph.Value[int64]) graph.Value[int64]) *graph.Graph {
	g := graph.New()
	graph.Output("y", y(graph.Input[int64](g, "x", "n")))
	return g
}

func cumsum(x graph.Value[int64]) graph.Value[int64] { return x.CumSum() }

func sum(x graph.Value[int64]) graph.Value[int64] { return x.Sum() }

// above has an elastic output.
func above(x graph.Value[int64]) graph.Value[int64] {
	return primitives.FlatNonzero(x.Gt(graph.ParamOr[int64](x.Graph(), "limit", 0)))
}

// chase can fault.
func chase(x graph.Value[int64]) graph.Value[int64] { return x.Take(x).Named("chase") }

// expand has a capacity, and several kernels.
func expand(x graph.Value[int64]) graph.Value[int64] { return x.Expand().Flatten() }

// branches has two kernels that do not wait for each other.
func branches(x graph.Value[int64]) graph.Value[int64] {
	graph.Output("back", x.CumSum(graph.Reverse))
	return x.CumSum()
}

func compile(t testing.TB, dev *exec.Device, y func(graph.Value[int64]) graph.Value[int64], options ...exec.CompileOption) *exec.Program {
	t.Helper()
	prog, err := dev.Compile(graphOf(y), options...)
	require.NoError(t, err)
	return prog
}

func x(data ...int64) exec.Binding { return exec.BindArray("x", exec.ArrayOf(data)) }

func filled(n int, v int64) []int64 { return slices.Repeat([]int64{v}, n) }

func upload(t testing.TB, dev *exec.Device, data ...int64) *exec.Buffer {
	t.Helper()
	b, err := dev.Upload(t.Context(), exec.ArrayOf(data))
	require.NoError(t, err)
	return b
}

// readY takes what Run returns, and gives the elements of y.
func readY(res *exec.Result, err error) ([]int64, error) {
	if err != nil {
		return nil, err
	}
	defer res.Close()
	a, err := res.Array("y")
	if err != nil {
		return nil, err
	}
	return exec.Elements[int64](a)
}

func run(t testing.TB, prog *exec.Program, bindings ...exec.Binding) []int64 {
	t.Helper()
	y, err := readY(prog.Run(t.Context(), bindings...))
	require.NoError(t, err)
	return y
}

// eachDriver runs test on the emulator and on the GPU, with a way to make new drivers.
func eachDriver(t *testing.T, test func(t *testing.T, open func() driver.Driver, compiler driver.Compiler)) {
	t.Run("emulator", func(t *testing.T) {
		test(t, func() driver.Driver { return testdevice.EmulatorDriver(t, emulator.Options{}) }, emulator.Compile)
	})
	t.Run("gpu", func(t *testing.T) {
		testdevice.GPU(t) // keeps the context alive from one driver to the next
		test(t, func() driver.Driver { return testdevice.GPUDriver(t) }, nvrtc.DefaultCache().Compile)
	})
}

// eachWatched runs test on devices whose driver calls are counted.
func eachWatched(t *testing.T, test func(*testing.T, *exec.Device, *driver.Monitor)) {
	eachDriver(t, func(t *testing.T, open func() driver.Driver, compiler driver.Compiler) {
		monitor := driver.Watch(open())
		test(t, testdevice.Over(t, monitor, compiler), monitor)
	})
}

// during returns what f adds to the counts, waits and calls apart: polling makes those vary.
func during(m *driver.Monitor, f func()) driver.Counts {
	a := m.Counts()
	f()
	b := m.Counts()
	return driver.Counts{
		Launches: b.Launches - a.Launches, Allocations: b.Allocations - a.Allocations,
		Copies: b.Copies - a.Copies, Updates: b.Updates - a.Updates, Live: b.Live - a.Live,
	}
}
