package exec_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/dl"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/testdevice"
)

func same(x graph.Value[int64]) graph.Value[int64] { return x }

// orderedUses holds each way in which a run can read the one element of a buffer. Each gives that element.
var orderedUses = map[string]struct {
	y     func(graph.Value[int64]) graph.Value[int64]
	shape []int
	bind  func(*exec.Buffer) []exec.Binding
}{
	"in a kernel":    {sum, []int{1}, asX},
	"with no kernel": {same, []int{1}, asX},
	"as a parameter": {
		func(x graph.Value[int64]) graph.Value[int64] { return x.Add(graph.Param[int64](x.Graph(), "k")) }, nil,
		func(b *exec.Buffer) []exec.Binding { return []exec.Binding{exec.BindBuffer("k", b), x(0)} },
	},
}

func asX(b *exec.Buffer) []exec.Binding { return []exec.Binding{exec.BindBuffer("x", b)} }

// testOrder runs each use in a stream, after store has queued a write there.
func testOrder(t *testing.T, dev *exec.Device, stream *exec.Stream, store func(p driver.Ptr, value int64)) {
	for name, use := range orderedUses {
		prog, cell := compile(t, dev, use.y), must(exec.Alloc[int64](dev, use.shape...))
		bindings := append(use.bind(cell), exec.On(stream))
		for want := range int64(4) {
			store(driver.Ptr(must(cell.Pointer())), want)
			if want%2 == 0 {
				assert.Equal(t, []int64{want}, run(t, prog, bindings...), name)
			} else {
				assert.Equal(t, []int64{want}, must(readY(prog.Start(t.Context(), bindings...).Wait())), name)
			}
		}
	}
}

// lazy is a driver that puts off one piece of work until something in its stream needs it to be done.
type lazy struct {
	driver.Driver
	stream driver.Stream
	work   func() error
}

type lazyGraph struct {
	driver.Graph
	d *lazy
}

func (d *lazy) catchUp(s driver.Stream) {
	if s == d.stream && d.work != nil {
		check(d.work())
		d.work = nil
	}
}

func (d *lazy) Sync(s driver.Stream) error {
	d.catchUp(s)
	return d.Driver.Sync(s)
}

func (d *lazy) Idle(s driver.Stream) (bool, error) {
	d.catchUp(s)
	return d.Driver.Idle(s)
}

func (d *lazy) NewGraph(nodes []driver.Node) (driver.Graph, error) {
	g, err := d.Driver.NewGraph(nodes)
	return lazyGraph{g, d}, err
}

func (g lazyGraph) Launch(s driver.Stream) error {
	g.d.catchUp(s)
	return g.Graph.Launch(s)
}

// enter returns pinned memory for n elements, and stays in d's context until the test ends.
func enter(t *testing.T, d driver.Driver, n int) []int64 {
	require.NoError(t, d.Enter())
	pinned := must(d.AllocHost(8 * n))
	t.Cleanup(func() {
		assert.NoError(t, d.FreeHost(pinned))
		d.Leave()
	})
	return elem.Slice[int64](pinned)
}

func TestOnOrdersEveryUseOfABuffer(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func() driver.Driver, compiler driver.Compiler) {
		d := &lazy{Driver: open()}
		dev := testdevice.Over(t, d, compiler)
		stream, pinned := must(dev.NewStream()), enter(t, d, 1)
		d.stream = driver.Stream(stream.Handle())
		testOrder(t, dev, stream, func(p driver.Ptr, value int64) {
			pinned[0] = value
			d.work = func() error { return d.Upload(p, elem.Bytes(pinned), d.stream) }
		})
	})
}

func TestOnWaitsForEveryKindOfStream(t *testing.T) {
	const defaultStream, legacyStream, perThreadStream = 0, 1, 2
	dev, d := testdevice.GPU(t), testdevice.GPUDriver(t)
	t.Cleanup(func() { assert.NoError(t, d.Close()) })
	enter(t, d, 1)
	setWords := must(dl.Open("libcuda.so.1")).Func("cuMemsetD32Async")
	const delayBytes = 1 << 28
	delay := driver.Ptr(must(must(exec.Alloc[uint8](dev, delayBytes)).Pointer()))
	for _, handle := range []uintptr{must(dev.NewStream()).Handle(), defaultStream, legacyStream, perThreadStream} {
		testOrder(t, dev, must(dev.WrapStream(handle)), func(p driver.Ptr, value int64) {
			for range 200 { // long enough that a run stops polling, and blocks on another goroutine
				require.NoError(t, d.Zero(delay, delayBytes, driver.Stream(handle)))
			}
			require.Zero(t, int32(setWords.Call(uintptr(p), uintptr(value), 1, handle)))
		})
	}
}

func TestAnOutputInPinnedMemoryIsWholeOnReturn(t *testing.T) {
	dev, d := testdevice.GPU(t), testdevice.GPUDriver(t)
	t.Cleanup(func() { assert.NoError(t, d.Close()) })
	prog := compile(t, dev, orderedUses["as a parameter"].y)
	for _, n := range []int{128, 2048, 1 << 15} {
		seen := enter(t, d, n)
		out := must(exec.Wrap[int64](dev, uintptr(driver.Address(elem.Bytes(seen))), n))
		zeros, stale := must(exec.Alloc[int64](dev, n)), 0
		for k := range int64(10_000) {
			res := must(prog.Run(context.Background(), exec.BindBuffer("x", zeros), exec.BindArray("k", exec.ScalarOf(k)), exec.Into("y", out)))
			for i := n - 1; i >= 0; i -= 16 {
				if seen[i] != k {
					stale++
				}
			}
			check(res.Close())
		}
		assert.Zero(t, stale, "of %d elements", n)
	}
}
