package exec_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/planner"
)

// buggy is a driver, and a compiler, that panics the next time that a chosen call is made.
type buggy struct {
	driver.Driver
	call atomic.Value
}

func (d *buggy) reach(call string) {
	if d.call.CompareAndSwap(call, "") {
		panic("a bug in " + call)
	}
}

func (d *buggy) Upload(dst driver.Ptr, src []byte, s driver.Stream) error {
	d.reach("Upload")
	return d.Driver.Upload(dst, src, s)
}

func (d *buggy) NewGraph(nodes []driver.Node) (driver.Graph, error) {
	d.reach("NewGraph")
	return d.Driver.NewGraph(nodes)
}

func TestAnInternalPanicIsAnErrorAndTheNextRunWorks(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func() driver.Driver, compiler driver.Compiler) {
		d := &buggy{Driver: open()}
		dev := testdevice.Over(t, d, func(source string, arch int) ([]byte, error) {
			d.reach("the compiler")
			return compiler(source, arch)
		})
		for _, call := range []string{"the compiler", "NewGraph", "Upload"} {
			prog := compile(t, dev, sum)
			d.call.Store(call)
			_, err := prog.Start(t.Context(), x(1, 2)).Wait()
			require.ErrorIs(t, err, exec.ErrInternal)
			assert.ErrorContains(t, err, "a bug in "+call)
			assert.Equal(t, []int64{3}, run(t, prog, x(1, 2)))
			require.NoError(t, prog.Close())
			assert.Zero(t, dev.Usage().InUse)
		}
		d.call.Store("Upload")
		_, err := dev.Upload(t.Context(), exec.ArrayOf(filled(1<<20, 1))) // on several goroutines
		assert.ErrorIs(t, err, exec.ErrInternal)
	})
}

// mute is a driver whose graphs do nothing.
type mute struct{ driver.Driver }

type muteGraph struct{ driver.Graph }

func (d mute) NewGraph(nodes []driver.Node) (driver.Graph, error) {
	g, err := d.Driver.NewGraph(nodes)
	return muteGraph{g}, err
}

func (muteGraph) Launch(driver.Stream) error { return nil }

func TestReportsThatNeverArriveAreAnError(t *testing.T) {
	eachDriver(t, func(t *testing.T, open func() driver.Driver, compiler driver.Compiler) {
		_, err := compile(t, testdevice.Over(t, mute{open()}, compiler), sum).Run(t.Context(), x(1, 2))
		assert.ErrorIs(t, err, exec.ErrInternal)
	})
}

func TestAPanicInPlanningIsAnError(t *testing.T) {
	bug := func(o *planner.Options) { o.Diagnose = 1 } // the graph has no check to diagnose
	_, planned := exec.Plan(graphOf(cumsum), bug)
	_, compiled := testdevice.CPU(t).Compile(graphOf(cumsum), bug)
	_, precompiled := exec.Precompile(t.Context(), graphOf(cumsum), 90, bug)
	for _, err := range []error{planned, compiled, precompiled} {
		assert.ErrorIs(t, err, exec.ErrInternal)
	}
}

func TestACallersPanicStaysAPanic(t *testing.T) {
	dev := testdevice.CPU(t)
	prog := compile(t, dev, cumsum)
	for _, chunks := range []exec.Chunks{
		{Sink: func(exec.Piece) error { panic("mine") }},
		{Progress: func(_, _ int64) { panic("mine") }},
	} {
		assert.PanicsWithValue(t, "mine", func() { _, _ = prog.RunInChunks(t.Context(), chunks, x(1)) })
	}
	source := exec.Chunks{Source: func(func(exec.Piece, error) bool) { panic("mine") }}
	assert.PanicsWithValue(t, "mine", func() { _, _ = prog.RunInChunks(t.Context(), source) })
	assert.Zero(t, dev.Usage().InUse)
}
