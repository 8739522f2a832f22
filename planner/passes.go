package planner

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// passes fill in a plan, in order. Common subexpressions are merged and constants folded before
// them, as the module's nodes are built; dead steps are simply never reached.
var passes = []func(*Plan){
	fixCapacities,
	chooseKernels,
	orderKernels,
	assignStreams,
	dropImpliedWaits,
	shareMemory,
	listScalars,
}

// New plans m. The same module and options always give the same plan.
func New(m *ir.Module, opts Options) *Plan {
	p := &Plan{Module: m, Options: opts}
	for _, pass := range passes {
		pass(p)
	}
	return p
}

// wanted returns the outputs to compute and the checks to test.
func (p *Plan) wanted() ([]*ir.Port, []*ir.Node) {
	if n := p.Options.Diagnose; n > 0 {
		return nil, p.Module.Checks[:n]
	}
	outputs := slices.Clone(p.Module.Outputs)
	for _, pin := range p.Fixed {
		outputs = append(outputs, &ir.Port{Values: pin.Need})
	}
	return outputs, p.Module.Checks
}

// chooseKernels fuses the nodes into tile programs.
func chooseKernels(p *Plan) {
	outputs, checks := p.wanted()
	fused := fusion.Fuse(fusion.Request{
		Outputs: outputs, Checks: checks, Builder: ir.BuilderAfter(slices.Concat(p.given(), p.roots())),
		Unfused: p.Options.Unfused, Exact: p.Options.Diagnose > 0,
	})
	p.Buffers, p.Results, p.Inexact = fused.Buffers, fused.Results, fused.Inexact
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

// roots returns everything that the wanted outputs and checks depend on.
func (p *Plan) roots() []*ir.Node {
	outputs, checks := p.wanted()
	nodes := slices.Clone(checks)
	for _, out := range outputs {
		nodes = append(nodes, out.Nodes()...)
	}
	return ir.Reachable(nodes...)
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
