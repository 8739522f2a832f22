package cpu

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu"
	"github.com/weft/weft/planner"
)

type launcher struct {
	frame   *backend.Frame
	kernels []*cpu.Kernel
	counts  *backend.Counts
	// firstChecks holds, for each kernel, the earliest check that it or a later one tests.
	firstChecks []int

	launches  []cpu.Launch // by kernel; each is bound when it first runs, and serves all the turns of a loop
	moves     []move       // of the loops that are running, the innermost last
	args      []elem.Scalar
	buffers   []host.Vector
	failure   *backend.Failure   // the first so far
	intervals []backend.Interval // by kernel, during a trace
}

func firstChecks(kernels []*planner.Kernel) []int {
	firsts, first := make([]int, len(kernels)), math.MaxInt
	for i, k := range slices.Backward(kernels) {
		for in := range k.All() {
			if in.Code == fusion.Check {
				first = min(first, in.Index)
			}
		}
		firsts[i] = first
	}
	return firsts
}

// Launch goes on after a failure for as long as a later kernel may hold an earlier check.
func (l *launcher) Launch(ctx context.Context) (*backend.Failure, error) {
	l.failure = nil
	defer l.release()
	if err := l.runSteps(ctx, l.frame.Steps); err != nil {
		return nil, err
	}
	if len(l.kernels) > 0 {
		l.counts.Waits++
	}
	return l.failure, nil
}

// release sees to it that an idle run does not keep the caller's slices alive.
func (l *launcher) release() {
	for _, launch := range l.launches {
		if launch != (cpu.Launch{}) {
			launch.Release()
		}
	}
	clear(l.launches)
}

func (l *launcher) runSteps(ctx context.Context, steps []planner.Step) (err error) {
	for _, s := range steps {
		if s.Loop != nil {
			err = l.runLoop(ctx, s.Loop)
		} else {
			err = l.runKernel(ctx, s.Kernel.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *launcher) runKernel(ctx context.Context, i int) error {
	if len(l.frame.Loops) == 0 && l.hasFailed(l.firstChecks[i]) {
		return nil
	}
	if l.intervals != nil {
		l.intervals[i].Calls++
		defer func(start time.Time) { l.intervals[i].End += time.Since(start) }(time.Now())
	}
	if l.launches[i] == (cpu.Launch{}) {
		l.launches[i] = l.bind(ctx, i)
	}
	l.counts.Launches++
	failed, err := l.launches[i].Run()
	if failed != nil && (l.failure == nil || precedes(failed, l.failure)) {
		l.failure = failed
	}
	return err
}

func precedes(a, b *backend.Failure) bool {
	return a.Check < b.Check || a.Check == b.Check && a.Position < b.Position
}

func (l *launcher) bind(ctx context.Context, i int) cpu.Launch {
	f := l.frame
	l.args, l.buffers = f.AppendValues(l.args[:0], f.Kernels[i].Args), l.buffers[:0]
	for _, b := range f.Kernels[i].Buffers {
		v := &f.Vectors[b.ID]
		l.buffers = append(l.buffers, host.Vector{Type: v.Type, Data: v.Memory().Host})
	}
	defer clear(l.buffers)
	return l.kernels[i].Bind(ctx, l.args, l.buffers)
}

func (l *launcher) Trace(ctx context.Context) ([]backend.Interval, error) {
	for i, k := range l.frame.Kernels {
		l.intervals = append(l.intervals, backend.Interval{Kernels: l.frame.Kernels[i : i+1], Region: k.Region})
	}
	defer func() { l.intervals = nil }()
	_, err := l.Launch(ctx)
	backend.LayEndToEnd(l.intervals)
	return l.intervals, err
}

func (*launcher) Close() error { return nil }
