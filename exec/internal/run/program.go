package run

import (
	"errors"
	"sync/atomic"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/syncx"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/lower"
)

// Program is a module compiled for a device. Its ports serve all its plans.
type Program struct {
	Device *Device
	Module *ir.Module // the source, before any pass
	ports
	graph   *graph.Graph // whose handles it takes; nil in a part
	plans   *plans
	kernels backend.Kernels
	learnt  atomic.Pointer[learnt]

	gate  syncx.Gate
	idle  syncx.Stack[*Run]
	stuck syncx.Stack[*Run] // runs that the device may not be done with, since waiting for it failed
	parts syncx.Set[*Program]
}

// RowLimits says which rows the device's kernels can hold.
func (d *Device) RowLimits() lower.Limits { return d.backend.Limits() }

// Compile plans m, which is the module of g.
func (d *Device) Compile(g *graph.Graph, m *ir.Module, options planner.Options) (p *Program, err error) {
	err = d.use(func() error {
		p = d.newProgram(m, options)
		p.graph = g
		d.programs.Add(p)
		return nil
	})
	return p, err
}

// NewPart compiles a module that does part of p's work, and is trimmed and closed with p. A part never
// gives an [*Overflow]. The caller must be within [Program.Use].
func (p *Program) NewPart(m *ir.Module) *Program {
	part := p.Device.newProgram(m, p.plans.family.Options)
	p.parts.Add(part)
	return part
}

func (d *Device) newProgram(m *ir.Module, options planner.Options) *Program {
	p := &Program{Device: d, Module: m, ports: newPorts(m), kernels: d.backend.NewKernels(d.pool)}
	p.plans = newPlans(planner.NewFamily(m, options), &p.ports)
	p.learnt.Store(&learnt{})
	return p
}

// Plan returns the plan for large sizes.
func (p *Program) Plan() *planner.Plan { return p.plans.family.Large() }

// Use calls f, unless the program is closed, and keeps it open meanwhile.
func (p *Program) Use(f func() error) error {
	if !p.gate.Enter() {
		return fail.Closed("program")
	}
	defer p.gate.Leave()
	return f()
}

// trim closes the idle runs, which hold a little of the device's memory.
func (p *Program) trim() error {
	if !p.gate.Enter() {
		return nil
	}
	defer p.gate.Leave()
	return errors.Join(p.idle.Drain((*Run).close), p.eachPart((*Program).trim))
}

// Close waits for the program's runs, and frees its kernels.
func (p *Program) Close() error {
	return p.gate.Close(func() error {
		defer p.Device.programs.Remove(p)
		return errors.Join(p.stuck.Drain((*Run).close), p.idle.Drain((*Run).close), p.kernels.Close(), p.eachPart((*Program).Close))
	})
}

func (p *Program) eachPart(f func(*Program) error) (err error) {
	for _, part := range p.parts.Items() {
		err = errors.Join(err, f(part))
	}
	return err
}
