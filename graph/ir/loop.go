package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Loop repeats the nodes that depend on its variables.
//
// The starts and ends of loops cut a module into regions, which are numbered in the order in which they run:
//
//	0   loop { 1   loop { 2 }   3 }   4
//
// A State or a Carry names its region, and any other node lies in the latest region of those that it needs.
// So whatever does not change from turn to turn lies before the loop, and no pass has to move it there.
type Loop struct {
	Name string
	// The body is the regions from First up to End, and End is the one that follows it.
	First, End int
	// Variables start with TurnVariable and WhileVariable.
	Variables []Variable
}

// The variables that every loop has.
const (
	TurnVariable  = iota // the I64 number of the turn, from 0
	WhileVariable        // the bool that says whether to take that turn
)

// MaxVariables is the most variables of one loop. A kernel's arguments have room to name that many.
const MaxVariables = 96

// Variable is a scalar or an array that a loop carries from turn to turn.
type Variable struct {
	State *Node // its value at the start of a turn
	// First is a Carry in the region before the loop. It is nil for an array that only collects: no turn reads it.
	First *Node
	// Next is a Carry in the loop's last region. Both may differ from State in length, and what passes its bound is lost.
	Next *Node
}

// Holds reports whether a region lies within l.
func (l *Loop) Holds(region int) bool { return l.First <= region && region < l.End }

// Add gives l a variable that starts as first, which may be nil, and goes from state to next in each turn.
func (l *Loop) Add(b *Builder, state, first, next *Node) {
	v := Variable{State: state, Next: b.Carry(l.End-1, next)}
	if first != nil {
		v.First = b.Carry(l.First-1, first)
	}
	l.Variables = append(l.Variables, v)
}

// Nodes returns the nodes that make up v.
func (v Variable) Nodes() []*Node {
	if v.First == nil {
		return []*Node{v.State, v.Next}
	}
	return []*Node{v.State, v.Next, v.First}
}

// LoopNodes returns the nodes of the variables of loops.
func LoopNodes(loops []*Loop) (nodes []*Node) {
	for _, l := range loops {
		for _, v := range l.Variables {
			nodes = append(nodes, v.Nodes()...)
		}
	}
	return nodes
}

// Copy returns a loop like l on the nodes that own gives.
func (l *Loop) Copy(own func(*Node) *Node) *Loop {
	c := &Loop{Name: l.Name, First: l.First, End: l.End}
	for _, v := range l.Variables {
		copied := Variable{State: own(v.State), Next: own(v.Next)}
		if v.First != nil {
			copied.First = own(v.First)
		}
		c.Variables = append(c.Variables, copied)
	}
	return c
}

// State returns a new variable of the loop l: a scalar, or an array of length n.
func (b *Builder) State(l *Loop, t elem.Type, n *Node) *Node {
	return b.fresh(Node{Kind: State, Type: t, Len: n, Region: l.First})
}

// Carry returns x as a new node of a region, which is not before that of x.
func (b *Builder) Carry(region int, x *Node) *Node {
	return b.fresh(Node{Kind: Carry, Type: x.Type, Len: x.Len, Args: []*Node{x}, Region: region})
}

// Last returns what a State of l holds once the loop has ended: a scalar, or its first n elements.
func (b *Builder) Last(l *Loop, state, n *Node) *Node {
	return b.add(Node{Kind: Carry, Type: state.Type, Len: n, Args: []*Node{state}, Region: l.End})
}

// findRegion returns the region that n lies in.
func (n *Node) findRegion() (region int) {
	if n.Kind == State || n.Kind == Carry {
		return n.Region
	}
	for _, need := range n.appendNeeds(make([]*Node, 0, 16)) {
		region = max(region, need.Region)
	}
	return region
}

// Update returns the array base with each of values combined into the element at its index in at. Indices out of range
// are ignored. The op is one that [CanUpdate] allows, or else 0, which replaces the element; values with one index must
// then be equal. If at is a scalar, so is values.
//
// The planner does it in place if it can, and it then costs nothing for the other elements.
func (b *Builder) Update(op elem.Op, base, at, values *Node) *Node {
	commonLen([]*Node{at, values})
	return b.add(Node{Kind: Update, Type: base.Type, Len: base.Len, Args: []*Node{at, values, base}, Attributes: Attributes{Op: op}})
}

// CanUpdate reports whether an Update can combine elements of type t by op: atomically, and alike in any order.
func CanUpdate(op elem.Op, t elem.Type) bool {
	return (t.Size() == 4 || t.Size() == 8) && (op == elem.Min || op == elem.Max || op == elem.Add && t.Is(elem.Integer))
}

// Base returns the array that the Update n changes.
func (n *Node) Base() *Node { return n.Args[2] }

// Updated returns the array at the start of a chain of Updates. For any other node it returns n.
func (n *Node) Updated() *Node {
	for n.Kind == Update {
		n = n.Base()
	}
	return n
}

// LoopsAround returns those of loops that hold a region, the outermost first.
func LoopsAround(loops []*Loop, region int) (around []*Loop) {
	for _, l := range loops {
		if l.Holds(region) {
			around = append(around, l)
		}
	}
	return around
}

// DropDeadLoops leaves m with only the loops and variables that its outputs and checks need.
func (m *Module) DropDeadLoops() {
	m.Loops = LiveLoops(m.Loops, slices.Concat(portNodes(m.Outputs), m.Checks))
}

// LiveLoops returns the loops that some roots need, each with only the variables that they need.
func LiveLoops(loops []*Loop, roots []*Node) (live []*Loop) {
	needed := neededThrough(loops, roots)
	for _, l := range loops {
		kept := *l
		kept.Variables = slices.DeleteFunc(slices.Clone(l.Variables), func(v Variable) bool { return !needed[v.State] })
		if len(kept.Variables) > 0 {
			live = append(live, &kept)
		}
	}
	return live
}

// neededThrough returns all that roots depend on, in any turn. Whatever lies in a loop depends on when that loop ends.
func neededThrough(loops []*Loop, roots []*Node) map[*Node]bool {
	needed, variables := map[*Node]bool{}, map[*Node]Variable{}
	for _, l := range loops {
		for _, v := range l.Variables {
			variables[v.State] = v
		}
	}
	for todo := slices.Clone(roots); len(loops) > 0 && len(todo) > 0; todo = todo[1:] {
		n := todo[0]
		if needed[n] {
			continue
		}
		needed[n], todo = true, n.appendNeeds(todo)
		region := n.Region
		if n.Fault != nil {
			region = n.Fault.Region
		} else if n.Kind == State {
			todo = append(todo, variables[n].Nodes()...)
		}
		for _, l := range LoopsAround(loops, region) {
			todo = append(todo, l.Variables[TurnVariable].State, l.Variables[WhileVariable].State)
		}
	}
	return needed
}

// ChecksBefore returns how many of m's checks belong to steps before a region.
func (m *Module) ChecksBefore(region int) int {
	n, _ := slices.BinarySearchFunc(m.Checks, region, func(check *Node, region int) int { return check.Fault.Region - region })
	return n
}

// sortByRegion moves each check that a pass added within a loop among the checks of that loop, so that its failure ends the loop.
func sortByRegion(checks []*Node) {
	slices.SortStableFunc(checks, func(a, b *Node) int { return a.Fault.Region - b.Fault.Region })
	for i := len(checks) - 1; i > 0; i-- {
		if later := checks[i].Fault.Place; checks[i-1].Fault.Place > later {
			checks[i-1].Fault.Place = later
		}
	}
}
