package exec_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/testdevice"
)

// tour makes every kind of driver call that runs do. Whatever does not fail must be right.
func tour(t *testing.T, dev *exec.Device) error {
	ctx, prog := context.Background(), compile(t, dev, chase)
	expect := func(want ...int64) func([]int64, error) error {
		return func(got []int64, err error) error {
			assert.True(t, err != nil || slices.Equal(want, got), "got %v, want %v", got, want)
			return err
		}
	}
	failures := expect(2, 0, 1)(readY(prog.Run(ctx, x(1, 2, 0))))
	if _, err := prog.Run(ctx, x(7)); !errors.As(err, new(*exec.Fault)) {
		require.Error(t, err)
		failures = errors.Join(failures, err)
	}
	stream, err := dev.NewStream()
	if err == nil {
		err = errors.Join(expect(0, 1)(readY(prog.Run(ctx, x(1, 0), exec.On(stream)))), stream.Close())
	}
	return errors.Join(failures, err, dev.Trim())
}

// profiling makes the calls that only a profile does.
func profiling(t *testing.T, dev *exec.Device) error {
	_, err := compile(t, dev, chase).Profile(context.Background(), x(1, 0))
	return err
}

func TestFailureAtEachDriverCallLeaksNothing(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func() driver.Driver, compiler driver.Compiler) {
		for _, work := range []func(*testing.T, *exec.Device) error{tour, profiling} {
			for call, reached := 1, true; reached; call++ {
				monitor := driver.Watch(open())
				dev, err := exec.Open("cuda", testdevice.Use(monitor, compiler))
				require.NoError(t, err)
				monitor.Fail(call, []driver.Code{driver.OutOfMemory, driver.InvalidValue}[call%2])
				if err := work(t, dev); err != nil {
					assert.ErrorAs(t, err, new(*exec.DriverError))
					assert.Equal(t, []int64{0, 1}, run(t, compile(t, dev, chase), x(1, 0)), "after call %d failed", call)
				}
				_ = dev.Close() // the failure may fall here
				counts := monitor.Counts()
				require.Zero(t, counts.Live, "after call %d failed", call)
				reached = counts.Calls >= call
			}
		}
	})
}

// stalled is a driver whose graphs do not run until resume is closed, and then only when waited for.
type stalled struct {
	driver.Driver
	launched, resume chan struct{}
	work             chan func() error
}

type stalledGraph struct {
	driver.Graph
	d *stalled
}

func stall(d driver.Driver) *stalled {
	return &stalled{d, make(chan struct{}, 8), make(chan struct{}), make(chan func() error, 1)}
}

func (d *stalled) NewGraph(nodes []driver.Node) (driver.Graph, error) {
	g, err := d.Driver.NewGraph(nodes)
	return stalledGraph{g, d}, err
}

func (g stalledGraph) Launch(s driver.Stream) error {
	g.d.work <- func() error { return g.Graph.Launch(s) }
	g.d.launched <- struct{}{}
	return nil
}

func (d *stalled) Sync(s driver.Stream) error {
	select {
	case launch := <-d.work:
		<-d.resume
		return errors.Join(launch(), d.Driver.Sync(s))
	default:
		return d.Driver.Sync(s)
	}
}

func TestCancellingReturnsAtOnceAndFreesNothingInUse(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func() driver.Driver, compiler driver.Compiler) {
		d := stall(open())
		dev := testdevice.Over(t, d, compiler)
		prog, data := compile(t, dev, chase), upload(t, dev, 5, 0)
		ctx, cancel := context.WithCancel(t.Context())
		pending := prog.Start(ctx, exec.BindBuffer("x", data))
		<-d.launched
		require.NoError(t, data.Close())
		inUse := dev.Usage().InUse
		cancel()
		_, err := pending.Wait()
		assert.ErrorIs(t, err, context.Canceled)
		assert.NoError(t, dev.Trim())
		assert.Equal(t, inUse, dev.Usage().InUse)

		close(d.resume)
		require.NoError(t, prog.Close())
		assert.Zero(t, dev.Usage().InUse)
	})
}

func TestCancellingDoesNotWaitForTheCompiler(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func() driver.Driver, compiler driver.Compiler) {
		ctx, cancel := context.WithCancel(t.Context())
		var returned sync.WaitGroup
		returned.Add(1)
		prog := compile(t, testdevice.Over(t, open(), func(source string, arch int) ([]byte, error) {
			cancel()
			returned.Wait()
			return compiler(source, arch)
		}), sum)
		_, err := prog.Run(ctx, x(1, 2))
		returned.Done()
		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, []int64{3}, run(t, prog, x(1, 2)))
	})
}

func TestPointersAndStreamsCrossWithoutACopy(t *testing.T) {
	eachWatched(t, func(t *testing.T, dev *exec.Device, monitor *driver.Monitor) {
		whole := upload(t, dev, 1, 2, 3, 0, 0)
		pointer, err := whole.Pointer()
		require.NoError(t, err)
		part := func(from, n int) *exec.Buffer {
			b, err := exec.Wrap[int64](dev, pointer+8*uintptr(from), n)
			require.NoError(t, err)
			return b
		}
		own, err := dev.NewStream()
		require.NoError(t, err)
		stream, err := dev.WrapStream(own.Handle())
		require.NoError(t, err)

		prog := compile(t, dev, cumsum)
		counts := during(monitor, runOnly(t, prog, exec.BindBuffer("x", part(1, 2)), exec.Into("y", part(3, 2)), exec.On(stream)))
		assert.Zero(t, counts.Copies)
		got, err := exec.Download[int64](whole)
		require.NoError(t, err)
		assert.Equal(t, []int64{1, 2, 3, 2, 5}, got)

		_, err = prog.Run(t.Context(), exec.BindBuffer("x", part(1, 2)), exec.Into("y", part(2, 2)))
		assert.ErrorIs(t, err, exec.ErrOverlap)
		_, err = exec.Wrap[int64](dev, pointer+1, 1)
		assert.ErrorIs(t, err, exec.ErrInvalid)
		_, err = exec.Wrap[int64](dev, 0, 1)
		assert.ErrorIs(t, err, exec.ErrWrongDevice)
		require.NoError(t, stream.Close())
		_, err = prog.Run(t.Context(), x(1), exec.On(stream))
		assert.ErrorIs(t, err, exec.ErrClosed)
	})
}
