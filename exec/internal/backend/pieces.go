package backend

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/panics"
)

// One core copies far more slowly than the bus carries, so a large copy is cut into pieces for
// several goroutines. On a GPU, some fill pinned memory while the device drains that of the others.
const (
	PieceBytes = 2 << 20
	MaxCopiers = 12
)

// InPieces calls move for each piece of data, on several goroutines, and waits for them.
func InPieces(ctx context.Context, data []byte, move func(offset int, piece []byte) error) error {
	var taken atomic.Int64
	work := func(ctx context.Context) (err error) {
		defer panics.Recover(&err)
		for ctx.Err() == nil {
			offset := int(taken.Add(PieceBytes)) - PieceBytes
			if offset >= len(data) {
				return nil
			}
			if err := move(offset, data[offset:min(offset+PieceBytes, len(data))]); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	copiers := min(len(data)/PieceBytes, runtime.GOMAXPROCS(0), MaxCopiers)
	if copiers <= 1 {
		return work(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range copiers {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}
