package exec_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/driver/emulator"
	"github.com/weft/weft/internal/testdevice"
)

// instant is a driver whose graphs, once it is warm, only repeat their last answer. That leaves Go's
// share of a run.
type instant struct {
	driver.Driver
	warm   bool
	pinned []byte // the latest, which is where kernels answer
	answer []byte
}

type instantGraph struct {
	driver.Graph
	d *instant
}

func (d *instant) Enter() error {
	if d.warm {
		return nil
	}
	return d.Driver.Enter()
}

func (d *instant) Leave() {
	if !d.warm {
		d.Driver.Leave()
	}
}

func (d *instant) AllocHost(bytes int) (_ []byte, err error) {
	d.pinned, err = d.Driver.AllocHost(bytes)
	return d.pinned, err
}

func (d *instant) NewGraph(nodes []driver.Node) (driver.Graph, error) {
	g, err := d.Driver.NewGraph(nodes)
	return instantGraph{g, d}, err
}

func (instantGraph) Update(int, driver.Launch) error { return nil }

func (g instantGraph) Launch(s driver.Stream) (err error) {
	if g.d.warm {
		copy(g.d.pinned, g.d.answer)
	} else {
		err = g.Graph.Launch(s)
		g.d.answer = slices.Clone(g.d.pinned)
	}
	return err
}

// instantRuns returns a function that makes a warm run on the next of inputs of the given sizes.
func instantRuns(t testing.TB, sizes ...int) func() {
	d := &instant{Driver: testdevice.EmulatorDriver(t, emulator.Options{})}
	dev := testdevice.Over(t, d, emulator.Compile)
	prog, next := compile(t, dev, above), 0
	var inputs []*exec.Buffer
	for _, n := range sizes {
		inputs = append(inputs, upload(t, dev, filled(n, 1)...))
	}
	once := func() {
		must(prog.Run(context.Background(), exec.BindBuffer("x", inputs[next%len(inputs)]))).Close()
		next++
	}
	for range len(sizes) + 1 { // it ends on the first, whose answer fits them all
		once()
	}
	d.warm = true
	t.Cleanup(func() { d.warm = false })
	return once
}

func TestWarmRunAllocatesOnlyItsResult(t *testing.T) {
	assert.LessOrEqual(t, testing.AllocsPerRun(100, instantRuns(t, 999, 1000)), 2.0)
}

func BenchmarkGoInAWarmRun(b *testing.B) {
	for name, sizes := range map[string][]int{"same size": {1000, 1000}, "changing size": {999, 1000}} {
		b.Run(name, func(b *testing.B) {
			once := instantRuns(b, sizes...)
			b.ReportAllocs()
			for b.Loop() {
				once()
			}
		})
	}
}

func loop(b *testing.B, prog *exec.Program, bindings ...exec.Binding) {
	run(b, prog, bindings...)
	b.ReportAllocs()
	for b.Loop() {
		must(prog.Run(context.Background(), bindings...)).Close()
	}
}

func BenchmarkSmallRun(b *testing.B) {
	dev := testdevice.GPU(b)
	prog, data := compile(b, dev, sum), filled(1000, 1)
	b.Run("buffer", func(b *testing.B) { loop(b, prog, exec.BindBuffer("x", upload(b, dev, data...))) })
	b.Run("slice", func(b *testing.B) { loop(b, prog, x(data...)) })
}

// BenchmarkFirstResult times from a ready context to the first result. Run it once to fill the cache,
// and then in a new process with -benchtime=1x.
func BenchmarkFirstResult(b *testing.B) {
	var total time.Duration
	for b.Loop() {
		dev := testdevice.GPU(b)
		start := time.Now()
		require.Equal(b, []int64{0, 2}, run(b, compile(b, dev, above), x(1, 0, 1)))
		total += time.Since(start)
		require.NoError(b, dev.Close())
	}
	b.ReportMetric(float64(total.Nanoseconds())/float64(b.N), "ns/op")
}
