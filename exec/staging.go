package exec

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/driver"
)

// One core copies far more slowly than the bus carries, so a large copy is cut into pieces for
// several goroutines. While some fill pinned memory, the GPU drains that of the others.
const (
	pieceBytes = 2 << 20
	maxCopiers = 12
)

// inPieces calls move for each piece of data, on several goroutines, and waits for them.
func inPieces(ctx context.Context, data []byte, move func(offset int, piece []byte) error) error {
	var taken atomic.Int64
	work := func(ctx context.Context) error {
		for ctx.Err() == nil {
			offset := int(taken.Add(pieceBytes)) - pieceBytes
			if offset >= len(data) {
				return nil
			}
			if err := move(offset, data[offset:min(offset+pieceBytes, len(data))]); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	copiers := min(len(data)/pieceBytes, runtime.GOMAXPROCS(0), maxCopiers)
	if copiers <= 1 {
		return work(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range copiers {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}

// stage is pinned memory for one piece, with a stream for its copies.
type stage struct {
	pinned []byte
	stream driver.Stream
}

func (g *gpu) write(ctx context.Context, dst *block, src []byte) error {
	return inPieces(ctx, src, func(offset int, piece []byte) error {
		return g.withStage(func(s stage) error {
			pinned := s.pinned[:copy(s.pinned, piece)]
			if err := g.driver.Upload(dst.address+driver.Ptr(offset), pinned, s.stream); err != nil {
				return err
			}
			return g.driver.Sync(s.stream)
		})
	})
}

func (g *gpu) read(ctx context.Context, dst []byte, src *block) error {
	return inPieces(ctx, dst, func(offset int, piece []byte) error {
		return g.withStage(func(s stage) error {
			err := g.driver.Download(s.pinned[:len(piece)], src.address+driver.Ptr(offset), s.stream)
			if err == nil {
				err = g.driver.Sync(s.stream)
			}
			copy(piece, s.pinned)
			return err
		})
	})
}

func (g *gpu) zero(b *block) error {
	return g.withStage(func(s stage) error {
		return errors.Join(g.driver.Zero(b.address, b.size, s.stream), g.driver.Sync(s.stream))
	})
}

// withStage calls use inside the context, with a stage of its own. Stages are made on demand.
func (g *gpu) withStage(use func(stage) error) error {
	g.copiers <- struct{}{}
	defer func() { <-g.copiers }()
	return g.do(func() (err error) {
		s, ok := g.stages.pop()
		if !ok {
			if s, err = g.newStage(); err != nil {
				return err
			}
		}
		defer g.stages.push(s)
		return use(s)
	})
}

func (g *gpu) newStage() (s stage, err error) {
	if s.pinned, err = g.allocatePinned(pieceBytes); err != nil {
		return s, err
	}
	if s.stream, err = g.driver.NewStream(); err != nil {
		return s, errors.Join(err, g.driver.FreeHost(s.pinned))
	}
	return s, nil
}

func (g *gpu) closeStage(s stage) error {
	return g.dispose(func() error { return errors.Join(g.driver.DestroyStream(s.stream), g.driver.FreeHost(s.pinned)) })
}
