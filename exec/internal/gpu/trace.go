package gpu

import (
	"context"
	"errors"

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

func (l *launcher) Trace(context.Context) (intervals []backend.Interval, err error) {
	t := &tracer{driver: l.queue.driver}
	err = l.queue.do(func() error {
		intervals, err = t.trace(l)
		return errors.Join(err, t.close())
	})
	if err == nil && l.chain != nil {
		intervals[0].Chain = cuda.ChainName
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
