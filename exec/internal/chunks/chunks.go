// Package chunks runs a program on more data than fits, a few rows at a time. It drives the four
// modules that planner/chunk cuts the program into, and copies each chunk while the one before it runs.
package chunks

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/planner/chunk"
)

// Options says where a run gets its rows, and where it puts them. See exec.Chunks.
type Options struct {
	Source   iter.Seq2[Piece, error]
	Sink     func(Piece) error
	Progress func(done, known int64)
}

// Runner runs one program in chunks, and keeps the ways in which it has been cut.
type Runner struct {
	program *run.Program

	mu     sync.Mutex
	splits map[splitKey]*split
}

// NewRunner returns the runner of p. All that it compiles is closed with p.
func NewRunner(p *run.Program) *Runner { return &Runner{program: p, splits: map[splitKey]*split{}} }

// Resume does the work of a run that overflowed.
func (c *Runner) Resume(ctx context.Context, overflow *run.Overflow) (*run.Result, error) {
	defer overflow.Close()
	result, err := c.Run(ctx, Options{}, overflow.Bindings)
	if _, refused := errors.AsType[*chunk.Error](err); refused {
		return nil, fmt.Errorf("%w; %w", overflow.Cause, err)
	}
	return result, err
}

// Run runs the program in chunks. A panic in one of the options' functions stays a panic.
func (c *Runner) Run(ctx context.Context, options Options, bindings []run.Binding) (result *run.Result, err error) {
	err = c.program.Use(func() (err error) {
		r := &pass{Options: options, Runner: c}
		defer r.release()
		defer func() {
			if r.inCallback {
				return
			}
			if value := recover(); value != nil {
				err = panics.Error(value)
			}
		}()
		result, err = r.runAll(ctx, bindings)
		return err
	})
	return result, err
}

func (r *pass) runAll(ctx context.Context, bindings []run.Binding) (*run.Result, error) {
	for _, b := range bindings {
		if b.Kind == run.IntoBuffer || b.Kind == run.OnStream {
			return nil, fail.Invalid("a run in chunks takes neither Into nor On")
		}
		b, err := r.program.Resolve(b)
		if err != nil {
			return nil, err
		}
		r.given = append(r.given, b)
	}
	if r.Source == nil {
		if err := r.cutLargest(); err != nil {
			return nil, err
		}
	}
	r.inCallback = true
	for piece, err := range r.Source {
		if r.inCallback = false; err == nil {
			err = r.runPiece(ctx, piece)
		}
		if err != nil {
			return nil, err
		}
		r.inCallback = true
	}
	r.inCallback = false
	return r.finish(ctx)
}
