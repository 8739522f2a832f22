package exec

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Run runs the program and waits for it. Every input needs a binding, unless it has a default.
// The caller closes the result. Bad data gives a [*Fault]. If Go slices make the run too large for
// the memory limit, it turns to [Program.RunInChunks].
//
// If ctx ends first, Run returns its error at once, and frees the run's memory when the device is
// done with it. Only a run that was lent something by [Into], [Wrap] or [On] first waits for the
// kernels already launched, so that those things are the caller's again when it returns.
func (p *Program) Run(ctx context.Context, bindings ...Binding) (*Result, error) {
	r, err := p.begin(bindings)
	if err != nil {
		return nil, err
	}
	return r.complete(ctx)
}

// Pending is a run that has been started.
type Pending struct {
	done   chan struct{}
	result *Result
	err    error
}

// Start begins a [Program.Run] and returns without waiting for it. The bound slices and buffers
// must not change until the run has ended, but buffers may be closed.
func (p *Program) Start(ctx context.Context, bindings ...Binding) *Pending {
	pending := &Pending{done: make(chan struct{})}
	r, err := p.begin(bindings)
	go func() {
		defer close(pending.done)
		if pending.err = err; err == nil {
			pending.result, pending.err = r.complete(ctx)
		}
	}()
	return pending
}

// Done is closed when the run has ended.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Wait returns what Run would have. Each call returns the same.
func (p *Pending) Wait() (*Result, error) {
	<-p.done
	return p.result, p.err
}

// run is the state of one call in flight. Afterwards it waits, with its stream, its CUDA graph and
// its sizes, for the next.
type run struct {
	program *Program
	lane    lane
	frames  []*frame // that of the main plan first

	bound   []bool // by input
	params  []elem.Scalar
	setBy   []*input // by param
	sources []vector
	targets []target
	stream  *Stream

	room *room
	// exact is set once memory has run out: from then on, nothing gets more than it needs.
	exact bool
}

func (p *Program) newRun(b backend) (*run, error) {
	l, err := b.newLane()
	if err != nil {
		return nil, err
	}
	return &run{
		program: p, lane: l,
		bound:   make([]bool, len(p.inputs)),
		params:  make([]elem.Scalar, len(p.params.nodes)),
		setBy:   make([]*input, len(p.params.nodes)),
		sources: make([]vector, len(p.sources.nodes)),
	}, nil
}

// begin returns a run that has taken in the bindings, and has entered the program's gate.
func (p *Program) begin(bindings []Binding) (r *run, err error) {
	if !p.gate.enter() {
		return nil, closed("program")
	}
	r, ok := p.idle.pop()
	if !ok {
		if r, err = p.newRun(p.device.backend); err != nil {
			p.gate.leave()
			return nil, err
		}
	}
	if err := r.bind(bindings); err != nil {
		r.end()
		return nil, err
	}
	return r, nil
}

// complete carries out a run that has begun, and ends it.
func (r *run) complete(ctx context.Context) (result *Result, err error) {
	f, err := r.execute(ctx)
	if err == nil {
		result, err = f.collect(ctx)
	} else if r.overflowed(err) {
		return r.completeInChunks(ctx, err)
	}
	if r.lane.busy() && ctx.Err() != nil && !r.hasLoans() {
		go r.end()
	} else {
		r.end()
	}
	return result, err
}

// hasLoans reports whether the run uses anything that its caller may free or reuse on its return.
func (r *run) hasLoans() bool {
	wrapped := func(v vector) bool { return v.block != nil && v.block.pool == nil }
	return r.stream != nil || len(r.targets) > 0 || slices.ContainsFunc(r.sources, wrapped)
}

// end waits until the device is done with the run's memory, and only then releases it.
func (r *run) end() {
	p := r.program
	defer p.gate.leave()
	if err := r.lane.drain(); err != nil {
		r.returnStream()
		p.wrecked.push(r)
		return
	}
	r.release()
	p.idle.push(r)
}

func (r *run) release() {
	for _, f := range r.frames {
		f.release()
	}
	r.unbind()
}

func (r *run) close() error {
	err := r.lane.drain()
	r.release()
	for _, f := range r.frames {
		err = errors.Join(err, f.launcher.close())
	}
	return errors.Join(err, r.lane.close())
}

func (r *run) allocate(size int64) (*block, error) { return r.program.device.allocate(r.lane, size) }
