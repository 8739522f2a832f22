package exec

import (
	"errors"

	"github.com/weft/weft/exec/internal/chunks"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/panics"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/lower"
)

// Program is a graph compiled for a device. It serves every size, and many goroutines at once.
type Program struct {
	device *Device
	inner  *run.Program
	others []*run.Program // on the device's others
	chunks *chunks.Runner
}

// CompileOption changes how a graph is planned.
type CompileOption func(*planner.Options)

// Unfused gives each core step a launch of its own. It is the plan to compare fusion against.
func Unfused() CompileOption { return func(o *planner.Options) { o.Unfused = true } }

// OneStream runs independent branches one after another. It is the plan to compare overlap against.
func OneStream() CompileOption { return func(o *planner.Options) { o.OneStream = true } }

// moduleOf returns what there is to plan, or the first error made in building g. A test's option can replace the limits.
func moduleOf(g *graph.Graph, limits lower.Limits, options []CompileOption) (m *ir.Module, o planner.Options, err error) {
	if g == nil {
		return nil, o, fail.Invalid("the graph is nil")
	}
	o.Limits = limits
	for _, option := range options {
		option(&o)
	}
	m, err = g.Module()
	return m, o, err
}

// Plan returns the kernels that g compiles to for large inputs on an H100, or the first error made
// in building it.
func Plan(g *graph.Graph, options ...CompileOption) (_ *planner.Plan, err error) {
	defer panics.Recover(&err)
	m, o, err := moduleOf(g, cuda.DefaultTarget().Limits(), options)
	if err != nil {
		return nil, err
	}
	return planner.NewFamily(m, o).Large(), nil
}

// Compile plans g as it stands, or returns the first error made in building it. A GPU's kernels
// are compiled, or read from the cache, by the first run that needs them.
func (d *Device) Compile(g *graph.Graph, options ...CompileOption) (_ *Program, err error) {
	p := &Program{device: d}
	if p.inner, err = d.compile(g, options); err != nil {
		return nil, err
	}
	for _, other := range d.others {
		compiled, err := other.compile(g, options)
		if err != nil {
			return nil, errors.Join(err, p.Close())
		}
		p.others = append(p.others, compiled)
	}
	p.chunks = chunks.NewRunner(p.programs()...)
	return p, nil
}

func (d *Device) compile(g *graph.Graph, options []CompileOption) (_ *run.Program, err error) {
	defer panics.Recover(&err)
	m, o, err := moduleOf(g, d.inner.RowLimits(), options)
	if err != nil {
		return nil, err
	}
	return d.inner.Compile(g, m, o)
}

// Plan returns the kernels that a run on large inputs launches. The caller must not change it.
func (p *Program) Plan() *planner.Plan { return p.inner.Plan() }

// PlanFor returns the kernels that a run on the bindings launches. Some steps, such as a sort, have a
// strategy for each range of sizes. The caller must not change the plan.
func (p *Program) PlanFor(bindings ...Binding) (*planner.Plan, error) {
	plan, err := p.inner.PlanFor(innerBindings(bindings))
	return plan, public(err)
}

// Close waits for the program's runs, and frees its kernels. Its results stay valid.
func (p *Program) Close() (err error) {
	for _, compiled := range p.programs() {
		err = errors.Join(err, compiled.Close())
	}
	return public(err)
}
