package gpu

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/internal/driver"
)

// inboxBytes is how much of a run's inputs can go to the GPU with no wait of their own.
const inboxBytes = 256 << 10

// perThreadStream is CU_STREAM_PER_THREAD, which stands for another stream on each thread.
const perThreadStream = 2

// queue is a stream, and the means to wait for it.
type queue struct {
	*device
	kernels     *kernels
	own, stream driver.Stream // stream is own, or the caller's
	queued      bool          // the stream may hold unfinished work
	blocked     chan error    // if not nil, a goroutine is waiting for the stream
	inbox       []byte        // pinned; made on demand
	inboxUsed   int
}

func (k *kernels) NewQueue() (backend.Queue, error) { return k.newQueue(k.device) }

func (k *kernels) NewCountedQueue() (backend.Queue, func() backend.Counts, error) {
	monitor := driver.Watch(k.device.driver)
	q, err := k.newQueue(&device{driver: monitor, counted: true, shared: k.device.shared})
	return q, func() backend.Counts {
		c := monitor.Counts()
		return backend.Counts{Launches: c.Launches, Waits: c.Waits, Allocations: c.Allocations}
	}, err
}

func (k *kernels) newQueue(g *device) (backend.Queue, error) {
	own, err := g.newStream()
	return &queue{device: g, kernels: k, own: own}, err
}

func (q *queue) Begin(s backend.Stream) error {
	q.stream, q.inboxUsed, q.queued = q.own, 0, s != backend.OwnStream
	switch s {
	case backend.OwnStream:
	case perThreadStream:
		// The run may go on in other threads, where that handle would mean other streams.
		return q.do(func() error { return q.follow(perThreadStream) })
	default:
		q.stream = driver.Stream(s)
	}
	return nil
}

// follow makes the queue's stream wait for the work now in another.
func (q *queue) follow(other driver.Stream) error {
	event, err := q.driver.NewEvent()
	if err != nil {
		return err
	}
	return errors.Join(q.driver.Record(event, other), q.driver.After(q.stream, event), q.driver.DestroyEvent(event))
}

func (q *queue) Get(size int64) (*pool.Block, error) { return q.kernels.pool.Get(q.device, size) }

func (q *queue) Place(ctx context.Context, data []byte) (*pool.Block, error) {
	b, err := q.Get(int64(len(data)))
	if err != nil || len(data) == 0 {
		return b, err
	}
	if len(data) > inboxBytes-q.inboxUsed {
		err = q.Write(ctx, b.Memory, data)
	} else {
		err = q.do(func() error { return q.post(b, data) })
	}
	if err != nil {
		b.Release()
		return nil, err
	}
	return b, nil
}

// post queues the copy of a small input.
func (q *queue) post(dst *pool.Block, data []byte) (err error) {
	if q.inbox == nil {
		if q.inbox, err = q.allocatePinned(inboxBytes); err != nil {
			return err
		}
	}
	pinned := q.inbox[q.inboxUsed:][:len(data)]
	q.inboxUsed += copy(pinned, data)
	q.queued = true
	return q.driver.Upload(dst.Address, pinned, q.stream)
}

func (q *queue) Wait(ctx context.Context) error {
	if !q.queued {
		return nil
	}
	return q.wait(ctx, nil)
}

// wait waits for the stream, or until ctx ends. If done is not nil, it sees the last kernel finish.
//
// There are three ways to wait, quickest first: poll done, poll the driver, or block in the driver. A
// run that can be cancelled blocks on another goroutine.
func (q *queue) wait(ctx context.Context, done func() bool) error {
	switch {
	case q.counted:
	case done != nil:
		q.queued = !poll(ctx, done)
	case ctx.Done() != nil:
		q.queued = !poll(ctx, q.idle)
	}
	if !q.queued || ctx.Done() == nil {
		return q.Drain()
	}
	blocked := make(chan error, 1)
	go func() { blocked <- q.sync() }()
	select {
	case err := <-blocked:
		q.queued = err != nil
		return err
	case <-ctx.Done():
		q.blocked = blocked
		return ctx.Err()
	}
}

// A poll spins at first, then lets other goroutines run between looks, and in the end gives up.
const (
	spinFor = 30 * time.Microsecond
	pollFor = time.Millisecond
)

// poll reports whether finished came true soon.
func poll(ctx context.Context, finished func() bool) bool {
	for start := time.Now(); !finished(); {
		if waited := time.Since(start); waited > spinFor {
			if waited > pollFor || ctx.Err() != nil {
				return false
			}
			runtime.Gosched()
		}
	}
	return true
}

// idle leaves any error for the wait that follows to find.
func (q *queue) idle() (idle bool) {
	_ = q.do(func() (err error) {
		idle, err = q.driver.Idle(q.stream)
		return err
	})
	return idle
}

func (q *queue) sync() error { return q.do(func() error { return q.driver.Sync(q.stream) }) }

func (q *queue) Busy() bool { return q.queued }

func (q *queue) Drain() (err error) {
	if q.blocked != nil {
		q.queued, q.blocked = <-q.blocked != nil, nil
	}
	if q.queued {
		err = q.sync()
		q.queued = err != nil
	}
	return err
}

func (q *queue) Close() error {
	return q.dispose(func() error {
		err := q.driver.DestroyStream(q.own)
		if q.inbox != nil {
			err = errors.Join(err, q.driver.FreeHost(q.inbox))
		}
		return err
	})
}
