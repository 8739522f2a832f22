package planner

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// Step is a kernel or a loop.
type Step struct {
	Kernel *Kernel
	Loop   *Loop
}

// Loop repeats some steps. A back end runs it like this:
//
//	for goesOn := While; goesOn and none of the first ChecksBefore has failed; goesOn = NextWhile {
//		run Body
//		if one of the first ChecksWithin has failed { break }
//		make the Moves
//	}
//
// So after a fault, Turn holds the number of the turn that it was in.
type Loop struct {
	*ir.Loop
	Body []Step

	Turn, While, NextWhile     *fusion.Buffer
	ChecksBefore, ChecksWithin int
	// Moves touch no memory that another of them writes.
	Moves []Move
}

// Move copies a variable's next value to its state, as far as it fits. Both are temporaries.
type Move struct {
	To, From *fusion.Buffer
	// Len holds the number of elements, if only the device knows it. Otherwise all of From moves.
	Len *fusion.Buffer
}

// Kernels returns the kernels of the loop and of those within it, which are neighbours in the plan.
func (l *Loop) Kernels() (kernels []*Kernel) {
	for _, s := range l.Body {
		if s.Loop != nil {
			kernels = append(kernels, s.Loop.Kernels()...)
		} else {
			kernels = append(kernels, s.Kernel)
		}
	}
	return kernels
}

// WithInner returns l and all the loops within it.
func (l *Loop) WithInner() []*Loop {
	loops := []*Loop{l}
	for _, s := range l.Body {
		if s.Loop != nil {
			loops = append(loops, s.Loop.WithInner()...)
		}
	}
	return loops
}

// findLoops keeps the loops and the variables that the wanted outputs and checks need.
func findLoops(p *Plan) {
	for _, l := range ir.LiveLoops(p.Module.Loops, p.results()) {
		p.Loops = append(p.Loops, &Loop{Loop: l, ChecksBefore: p.Module.ChecksBefore(l.First), ChecksWithin: p.Module.ChecksBefore(l.End)})
	}
}

// flatLoops returns the loops as the IR has them.
func (p *Plan) flatLoops() (loops []*ir.Loop) {
	for _, l := range p.Loops {
		loops = append(loops, l.Loop)
	}
	return loops
}

// LoopsAround returns the loops that hold a region, the outermost first.
func (p *Plan) LoopsAround(region int) []*Loop {
	return slices.DeleteFunc(slices.Clone(p.Loops), func(l *Loop) bool { return !l.Holds(region) })
}

// carried returns the nodes that loops need in memory.
func (p *Plan) carried() (nodes []*ir.Node) {
	for _, l := range p.Loops {
		for _, v := range l.Variables {
			next := l.next(v)
			if nodes = append(nodes, v.State, next); v.First != nil {
				nodes = append(nodes, v.First)
			}
			if isMeasured(next) {
				nodes = append(nodes, next.Len)
			}
		}
	}
	return nodes
}

// next returns the node that holds the next value of v. It needs no Carry if each turn computes it, or leaves it as it was.
func (l *Loop) next(v ir.Variable) *ir.Node {
	if x := v.Next.Args[0]; x == v.State || x.Kind != ir.State && l.Holds(x.Region) {
		return x
	}
	return v.Next
}

// isMeasured reports whether a move of n needs a length from the device.
func isMeasured(n *ir.Node) bool { return !n.Scalar() && !n.Len.Host && n.Updated().Kind != ir.State }

// nestLoops puts the kernels into the loops that hold them.
func nestLoops(p *Plan) {
	kernels, loops := p.Kernels, p.Loops
	var stepsBefore func(end int) []Step
	stepsBefore = func(end int) (steps []Step) {
		for {
			switch {
			case len(loops) > 0 && loops[0].First < end && (len(kernels) == 0 || loops[0].First <= kernels[0].Region):
				l := loops[0]
				loops = loops[1:]
				l.Body = stepsBefore(l.End)
				steps = append(steps, Step{Loop: l})
			case len(kernels) > 0 && kernels[0].Region < end:
				steps, kernels = append(steps, Step{Kernel: kernels[0]}), kernels[1:]
			default:
				return steps
			}
		}
	}
	p.Steps = stepsBefore(math.MaxInt)
}

// String says which kernels l repeats, and what it moves.
func (l *Loop) String() string {
	text := fmt.Sprintf("loop %q while %v, regions %d to %d", l.Name, l.While, l.First, l.End-1)
	if kernels := l.Kernels(); len(kernels) > 0 {
		text = fmt.Sprintf("loop %q while %v, of the kernels %d to %d", l.Name, l.While, kernels[0].ID, kernels[len(kernels)-1].ID)
	}
	for _, m := range l.Moves {
		text += fmt.Sprintf("; %v = %v", m.To, m.From)
	}
	return text
}
