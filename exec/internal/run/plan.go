package run

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner"
)

// plan is a planner's plan, laid out so that a warm run looks nothing up.
type plan struct {
	*planner.Plan
	scalars []*ir.Node            // all that are Host
	derived []*ir.Node            // the Maps and capacities among them, in an order to evaluate them in
	nodes   int                   // one more than the highest ID of a scalar
	guesses map[*ir.Node]*ir.Node // by the capacity's Param

	ports            *ports
	inputs           []planInput
	outputs, reports []*fusion.Buffer
	results          []planResult // by slot; none in a diagnosis

	// lacksKernels is set once a kernel has been found neither in the cache nor to be compiled.
	lacksKernels atomic.Bool

	mu        sync.Mutex
	diagnoses map[int]*plan // by their number of checks
}

type planInput struct {
	*fusion.Buffer
	source int
}

// planResult says where a scalar of the outputs is found, or an array and its length.
type planResult struct {
	node   *ir.Node
	buffer *fusion.Buffer // nil for a Host scalar
	length *planResult    // nil for a scalar
	extra  int64          // to add to the length: a level has one more offset than rows
	// inputOffsets says that these are a list's offsets, and those of a list among the inputs.
	inputOffsets bool
}

func newPlan(from *planner.Plan, ports *ports) *plan {
	p := &plan{Plan: from, ports: ports, guesses: map[*ir.Node]*ir.Node{}, diagnoses: map[int]*plan{}}
	p.orderScalars(ports.params.nodes)
	for _, b := range p.Buffers {
		switch b.Role {
		case fusion.Input:
			p.inputs = append(p.inputs, planInput{b, ports.sources.number[b.Node]})
		case fusion.Output:
			p.outputs = append(p.outputs, b)
		case fusion.Report:
			p.reports = append(p.reports, b)
		}
	}
	if p.Options.Diagnose == 0 {
		p.locateResults()
	}
	return p
}

// orderScalars puts each capacity after its guess.
func (p *plan) orderScalars(params []*ir.Node) {
	for _, c := range p.Module.Capacities {
		p.guesses[c.Param] = c.Guess
	}
	seen := map[*ir.Node]bool{}
	var visit func(nodes ...*ir.Node)
	visit = func(nodes ...*ir.Node) {
		for _, n := range nodes {
			if n != nil && !seen[n] {
				seen[n] = true
				visit(n.Args...)
				visit(p.guesses[n])
				p.scalars, p.nodes = append(p.scalars, n), max(p.nodes, n.ID+1)
			}
		}
	}
	visit(params...)
	visit(p.Scalars...)
	p.derived = slices.DeleteFunc(slices.Clone(p.scalars), func(n *ir.Node) bool {
		return n.Kind != ir.Map && p.guesses[n] == nil
	})
}

func (p *plan) locate(n *ir.Node) *planResult { return &planResult{node: n, buffer: p.Results[n]} }

func (p *plan) locateResults() {
	for _, out := range p.Module.Outputs {
		values := p.locate(out.Values)
		if !out.Values.Scalar() {
			values.length = p.locate(out.Values.Len)
		}
		p.results = append(p.results, *values)
		for level, n := range out.Offsets {
			offsets := p.locate(n)
			offsets.length, offsets.extra = p.locate(out.Shape[level]), 1
			offsets.inputOffsets = slices.ContainsFunc(p.Module.Inputs, func(in *ir.Port) bool { return slices.Contains(in.Offsets, n) })
			p.results = append(p.results, *offsets)
		}
		for _, size := range out.Shape {
			p.results = append(p.results, *p.locate(size))
		}
	}
}

// guessesSizes reports whether a run can be given more memory than it needs.
func (p *plan) guessesSizes() bool {
	return len(p.guesses) > 0 || slices.ContainsFunc(p.outputs, func(b *fusion.Buffer) bool { return b.Elastic })
}
