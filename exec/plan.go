package exec

import (
	"slices"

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

	inputs           []planInput
	outputs, reports []*fusion.Buffer
	results          []planResult // by number among the ports' results; none in a diagnosis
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
}

func newPlan(from *planner.Plan, ports *ports) *plan {
	p := &plan{Plan: from, guesses: map[*ir.Node]*ir.Node{}}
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
		p.locateResults(ports)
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

func (p *plan) locateResults(ports *ports) {
	for _, n := range ports.results.nodes {
		p.results = append(p.results, *p.locate(n))
	}
	for _, port := range p.Module.Outputs {
		out := ports.outputNamed[port.Name]
		for level, at := range out.offsets {
			p.results[at].length, p.results[at].extra = p.locate(out.Shape[level]), 1
		}
		if !out.Values.Scalar() {
			p.results[out.values].length, p.results[out.values].extra = p.locate(out.Values.Len), 0
		}
	}
}

// guessesSizes reports whether a run can be given more memory than it needs.
func (p *plan) guessesSizes() bool {
	return len(p.guesses) > 0 || slices.ContainsFunc(p.outputs, func(b *fusion.Buffer) bool { return b.Elastic })
}
