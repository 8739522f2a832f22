package exec_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
)

var (
	stressRuns = flag.Int("stress.runs", 640, "runs in the stress test, on each device")
	stressSize = flag.Int("stress.size", 12, "the stress test's inputs have up to 2 to this power elements")
)

const stressGoroutines = 64

// workload is a graph and what it does to one element, given the sum up to and including that.
type workload struct {
	graph func(graph.Value[int64]) graph.Value[int64]
	step  func(y, x []int64, i int, sum int64) []int64
}

var workloads = []workload{
	{cumsum, func(y, _ []int64, _ int, sum int64) []int64 { return append(y, sum) }},
	{branches, func(y, _ []int64, _ int, sum int64) []int64 { return append(y, sum) }},
	{sum, func(y, _ []int64, _ int, sum int64) []int64 { return append(y[:0], sum) }},
	{chase, func(y, x []int64, i int, _ int64) []int64 { return append(y, x[x[i]]) }},
	{above, func(y, x []int64, i int, _ int64) []int64 {
		if x[i] > 0 {
			return append(y, int64(i))
		}
		return y
	}},
	{expand, func(y, x []int64, i int, _ int64) []int64 {
		for k := range x[i] {
			y = append(y, k)
		}
		return y
	}},
}

func (w workload) want(x []int64) (y []int64) {
	var sum int64
	for i, v := range x {
		sum += v
		y = w.step(y, x, i, sum)
	}
	return y
}

func TestManyGoroutinesWithFaultsCancellationsAndCollections(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		s := stress{dev: dev, faulty: compile(t, dev, chase)}
		for _, w := range workloads {
			s.programs = append(s.programs, compile(t, dev, w.graph))
		}
		var group errgroup.Group
		for seed := range uint64(stressGoroutines) {
			group.Go(func() (err error) {
				random := rand.New(rand.NewPCG(seed, 0))
				for i := 0; i < *stressRuns/stressGoroutines && err == nil; i++ {
					err = s.once(t.Context(), random)
				}
				return err
			})
		}
		require.NoError(t, group.Wait())
		for _, prog := range append(s.programs, s.faulty) {
			require.NoError(t, prog.Close())
		}
		assert.Zero(t, dev.Usage().InUse)
		require.NoError(t, dev.Trim())
		assert.Zero(t, dev.Usage().Pooled)
	})
}

type stress struct {
	dev      *exec.Device
	programs []*exec.Program
	faulty   *exec.Program
}

func (s *stress) once(ctx context.Context, random *rand.Rand) error {
	data := make([]int64, 8+random.IntN(1<<random.IntN(*stressSize+1)))
	for i := range data {
		data[i] = random.Int64N(8)
	}
	if random.IntN(500) == 0 {
		runtime.GC()
	}
	if random.IntN(10) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(random.IntN(200))*time.Microsecond)
		defer cancel()
	}
	var err error
	if random.IntN(10) == 0 {
		err = s.fault(ctx, data, random.IntN(len(data)))
	} else {
		err = s.compute(ctx, data, random.IntN(len(workloads)), random.IntN(2) == 0)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

func (s *stress) fault(ctx context.Context, data []int64, at int) error {
	data[at] = -1
	_, err := s.faulty.Run(ctx, x(data...))
	if fault, ok := errors.AsType[*exec.Fault](err); ok && fault.Position == int64(at) {
		return nil
	}
	return errors.Join(fmt.Errorf("want a fault at %d", at), err)
}

func (s *stress) compute(ctx context.Context, data []int64, which int, resident bool) error {
	var pending *exec.Pending
	if resident {
		buffer, err := s.dev.Upload(ctx, exec.ArrayOf(data))
		if err != nil {
			return err
		}
		pending = s.programs[which].Start(ctx, exec.BindBuffer("x", buffer))
		buffer.Close()
	} else {
		pending = s.programs[which].Start(ctx, x(data...))
	}
	got, err := readY(pending.Wait())
	if err == nil && !slices.Equal(got, workloads[which].want(data)) {
		return fmt.Errorf("workload %d is wrong on %d elements", which, len(data))
	}
	return err
}
