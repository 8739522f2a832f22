// Package planner turns a module into a plan: the kernels to run, their order and their memory.
//
// A [Family] picks the strategies that a run's sizes need, and makes a [Plan] for them in two tables of passes.
// Those of package lower rewrite the module into core nodes, and those of this one fuse and schedule it.
package planner

import (
	"fmt"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner/lower"
)

// Options chooses among the plans for a module.
type Options struct {
	// Unfused gives each core node a launch of its own, and a compaction three.
	Unfused bool
	// OneStream runs the kernels one after another, even where they are independent.
	OneStream bool
	// Limits says which rows the back end can hold.
	Limits lower.Limits
	// Diagnose is the number of checks in a [Plan.Diagnosis], and otherwise 0.
	Diagnose int

	// Verify checks the result of each pass, and panics if one is wrong. It is for tests.
	Verify bool
	// Trace, if set, gets the result of each pass.
	Trace func(pass string, result Result)
}

// Result is what a pass leaves: an [*ir.Module] or a [*Plan].
type Result interface {
	fmt.Stringer
	Verify() error
}

// Plan says how to run a module with one set of strategies. It is never changed once made.
type Plan struct {
	// Module is Source after lowering, and holds only core nodes.
	Source, Module *ir.Module
	Options        Options

	// Scalars holds the Host scalars that the plan needs, each after its operands: Consts, Params
	// and Maps. It includes the capacities, their guesses and the operands of HostChecks.
	Scalars []*ir.Node
	// HostChecks holds the places in Module.Checks of the checks on Host scalars. If one fails, no
	// kernel of this plan may run. An earlier check on data may fail too, and wins: the plan that
	// diagnoses the checks before the failed one finds it.
	HostChecks []int
	// Inexact holds the places of checks that report a position from before a filter, because the
	// true one would slow every run. The plan that diagnoses up to that check gives the true one.
	Inexact map[int]bool
	// Fixed holds the capacities, if they decide how floats are grouped. They must then follow from
	// the data alone, and not from earlier runs.
	Fixed []FixedCapacity
	// Adaptive holds the capacities that follow the needs of the runs before.
	Adaptive []AdaptiveCapacity

	// Kernels come after those that they wait for.
	Kernels []*Kernel
	Streams int
	// Steps holds the kernels again, nested in the Loops. A plan that has loops has one stream.
	Steps []Step
	Loops []*Loop

	Buffers []*fusion.Buffer
	// Results gives the buffer for each node of an output that is not a Host scalar. It is a Report
	// for a scalar, and otherwise an Output or an Input. Outputs can share a buffer.
	Results map[*ir.Node]*fusion.Buffer
	// Slots holds every Temporary. Those of one slot share memory: they are never live together, or are
	// one variable of a loop, whose State comes first.
	Slots [][]*fusion.Buffer

	kept     map[*ir.Node]*fusion.Buffer // the buffers of the loops' variables
	chosenBy []*ir.Node                  // the sizes by which its strategies were chosen
}

// FixedCapacity is a capacity's Param, and the scalar among the plan's Results that says how much it needed.
type FixedCapacity struct{ Param, Need *ir.Node }

// AdaptiveCapacity is the same for an adaptive capacity. It is Fixed if it may choose a plan that groups floats in another way.
type AdaptiveCapacity struct {
	Param, Need *ir.Node
	Fixed       bool
}

// Kernel is one launch.
type Kernel struct {
	*fusion.Program
	ID     int   // its place in Plan.Kernels
	After  []int // the kernels that must end before it starts
	Stream int   // kernels of one stream run one after another
}

// Last returns the kernel that ends after all the others, or nil if there is no such one.
func (p *Plan) Last() *Kernel {
	awaited := map[int]bool{}
	for _, k := range p.Kernels {
		for _, before := range k.After {
			awaited[before] = true
		}
	}
	if len(awaited) != len(p.Kernels)-1 || p.Steps[len(p.Steps)-1].Loop != nil {
		return nil
	}
	return p.Kernels[len(p.Kernels)-1]
}

// Chainable returns the programs, if a back end may run them all in one launch when the data is small,
// and whether any of their sizes is guessed.
func (p *Plan) Chainable() (programs []*fusion.Program, guessed bool) {
	if p.Options.Unfused || p.Options.Diagnose > 0 || len(p.Loops) > 0 {
		return nil, false
	}
	for _, k := range p.Kernels {
		programs = append(programs, k.Program)
	}
	return programs, len(p.Module.Capacities) > 0
}

// String lists the kernels and their tile programs.
func (p *Plan) String() string {
	var out strings.Builder
	for _, k := range p.Kernels {
		fmt.Fprintf(&out, "kernel %d on stream %d", k.ID, k.Stream)
		if len(k.After) > 0 {
			fmt.Fprint(&out, " after ", k.After)
		}
		fmt.Fprint(&out, ": ", k.Program)
	}
	for _, l := range p.Loops {
		fmt.Fprintln(&out, l)
	}
	for _, slot := range p.Slots {
		if len(slot) > 1 {
			fmt.Fprintln(&out, "one allocation for", slot)
		}
	}
	return out.String()
}
