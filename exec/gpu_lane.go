package exec

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/weft/weft/internal/driver"
)

// inboxBytes is how much of a run's inputs can go to the GPU with no wait of their own.
const inboxBytes = 256 << 10

// gpuLane is a stream, and the means to wait for it.
type gpuLane struct {
	*gpu
	own, stream driver.Stream // stream is own, or the caller's
	queued      bool          // the stream may hold unfinished work
	blocked     chan error    // if not nil, a goroutine is waiting for the stream
	inbox       []byte        // pinned; made on demand
	inboxUsed   int
}

func (g *gpu) newLane() (lane, error) {
	l := &gpuLane{gpu: g}
	err := g.do(func() (err error) {
		l.own, err = g.driver.NewStream()
		return err
	})
	return l, err
}

func (l *gpuLane) begin(s *Stream) {
	l.stream, l.inboxUsed = l.own, 0
	if s != nil {
		l.stream = s.handle
	}
}

func (l *gpuLane) place(ctx context.Context, r *run, data []byte) (*block, error) {
	b, err := r.allocate(int64(len(data)))
	if err != nil || len(data) == 0 {
		return b, err
	}
	if len(data) > inboxBytes-l.inboxUsed {
		err = l.write(ctx, b, data)
	} else {
		err = l.do(func() error { return l.post(b, data) })
	}
	if err != nil {
		b.release()
		return nil, err
	}
	return b, nil
}

// post queues the copy of a small input.
func (l *gpuLane) post(dst *block, data []byte) (err error) {
	if l.inbox == nil {
		if l.inbox, err = l.allocatePinned(inboxBytes); err != nil {
			return err
		}
	}
	pinned := l.inbox[l.inboxUsed:][:len(data)]
	l.inboxUsed += copy(pinned, data)
	l.queued = true
	return l.driver.Upload(dst.address, pinned, l.stream)
}

// wait waits for the stream, or until ctx ends. If done is not nil, it sees the last kernel finish.
//
// Watching done is quicker than asking the driver, and asking is quicker than handing the wait to
// a goroutine, which only a long run that can be cancelled is left with.
func (l *gpuLane) wait(ctx context.Context, done func() bool) error {
	switch {
	case l.watched:
	case done != nil:
		l.queued = !poll(ctx, done)
	case ctx.Done() != nil:
		l.queued = !poll(ctx, l.idle)
	}
	if !l.queued || ctx.Done() == nil {
		return l.drain()
	}
	blocked := make(chan error, 1)
	go func() { blocked <- l.sync() }()
	select {
	case err := <-blocked:
		l.queued = err != nil
		return err
	case <-ctx.Done():
		l.blocked = blocked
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
func (l *gpuLane) idle() (idle bool) {
	_ = l.do(func() (err error) {
		idle, err = l.driver.Idle(l.stream)
		return err
	})
	return idle
}

func (l *gpuLane) sync() error { return l.do(func() error { return l.driver.Sync(l.stream) }) }

func (l *gpuLane) busy() bool { return l.queued }

func (l *gpuLane) drain() (err error) {
	if l.blocked != nil {
		l.queued, l.blocked = <-l.blocked != nil, nil
	}
	if l.queued {
		err = l.sync()
		l.queued = err != nil
	}
	return err
}

func (l *gpuLane) close() error {
	return l.dispose(func() error {
		err := l.driver.DestroyStream(l.own)
		if l.inbox != nil {
			err = errors.Join(err, l.driver.FreeHost(l.inbox))
		}
		return err
	})
}
