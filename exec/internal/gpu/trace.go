package gpu

import (
	"context"
	"errors"
	"time"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
)

// tracer launches kernels one by one, each between two events. A graph's nodes cannot be timed.
type tracer struct {
	driver  driver.Driver
	streams []driver.Stream
	events  []driver.Event // each kernel's start and end
}

func (l *launcher) Trace(ctx context.Context) (intervals []backend.Interval, err error) {
	if l.looper != nil {
		return l.looper.trace(ctx)
	}
	t := &tracer{driver: l.queue.driver}
	err = l.queue.do(func() error {
		intervals, err = t.trace(l)
		return errors.Join(err, t.close())
	})
	for i := range intervals {
		intervals[i].Kernels, intervals[i].Calls = l.frame.Kernels[i:i+1], 1
		if l.chain != nil {
			intervals[i].Kernels, intervals[i].Name = l.frame.Kernels, cuda.ChainName
		}
	}
	return intervals, err
}

func (t *tracer) trace(l *launcher) ([]backend.Interval, error) {
	if err := fill(&t.streams, l.frame.Streams, t.driver.NewStream); err != nil {
		return nil, err
	}
	for range 2 { // the first use of a stream or an event is slow
		if err := t.launchAll(l); err != nil {
			return nil, err
		}
	}
	return t.intervals()
}

func (t *tracer) launchAll(l *launcher) error {
	nodes, err := l.prepare()
	err = errors.Join(err, l.queue.Drain(), fill(&t.events, 2*len(nodes), t.driver.NewEvent))
	for i := 0; i < len(nodes) && err == nil; i++ {
		err = t.launch(i, nodes[i], t.streams[l.nodes[i].Stream])
	}
	for _, s := range t.streams {
		err = errors.Join(err, t.driver.Sync(s))
	}
	return err
}

// fill appends new handles until there are n.
func fill[T any](handles *[]T, n int, create func() (T, error)) error {
	for len(*handles) < n {
		handle, err := create()
		if err != nil {
			return err
		}
		*handles = append(*handles, handle)
	}
	return nil
}

func (t *tracer) launch(id int, n driver.Node, stream driver.Stream) error {
	for _, earlier := range n.After {
		if err := t.driver.After(stream, t.events[2*earlier+1]); err != nil {
			return err
		}
	}
	return errors.Join(
		t.driver.Record(t.events[2*id], stream),
		t.driver.Launch(n.Launch, stream),
		t.driver.Record(t.events[2*id+1], stream),
	)
}

func (t *tracer) intervals() ([]backend.Interval, error) {
	intervals := make([]backend.Interval, len(t.events)/2)
	for i := range intervals {
		start, err1 := t.driver.Elapsed(t.events[0], t.events[2*i])
		end, err2 := t.driver.Elapsed(t.events[0], t.events[2*i+1])
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		intervals[i] = backend.Interval{Start: max(start, 0), End: max(end, 0)}
	}
	return intervals, nil
}

func (t *tracer) close() (err error) {
	for _, e := range t.events {
		err = errors.Join(err, t.driver.DestroyEvent(e))
	}
	for _, s := range t.streams {
		err = errors.Join(err, t.driver.DestroyStream(s))
	}
	return err
}

// trace has the host repeat every loop that is not resident, and adds up the time of each launch over the turns.
func (r *looper) trace(ctx context.Context) ([]backend.Interval, error) {
	t, q := &tracer{driver: r.queue.driver}, r.queue
	r.version = -1 // the next launch must load its own kernels for the turns again
	if err := r.loadFor(ctx, true); err != nil {
		return nil, err
	}
	err := q.do(func() error {
		_, err := r.prepare()
		return errors.Join(err, fill(&t.events, 2, t.driver.NewEvent))
	})
	intervals := r.describe()
	if err == nil {
		err = r.drive(ctx, 0, len(intervals), func(i int) error {
			took, err := t.time(r.sequence[i].Launch, q.stream)
			intervals[i].End += took
			intervals[i].Calls++
			return err
		})
	}
	backend.LayEndToEnd(intervals)
	return intervals, errors.Join(err, q.Drain(), q.do(t.close))
}

// describe returns an empty interval for each launch.
func (r *looper) describe() []backend.Interval {
	intervals := make([]backend.Interval, len(r.sequence))
	for i, s := range r.sources {
		switch at := &intervals[i]; {
		case s.Loop == nil:
			at.Kernels, at.Region = r.frame.Kernels[s.Kernel.ID:][:1], s.Kernel.Region
		case r.loops[s.Loop].resident != nil:
			at.Name, at.Kernels, at.Region = cuda.ResidentName, s.Loop.Kernels(), s.Loop.First-1
		case r.sequence[i].Body > 0:
			at.Name, at.Region = cuda.TurnName, s.Loop.First-1
		default:
			at.Name, at.Region = cuda.TurnName, s.Loop.End-1
		}
	}
	return intervals
}

// time makes one launch, and waits for it.
func (t *tracer) time(l driver.Launch, s driver.Stream) (time.Duration, error) {
	if err := errors.Join(t.launch(0, driver.Node{Launch: l}, s), t.driver.Sync(s)); err != nil {
		return 0, err
	}
	return t.driver.Elapsed(t.events[0], t.events[1])
}
