// Package chunks runs a program a few rows at a time: on more data than fits, on several devices, or on one
// part of the rows. It drives the modules that planner/chunk cuts the program into.
//
// A job is one call, and makes one or more passes over its source. A pass cuts each piece of the source into rounds,
// which have a chunk for each device, and copies each round while the one before it runs. The first device merges.
package chunks

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/planner/chunk"
)

// Options says where a run gets its rows, and where it puts them. See exec.Chunks.
type Options struct {
	Source   iter.Seq2[Piece, error]
	Sink     func(Piece) error
	Progress func(done, known int64)
}

// Runner runs one graph in chunks, and keeps the ways in which it has been cut.
type Runner struct {
	programs []*run.Program // one for each device

	splits  memo[splitKey, split]
	befores memo[beforeKey, *chunk.Plan]
	parts   memo[programKey, *run.Program]
}

// NewRunner returns the runner of a graph's programs. All that it compiles is closed with them.
func NewRunner(programs ...*run.Program) *Runner { return &Runner{programs: programs} }

func (c *Runner) lead() *run.Program { return c.programs[0] }

// use calls f, and keeps the programs open meanwhile.
func use(programs []*run.Program, f func() error) error {
	if len(programs) == 0 {
		return f()
	}
	return programs[0].Use(func() error { return use(programs[1:], f) })
}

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
	err = c.withJob(options, bindings, func(j *job) (err error) {
		result, err = j.runWhole(ctx)
		return err
	})
	return result, err
}
