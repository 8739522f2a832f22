package chunks

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"sync"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/planner/chunk"
)

// span is a chunk: the rows of a piece from start up to end, on their way to a device.
type span struct {
	start, end int
	rows       Piece
	device     int
	*run.Loading

	// The outcome of its kernels, if they have run.
	plan   *chunk.Plan
	result *run.Result
	err    error
}

// round is consecutive chunks, at most one for each device. The devices take turns in a fixed order, whatever
// their speed, so that floats are grouped alike in every run.
type round []*span

func (r round) close() {
	for _, s := range r {
		s.Close()
		s.result.Close()
	}
}

// cutRound starts to load the round that begins at start. The last of a piece is shared out evenly.
func (p *pass) cutRound(ctx context.Context, piece Piece, start int) (r round) {
	rows, _ := piece.rows()
	for device, program := range p.takers {
		s := &span{start: start, device: device}
		s.end, s.rows = p.cut(device, piece, start, intmath.CeilDiv(rows-start, len(p.takers)-device))
		s.Loading = program.Device.Load(ctx, s.rows.bindings()...)
		if r, start = append(r, s), s.end; start == rows {
			break
		}
	}
	return r
}

// errTooLarge means that a smaller chunk should be tried, if there is one.
var errTooLarge = errors.New("even a chunk of one row does not fit")

// runRound merges the chunks in order, and returns the one that failed, if any. Unless they need carries,
// their kernels first run side by side.
func (p *pass) runRound(ctx context.Context, r round) (*span, error) {
	if len(r) > 1 && !p.takesCarries() {
		var all sync.WaitGroup
		for _, s := range r {
			all.Go(func() { p.compute(ctx, s) })
		}
		all.Wait()
	}
	for _, s := range r {
		if err := p.runChunk(ctx, s); err != nil {
			return s, err
		}
	}
	return nil, nil
}

func (p *pass) runChunk(ctx context.Context, s *span) error {
	for s.result == nil {
		fault, isFault := errors.AsType[*fail.Fault](s.err)
		switch {
		case isFault && p.isFirst(fault):
			if err := p.keepFault(ctx, s, fault); err != nil {
				return err
			}
		case isFault && s.plan != p.plan: // it ran beside the chunk that had an earlier fault
		case isFault:
			return fault
		case errors.Is(s.err, fail.ErrOutOfMemory):
			return fmt.Errorf("%w: %w", errTooLarge, s.err)
		case s.err != nil:
			return s.err
		}
		p.compute(ctx, s)
	}
	return p.collect(ctx, s)
}

// compute runs the kernels of one chunk.
func (p *pass) compute(ctx context.Context, s *span) {
	if s.plan, s.err = p.plan, s.Wait(); s.err == nil {
		s.result, s.err = p.computeRows(ctx, s.device, s.Bindings)
	}
}

func (p *pass) computeRows(ctx context.Context, device int, rows []run.Binding) (*run.Result, error) {
	program, bindings, err := p.chunkOn(device, rows)
	if err != nil {
		return nil, err
	}
	return program.Run(ctx, bindings...)
}

// keepFault makes a chunk's fault that of the job.
func (p *pass) keepFault(ctx context.Context, s *span, fault *fail.Fault) error {
	if err := p.locate(ctx, fault); err != nil {
		return err
	}
	if p.isPart() {
		p.faultRow = p.rows + int64(p.firstBadRow(ctx, s, fault))
	}
	p.lookBefore(fault)
	return nil
}

// locate makes the position of a chunk's fault count from the start of the source.
func (p *pass) locate(ctx context.Context, fault *fail.Fault) error {
	name, ok := p.modules().Bases[fault.Check]
	if !ok {
		fault.Position = fail.NoPosition
		return nil
	}
	if err := p.mergeAll(ctx); err != nil {
		return err
	}
	base, err := p.soFar().piece([]string{name})
	if err != nil {
		return err
	}
	fault.Position += base[name].Values.At(0).Int()
	if before, ok := p.carried[name]; ok {
		fault.Position -= before.Values.At(0).Int()
	}
	return nil
}

// firstBadRow finds by bisection the row of a chunk that brings on its fault. That works behind any filter or join.
func (p *pass) firstBadRow(ctx context.Context, s *span, fault *fail.Fault) int {
	return sort.Search(s.end-s.start-1, func(last int) bool {
		result, err := p.computeRows(ctx, s.device, s.rows.slice(0, last+1).bindings())
		result.Close()
		again, isFault := errors.AsType[*fail.Fault](err)
		return isFault && again.Check == fault.Check
	})
}
