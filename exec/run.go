package exec

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/exec/internal/run"
)

// Run runs the program and waits for it. Every input needs a binding, unless it has a default.
// The caller closes the result. Bad data gives a [*Fault]. If Go slices make the run too large for
// the memory limit, or the device is one of several, it turns to [Program.RunInChunks].
//
// If ctx ends first, Run returns its error at once, and frees the run's memory when the device is
// done with it. Only a run that was lent something by [Into], [Wrap] or [On] first waits for the
// kernels already launched, so that those things are the caller's again when it returns.
func (p *Program) Run(ctx context.Context, bindings ...Binding) (*Result, error) {
	if p.sharesOut(bindings) {
		return p.runShared(ctx, slices.Clone(bindings))
	}
	return p.runOnFirst(ctx, bindings)
}

func (p *Program) runOnFirst(ctx context.Context, bindings []Binding) (*Result, error) {
	r, err := p.inner.Begin(innerBindings(bindings))
	if err != nil {
		return nil, public(err)
	}
	return p.complete(ctx, r)
}

func (p *Program) complete(ctx context.Context, r *run.Run) (*Result, error) {
	result, err := r.Complete(ctx)
	if err == nil {
		return publicResult(result), nil
	}
	if overflow, ok := errors.AsType[*run.Overflow](err); ok {
		result, err = p.chunks.Resume(ctx, overflow)
	}
	return publicResult(result), public(err)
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
	if p.sharesOut(bindings) {
		go func(bindings []Binding) {
			defer close(pending.done)
			pending.result, pending.err = p.runShared(ctx, bindings)
		}(slices.Clone(bindings))
		return pending
	}
	r, err := p.inner.Begin(innerBindings(bindings))
	go func() {
		defer close(pending.done)
		if pending.err = public(err); err == nil {
			pending.result, pending.err = p.complete(ctx, r)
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
