package graph

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"
)

// step is what the user wrote that gave rise to one or more nodes.
type step struct {
	name, position string
	named          bool // the user chose the name; otherwise it is the operation's
}

// String returns what faults and plans call the step.
func (s *step) String() string {
	if s.named {
		return s.name
	}
	return s.name + " at " + s.position
}

// SetStep gives the name and the position of all steps until it is next called. It is for front
// ends, whose users did not write the Go code that calls this package. An empty name undoes it.
func (g *Graph) SetStep(name, position string) {
	if g != nil {
		g.step, g.frontEnd = &step{name, position, true}, name != ""
	}
}

// currentStep returns the step of an operation that is starting.
// The operations that make up one call of a primitive share a step.
func (g *Graph) currentStep() *step {
	if !g.frontEnd {
		if s := callersStep(); g.step == nil || *g.step != s {
			g.step = &s
		}
	}
	return g.step
}

// The prefixes of the functions that lie between a user's call and currentStep.
var (
	graphPrefix      = reflect.TypeFor[Node]().PkgPath() + "."
	primitivesPrefix = path.Dir(graphPrefix) + "/primitives."
)

// callersStep finds the user's call on the stack.
func callersStep() step {
	var (
		stack  [64]uintptr
		called string
	)
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack[:])])
	for {
		f, more := frames.Next()
		if !more || !strings.HasPrefix(f.Function, graphPrefix) && !strings.HasPrefix(f.Function, primitivesPrefix) {
			called = strings.TrimSuffix(called, "[...]")
			return step{
				name:     called[strings.LastIndex(called, ".")+1:],
				position: fmt.Sprintf("%s:%d", path.Base(f.File), f.Line),
			}
		}
		called = f.Function
	}
}

// Named names the step that made x, for faults and plans, and returns x.
func (x *Node) Named(name string) *Node {
	if !x.Valid() || x.step.String() == name {
		return x
	}
	old := x.step.String()
	x.step.name, x.step.named = name, true
	for todo := x.nodes(); len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; n.Step == old {
			n.Step = name
			todo = append(todo, n.Needs()...)
		}
	}
	return x
}
