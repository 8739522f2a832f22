package cpu

import (
	"context"
	"time"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu"
)

type launcher struct {
	frame   *backend.Frame
	kernels []*cpu.Kernel
	counts  *backend.Counts

	args    []elem.Scalar
	buffers []host.Vector
}

// Launch runs every kernel, even after a failure: a later one may hold an earlier check.
func (l *launcher) Launch(ctx context.Context) (first *backend.Failure, _ error) {
	for i := range l.kernels {
		failed, err := l.launchKernel(ctx, i)
		if err != nil {
			return nil, err
		}
		if failed != nil && (first == nil || precedes(failed, first)) {
			first = failed
		}
	}
	if len(l.kernels) > 0 {
		l.counts.Waits++
	}
	return first, nil
}

func precedes(a, b *backend.Failure) bool {
	return a.Check < b.Check || a.Check == b.Check && a.Position < b.Position
}

func (l *launcher) launchKernel(ctx context.Context, i int) (*backend.Failure, error) {
	f := l.frame
	l.args, l.buffers = f.AppendValues(l.args[:0], f.Kernels[i].Args), l.buffers[:0]
	for _, b := range f.Kernels[i].Buffers {
		v := &f.Vectors[b.ID]
		l.buffers = append(l.buffers, host.Vector{Type: v.Type, Data: v.Memory().Host})
	}
	defer clear(l.buffers) // an idle run must not keep the caller's slices alive
	l.counts.Launches++
	return l.kernels[i].Run(ctx, l.args, l.buffers)
}

func (l *launcher) Trace(ctx context.Context) ([]backend.Interval, error) {
	intervals, origin := make([]backend.Interval, len(l.kernels)), time.Now()
	for i := range l.kernels {
		intervals[i].Start = time.Since(origin)
		if _, err := l.launchKernel(ctx, i); err != nil {
			return nil, err
		}
		intervals[i].End = time.Since(origin)
	}
	return intervals, nil
}

func (*launcher) Close() error { return nil }
