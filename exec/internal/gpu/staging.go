package gpu

import (
	"context"
	"errors"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/internal/driver"
)

// stage is a staging buffer: pinned memory for one piece of a copy, with a stream of its own.
type stage struct {
	pinned []byte
	stream driver.Stream
}

func (g *device) Write(ctx context.Context, dst pool.Memory, src []byte) error {
	return backend.InPieces(ctx, src, func(offset int, piece []byte) error {
		return g.withStage(func(s stage) error {
			pinned := s.pinned[:copy(s.pinned, piece)]
			if err := g.driver.Upload(dst.Address+driver.Ptr(offset), pinned, s.stream); err != nil {
				return err
			}
			return g.driver.Sync(s.stream)
		})
	})
}

func (g *device) Read(ctx context.Context, dst []byte, src pool.Memory) error {
	return backend.InPieces(ctx, dst, func(offset int, piece []byte) error {
		return g.withStage(func(s stage) error {
			err := g.driver.Download(s.pinned[:len(piece)], src.Address+driver.Ptr(offset), s.stream)
			if err == nil {
				err = g.driver.Sync(s.stream)
			}
			copy(piece, s.pinned)
			return err
		})
	})
}

func (g *device) Copy(_ context.Context, dst, src pool.Memory) error {
	if src.Size == 0 {
		return nil
	}
	return g.withStage(func(s stage) error {
		return errors.Join(g.driver.Copy(dst.Address, src.Address, src.Size, s.stream), g.driver.Sync(s.stream))
	})
}

func (g *device) Zero(m pool.Memory) error {
	return g.withStage(func(s stage) error {
		return errors.Join(g.driver.Zero(m.Address, m.Size, s.stream), g.driver.Sync(s.stream))
	})
}

// withStage calls use inside the context, with a stage of its own. Stages are made on demand.
func (g *device) withStage(use func(stage) error) error {
	g.copiers <- struct{}{}
	defer func() { <-g.copiers }()
	return g.do(func() (err error) {
		s, ok := g.stages.Pop()
		if !ok {
			if s, err = g.newStage(); err != nil {
				return err
			}
		}
		defer g.stages.Push(s)
		return use(s)
	})
}

func (g *device) newStage() (s stage, err error) {
	if s.pinned, err = g.allocatePinned(backend.PieceBytes); err != nil {
		return s, err
	}
	if s.stream, err = g.driver.NewStream(); err != nil {
		return s, errors.Join(err, g.driver.FreeHost(s.pinned))
	}
	return s, nil
}

func (g *device) closeStage(s stage) error {
	return g.dispose(func() error { return errors.Join(g.driver.DestroyStream(s.stream), g.driver.FreeHost(s.pinned)) })
}
