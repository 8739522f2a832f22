package run

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/planner"
)

// plans holds the plans of a program that its runs have needed.
type plans struct {
	family *planner.Family
	ports  *ports
	static *plan // the only one, if no strategy depends on the sizes

	mu      sync.Mutex
	laidOut map[*planner.Plan]*plan
}

func newPlans(family *planner.Family, ports *ports) *plans {
	ps := &plans{family: family, ports: ports, laidOut: map[*planner.Plan]*plan{}}
	if static := family.Static(); static != nil {
		ps.static = newPlan(static, ports)
	}
	return ps
}

// choose returns the plan for a run with the given params, after what has been learnt. It passes over one whose kernels cannot be had.
func (ps *plans) choose(params []elem.Scalar, known *learnt) *plan {
	if ps.static != nil {
		return ps.static
	}
	chosen := ps.family.SelectAgain(func(param *ir.Node) elem.Scalar { return params[ps.ports.params.number[param]] }, known.greatest)
	if p := ps.layOut(chosen); !p.lacksKernels.Load() {
		return p
	}
	return ps.layOut(ps.family.General())
}

func (ps *plans) layOut(chosen *planner.Plan) *plan {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.laidOut[chosen] == nil {
		ps.laidOut[chosen] = newPlan(chosen, ps.ports)
	}
	return ps.laidOut[chosen]
}

// PlanFor returns the plan that a run on the bindings launches.
func (p *Program) PlanFor(bindings []Binding) (plan *planner.Plan, err error) {
	err = p.inspect(bindings, func(f *frame) { plan = f.Plan })
	return plan, err
}

// inspect checks the bindings, and calls look with the frame that a run on them would launch.
func (p *Program) inspect(bindings []Binding, look func(*frame)) (err error) {
	r, err := p.Begin(bindings)
	if err != nil {
		return err
	}
	defer r.end()
	defer panics.Recover(&err)
	r.learnt = p.learnt.Load()
	if err = r.choosePlan(context.Background()); err == nil {
		look(r.main)
	}
	return err
}

// diagnosis returns the plan that only tests the given number of p's checks.
func (p *plan) diagnosis(checks int) *plan {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.diagnoses[checks] == nil {
		p.diagnoses[checks] = newPlan(p.Diagnosis(checks), p.ports)
	}
	return p.diagnoses[checks]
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

// WithDiagnoses returns a plan, and those that a run of it can need to diagnose a fault.
func WithDiagnoses(main *planner.Plan) []*planner.Plan {
	all := []*planner.Plan{main}
	for place := range main.Module.Checks {
		if checks := checksToDiagnose(main, place); checks > 0 {
			all = append(all, main.Diagnosis(checks))
		}
	}
	return all
}
