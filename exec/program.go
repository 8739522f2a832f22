package exec

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner"
)

// Program is a graph compiled for a device. It serves every size, and many goroutines at once.
type Program struct {
	device *Device
	module *ir.Module
	ports
	main    *plan
	kernels kernels
	room    atomic.Pointer[room]

	gate    gate
	idle    stack[*run]
	wrecked stack[*run] // runs that the device may not be done with, since waiting for it failed

	mu        sync.Mutex
	diagnoses map[int]*plan
	splits    map[splitKey]*split // nil in a program that is itself part of a split
}

// CompileOption changes how a graph is planned.
type CompileOption func(*planner.Options)

// Unfused gives each core step a launch of its own. It is the plan to compare fusion against.
func Unfused() CompileOption { return func(o *planner.Options) { o.Unfused = true } }

// OneStream runs independent branches one after another. It is the plan to compare overlap against.
func OneStream() CompileOption { return func(o *planner.Options) { o.OneStream = true } }

// Plan returns the kernels that g compiles to, on any device, or the first mistake made in building it.
func Plan(g *graph.Graph, options ...CompileOption) (*planner.Plan, error) {
	if g == nil {
		return nil, invalid("the graph is nil")
	}
	m, err := g.Module()
	if err != nil {
		return nil, err
	}
	var o planner.Options
	for _, option := range options {
		option(&o)
	}
	return planner.New(m, o), nil
}

// Compile plans g as it stands, or returns the first mistake made in building it. A GPU's kernels
// are compiled, or read from the cache, by the first run that needs them.
func (d *Device) Compile(g *graph.Graph, options ...CompileOption) (*Program, error) {
	main, err := Plan(g, options...)
	if err != nil {
		return nil, err
	}
	if !d.gate.enter() {
		return nil, closed("device")
	}
	defer d.gate.leave()
	p := d.newProgram(main)
	p.splits = map[splitKey]*split{}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.programs[p] = true
	return p, nil
}

func (d *Device) newProgram(main *planner.Plan) *Program {
	p := &Program{
		device: d, module: main.Module, ports: newPorts(main.Module),
		kernels: d.backend.newKernels(), diagnoses: map[int]*plan{},
	}
	p.main = newPlan(main, &p.ports)
	p.room.Store(&room{})
	return p
}

// Plan returns the kernels that a run launches. The caller must not change it.
func (p *Program) Plan() *planner.Plan { return p.main.Plan }

// diagnosis returns the plan that only tests the given number of checks.
func (p *Program) diagnosis(checks int) *plan {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.diagnoses[checks] == nil {
		p.diagnoses[checks] = newPlan(diagnose(p.main.Plan, checks), &p.ports)
	}
	return p.diagnoses[checks]
}

func diagnose(main *planner.Plan, checks int) *planner.Plan {
	options := main.Options
	options.Diagnose = checks
	return planner.New(main.Module, options)
}

// checksToDiagnose returns how many checks must be tested again when the one at the given place
// fails, to find the fault to report. It is 0 if that failure is the one.
func checksToDiagnose(p *planner.Plan, place int) int {
	checks := p.Module.Checks
	switch {
	case checks[place].Fault.Grow != nil:
		return 0
	case checks[place].Host && slices.ContainsFunc(checks[:place], func(c *ir.Node) bool { return !c.Host }):
		return place
	case p.Inexact[place] && p.Options.Diagnose == 0:
		return place + 1
	}
	return 0
}

// trim closes the idle runs, which hold a little of the device's memory.
func (p *Program) trim() error {
	if !p.gate.enter() {
		return nil
	}
	defer p.gate.leave()
	return errors.Join(p.idle.drain((*run).close), p.eachPart((*Program).trim))
}

// Close waits for the program's runs, and frees its kernels. Its results stay valid.
func (p *Program) Close() error {
	return p.gate.close(func() error {
		err := errors.Join(p.wrecked.drain((*run).close), p.idle.drain((*run).close), p.kernels.close())
		err = errors.Join(err, p.eachPart((*Program).Close))
		p.device.mu.Lock()
		defer p.device.mu.Unlock()
		delete(p.device.programs, p)
		return err
	})
}
