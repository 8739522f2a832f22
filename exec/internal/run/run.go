package run

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/panics"
)

// Run is the state of one call in flight. Afterwards it waits, with its stream, its CUDA graphs and
// its sizes, for the next.
type Run struct {
	program *Program
	queue   backend.Queue
	frames  []*frame
	main    *frame // of the plan for the latest params; the others may diagnose a fault

	bound   []bool // by input
	params  []elem.Scalar
	setBy   []*input // by param
	sources []backend.Vector
	scalars []deviceScalar
	targets []target
	stream  *Stream

	learnt *learnt
	// chosenBy is what had been learnt when main was chosen.
	chosenBy *learnt
	reseeds  int
	refits   int // the launches that have passed their checks
	// exact is set once memory has run out: from then on, nothing gets more than it needs.
	exact bool
	// broken is set by an internal error, after which the run's state cannot be trusted.
	broken bool
}

func (p *Program) newRun(q backend.Queue) *Run {
	return &Run{
		program: p, queue: q,
		bound:   make([]bool, len(p.inputs)),
		params:  make([]elem.Scalar, len(p.params.nodes)),
		setBy:   make([]*input, len(p.params.nodes)),
		sources: make([]backend.Vector, len(p.sources.nodes)),
	}
}

// Run begins a run and completes it.
func (p *Program) Run(ctx context.Context, bindings ...Binding) (*Result, error) {
	r, err := p.Begin(bindings)
	if err != nil {
		return nil, err
	}
	return r.Complete(ctx)
}

// Begin returns a run that has taken in the bindings. It keeps the program open until it is completed.
func (p *Program) Begin(bindings []Binding) (*Run, error) {
	if !p.gate.Enter() {
		return nil, fail.Closed("program")
	}
	r, ok := p.idle.Pop()
	if !ok {
		q, err := p.kernels.NewQueue()
		if err != nil {
			p.gate.Leave()
			return nil, err
		}
		r = p.newRun(q)
	}
	if err := r.bind(bindings); err != nil {
		r.end()
		return nil, err
	}
	return r, nil
}

// Complete carries out the run and ends it. A run that is too large for the device gives an [*Overflow].
func (r *Run) Complete(ctx context.Context) (*Result, error) {
	result, err := r.compute(ctx)
	r.broken = err != nil && errors.Is(err, panics.ErrInternal)
	if r.queue.Busy() && ctx.Err() != nil && !r.hasLoans() {
		go r.end()
	} else {
		r.end()
	}
	return result, err
}

func (r *Run) compute(ctx context.Context) (_ *Result, err error) {
	defer panics.Recover(&err)
	if err := r.execute(ctx); err != nil {
		return nil, r.asOverflow(err)
	}
	return r.main.collect(ctx)
}

// hasLoans reports whether the run uses anything that its caller may free or reuse on its return.
func (r *Run) hasLoans() bool {
	wrapped := func(v backend.Vector) bool { return v.Block != nil && !v.Block.Pooled() }
	return r.stream != nil || len(r.targets) > 0 || slices.ContainsFunc(r.sources, wrapped)
}

// end waits until the device is done with the run's memory, and only then releases it.
func (r *Run) end() {
	p := r.program
	defer p.gate.Leave()
	switch {
	case r.queue.Drain() != nil:
		r.returnStream()
		p.stuck.Push(r)
	case r.broken:
		_ = panics.Catch(r.close) // the caller has the error that matters
	default:
		r.release()
		p.idle.Push(r)
	}
}

func (r *Run) release() {
	for _, f := range r.frames {
		f.release()
	}
	r.unbind()
}

func (r *Run) close() error {
	err := r.queue.Drain()
	r.release()
	for _, f := range r.frames {
		err = errors.Join(err, f.launcher.Close())
	}
	return errors.Join(err, r.queue.Close())
}
