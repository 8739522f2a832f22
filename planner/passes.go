package planner

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner/lower"
)

// pass fills in part of a plan.
type pass struct {
	name string
	run  func(*Plan)
}

// passes turn a lowered module into a plan, in order. Common subexpressions are merged and constants folded
// as nodes are built, and dead steps are never reached, so none of those takes a pass.
var passes = []pass{
	{"find-loops", findLoops},
	{"fix-capacities", fixCapacities},
	{"fuse", chooseKernels},
	{"update-in-place", placeState},
	{"nest-loops", nestLoops},
	{"order", orderKernels},
	{"streams", assignStreams},
	{"drop-waits", dropImpliedWaits},
	{"share-memory", shareMemory},
	{"host-scalars", listScalars},
}

// SourcePass is the name under which [Options.Trace] gets the module before any pass.
const SourcePass = "source"

// PassNames returns the names of the passes, in order.
func PassNames() []string {
	names := []string{SourcePass}
	for _, p := range lower.Passes {
		names = append(names, p.Name)
	}
	for _, p := range passes {
		names = append(names, p.name)
	}
	return names
}

// New returns the plan of m for large inputs; see [Family.Large].
func New(m *ir.Module, opts Options) *Plan { return NewFamily(m, opts).Large() }

// lowerModule returns m in core nodes alone.
func lowerModule(m *ir.Module, opts Options, sizes lower.Sizes) *ir.Module {
	opts.after(SourcePass, m)
	if opts.Unfused {
		opts.Limits = lower.Limits{}
	}
	for _, p := range lower.Passes {
		m = p.Apply(m, sizes, opts.Limits)
		opts.after(p.Name, m)
	}
	return m
}

// schedule completes a plan that has only its modules and options. The same ones always give the same plan.
func schedule(p *Plan) *Plan {
	for _, pass := range passes {
		pass.run(p)
		p.Options.after(pass.name, p)
	}
	return p
}

// after traces and verifies the result of a pass, as far as the options ask.
func (o Options) after(pass string, result Result) {
	if o.Trace != nil {
		o.Trace(pass, result)
	}
	if !o.Verify {
		return
	}
	if err := result.Verify(); err != nil {
		panic(fmt.Errorf("planner: after the pass %s: %w", pass, err))
	}
}

// Diagnosis returns the plan that has no outputs, tests only the given number of p's checks, and gives exact
// positions. See [Plan.Inexact] and [Plan.HostChecks] for its uses.
func (p *Plan) Diagnosis(checks int) *Plan {
	opts := p.Options
	opts.Diagnose = checks
	return schedule(&Plan{Source: p.Source, Module: p.Module, Options: opts})
}

// wanted returns the outputs to compute and the checks to test.
func (p *Plan) wanted() ([]*ir.Port, []*ir.Node) {
	if n := p.Options.Diagnose; n > 0 {
		return nil, p.Module.Checks[:n]
	}
	outputs := slices.Clone(p.Module.Outputs)
	for _, c := range p.Fixed {
		outputs = append(outputs, &ir.Port{Values: c.Need})
	}
	for _, c := range p.Adaptive {
		outputs = append(outputs, &ir.Port{Values: c.Need})
	}
	return outputs, p.Module.Checks
}

// chooseKernels fuses the nodes into tile programs.
func chooseKernels(p *Plan) {
	outputs, checks := p.wanted()
	fused := fusion.Fuse(fusion.Request{
		Outputs: outputs, Checks: checks, Loops: p.flatLoops(), Keep: p.carried(),
		Builder: ir.BuilderAfter(slices.Concat(p.given(), p.roots())),
		Unfused: p.Options.Unfused, Exact: p.Options.Diagnose > 0,
	})
	p.Buffers, p.Results, p.Inexact = fused.Buffers, fused.Results, fused.Inexact
	p.kept = fused.Kept
	for id, program := range fused.Programs {
		p.Kernels = append(p.Kernels, &Kernel{Program: program, ID: id})
	}
}

// given returns the nodes that describe the module's inputs and capacities.
func (p *Plan) given() []*ir.Node {
	var nodes []*ir.Node
	for _, in := range p.Module.Inputs {
		nodes = append(nodes, in.Nodes()...)
	}
	for _, c := range p.Module.Capacities {
		nodes = append(nodes, c.Param, c.Guess)
	}
	return nodes
}

// roots returns everything that the wanted outputs and checks depend on, in any turn of a loop.
func (p *Plan) roots() []*ir.Node {
	return ir.Reachable(append(p.results(), ir.LoopNodes(p.flatLoops())...)...)
}

// results returns the nodes of the wanted outputs and checks.
func (p *Plan) results() []*ir.Node {
	outputs, checks := p.wanted()
	nodes := slices.Clone(checks)
	for _, out := range outputs {
		nodes = append(nodes, out.Nodes()...)
	}
	return nodes
}

// listScalars finds what the host must work out before a run.
func listScalars(p *Plan) {
	_, checks := p.wanted()
	for i, check := range checks {
		if check.Host {
			p.HostChecks = append(p.HostChecks, i)
		}
	}
	needed := slices.Concat(p.given(), p.roots())
	for _, k := range p.Kernels {
		if k.Bounds.Len != nil {
			needed = append(needed, k.Bounds.Len)
		}
	}
	p.Scalars = slices.DeleteFunc(ir.Reachable(needed...), func(n *ir.Node) bool { return !n.Host || n.Kind == ir.Check })
}
