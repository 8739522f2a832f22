package chunk

import (
	"maps"
	"slices"

	"github.com/weft/weft/graph/ir"
)

// schedule divides a splitter's work into passes. A partial that a later pass needs is made as early as it can be.
// All else waits for the last pass, so that earlier ones are light, and their totals small.
type schedule struct {
	*splitter
	order  Order
	named  map[string]*partial // by the name of each field
	ready  map[*partial]int    // the first pass that could make each
	early  map[*partial]bool   // those that a later pass needs
	passes int
}

func newSchedule(s *splitter, order Order) *schedule {
	sc := &schedule{splitter: s, order: order, named: map[string]*partial{}, ready: map[*partial]int{}, early: map[*partial]bool{}}
	for _, p := range s.partials {
		for _, name := range p.names() {
			sc.named[name] = p
		}
	}
	final := s.final.extract(s.results, faultChecks(s.final))
	last := sc.firstPass(sc.work(sc.takenBy(final), s.rows, faultChecks(s.chunk)))
	sc.passes = last + 1
	return sc
}

// faultChecks returns the checks of m but for those of capacities, which go wherever their capacity is used.
func faultChecks(m *module) []*ir.Node {
	return filter(m.Checks, func(n *ir.Node) bool { return n.Fault.Grow == nil })
}

// takenBy returns the partials among the inputs of m.
func (s *schedule) takenBy(m *ir.Module) (partials []*partial) {
	for _, in := range m.Inputs {
		if p := s.named[in.Name]; p != nil {
			partials = append(partials, p)
		}
	}
	return partials
}

// work is what one pass does: its Start, and its Chunk.
type work struct{ start, chunk *ir.Module }

// work returns what it takes to make some partials, streamed outputs and checks, given the carries and the totals.
func (s *schedule) work(partials []*partial, rows []*ir.Port, checks []*ir.Node) work {
	var starts []*ir.Port
	rows = slices.Clone(rows)
	for _, p := range partials {
		starts, rows = append(starts, p.ofNone...), append(rows, p.ofChunk...)
	}
	chunk := s.chunk.extract(rows, checks)
	for _, in := range chunk.Inputs {
		if known := s.known[in.Name]; known != nil {
			starts = append(starts, known)
		}
	}
	return work{s.final.extract(starts, nil), chunk}
}

// firstPass returns the first pass that has all that w needs, and notes which partials must be early for that.
func (s *schedule) firstPass(w work) (pass int) {
	for _, p := range s.takenBy(w.start) {
		pass, s.early[p] = max(pass, s.readyIn(p)+1), true
	}
	for _, p := range s.takenBy(w.chunk) {
		if pass = max(pass, s.readyIn(p)); s.order == InParts {
			pass, s.early[p] = max(pass, s.readyIn(p)+1), true
		}
	}
	return pass
}

func (s *schedule) readyIn(p *partial) int {
	if _, ok := s.ready[p]; !ok {
		s.ready[p] = s.firstPass(s.work([]*partial{p}, nil, nil))
	}
	return s.ready[p]
}

// passOf returns the pass that gives the total of p.
func (s *schedule) passOf(p *partial) int {
	if s.early[p] {
		return s.ready[p]
	}
	return s.passes - 1
}

// plan returns the passes and the Final for some of the checks and outputs. It goes backwards, since each pass
// makes what those after it want.
func (s *schedule) plan(chunkChecks, finalChecks []*ir.Node, rows, results []*ir.Port) *Plan {
	upFront := filter(finalChecks, func(n *ir.Node) bool { return s.upFront[n.Fault.Place] })
	atEnd := filter(finalChecks, func(n *ir.Node) bool { return !s.upFront[n.Fault.Place] })
	plan := &Plan{Final: s.final.extract(results, atEnd), Passes: make([]*Pass, s.passes), schedule: s}
	for _, out := range rows {
		plan.Streamed = append(plan.Streamed, out.Name)
	}
	wanted := s.takenBy(plan.Final)
	for i := range slices.Backward(plan.Passes) {
		var more []*partial
		plan.Passes[i], more = s.pass(i, wanted, rows, chunkChecks)
		wanted, rows, chunkChecks = append(wanted, more...), nil, nil
	}
	plan.Passes[0].Start = s.final.extract(plan.Passes[0].Start.Outputs, upFront)
	return plan
}

// pass returns pass i, which makes those of the wanted partials that are its own, and what it wants of earlier passes.
func (s *schedule) pass(i int, wanted []*partial, rows []*ir.Port, checks []*ir.Node) (_ *Pass, wants []*partial) {
	pass, isTotal, isCarry := &Pass{Bases: map[int]string{}}, map[*partial]bool{}, map[*partial]bool{}
	for _, p := range wanted {
		if s.passOf(p) == i {
			isTotal[p], isTotal[p.keys] = true, true
		}
	}
	for _, check := range checks {
		if p := s.bases[check.Fault.Place]; p != nil {
			pass.Bases[check.Fault.Place] = p.name(0)
			isTotal[p], isCarry[p] = isTotal[p] || s.passOf(p) == i, s.passOf(p) < i
		}
	}
	isMade := func(p *partial) bool { return isTotal[p] || isCarry[p] }
	var w work
	var made []*partial
	for w.chunk == nil || len(made) < len(filter(s.partials, isMade)) { // a carry may need other carries
		made = filter(s.partials, isMade)
		w = s.work(made, rows, checks)
		maps.Copy(isCarry, setOf(s.takenBy(w.chunk)))
	}
	totals := filter(made, func(p *partial) bool { return isTotal[p] })
	carries := filter(made, func(p *partial) bool { return isCarry[p] })
	pass.Start, pass.Chunk = w.start, s.withAllInputs(w.chunk)
	pass.Merge, pass.MergeParts = s.merging(made), s.merging(totals)
	for _, p := range filter(made, func(p *partial) bool { return p.isKeys }) {
		pass.Keys = append(pass.Keys, p.name(0))
	}
	pass.Totals, pass.Carries = namesOf(totals), namesOf(carries)
	if wants = s.takenBy(w.start); s.order == InParts {
		wants = append(wants, carries...)
	}
	return pass, wants
}

// withAllInputs gives a chunk's module those inputs of the original that it lacks, so that their sizes are set and compared.
func (s *schedule) withAllInputs(m *ir.Module) *ir.Module {
	original := s.chunk.Inputs[:len(s.Inputs)]
	m.Inputs = slices.Concat(original, filter(m.Inputs, func(in *ir.Port) bool { return !slices.Contains(original, in) }))
	return m
}

func (s *schedule) merging(partials []*partial) *ir.Module {
	var outputs []*ir.Port
	for _, p := range partials {
		outputs = append(outputs, p.ofBoth...)
	}
	return s.merge.extract(outputs, nil)
}

func namesOf(partials []*partial) (names []string) {
	for _, p := range partials {
		names = append(names, p.names()...)
	}
	return names
}
