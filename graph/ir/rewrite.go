package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Rewriter makes a new module from an old one. The two share the nodes of [Module.Shared], and no others.
type Rewriter struct {
	*Builder

	rule   func(*Rewriter, *Node) *Node
	copies map[*Node]*Node
	// added holds the checks that the rule made for each old node, and current the node that it is looking at.
	added   map[*Node][]*Node
	current *Node
	// capacities holds those that the rule added.
	capacities []Capacity
}

// Share readies the nodes of an input to be used by many modules at once: it gives each length its Bound now,
// so that no later step writes to them.
func (b *Builder) Share(input *Port) {
	for _, n := range Reachable(input.Nodes()...) {
		if n.Type == elem.Index && n.Scalar() {
			b.length(n)
		}
	}
}

// Rewrite returns a copy of m with some nodes replaced. The rule sees each node in order of ID, with its operands
// already replaced. It returns a node of equal value, or else nil to keep the one that it was given and may have changed.
// What follows is simplified again.
// A check that can no longer fail is dropped, unless it reports what a capacity needs.
func Rewrite(m *Module, rule func(*Rewriter, *Node) *Node) *Module {
	inputs := m.Shared()
	r := &Rewriter{Builder: BuilderAfter(inputs), rule: rule, copies: map[*Node]*Node{}, added: map[*Node][]*Node{}}
	for _, n := range inputs {
		r.copies[n] = n
	}
	for _, n := range m.Nodes() {
		r.Replacement(n)
	}
	rewritten := &Module{Inputs: m.Inputs, Checks: r.checks(m)}
	for _, out := range m.Outputs {
		rewritten.Outputs = append(rewritten.Outputs, out.Copy(r.Replacement))
	}
	for _, c := range m.Capacities {
		c.Param, c.Guess = r.Replacement(c.Param), r.Replacement(c.Guess)
		rewritten.Capacities = append(rewritten.Capacities, c)
	}
	rewritten.Capacities = append(rewritten.Capacities, r.capacities...)
	for _, l := range m.Loops {
		rewritten.Loops = append(rewritten.Loops, l.Copy(r.Replacement))
	}
	return rewritten
}

// AddCheck adds a check that must pass before the node being replaced can be trusted.
func (r *Rewriter) AddCheck(check *Node) { r.added[r.current] = append(r.added[r.current], check) }

// AddCapacity gives c a new Param, for a check to raise, and returns that.
func (r *Rewriter) AddCapacity(c Capacity) *Node {
	c.Param = r.Bound(r.Param(elem.Index))
	r.capacities = append(r.capacities, c)
	return c.Param
}

// Old returns the node that is being replaced.
func (r *Rewriter) Old() *Node { return r.current }

// Replacement returns the new node for an old one.
func (r *Rewriter) Replacement(old *Node) *Node {
	if r.copies[old] != nil {
		return r.copies[old]
	}
	defer func(source Source, current *Node) { r.Source, r.current = source, current }(r.Source, r.current)
	n := r.remap(old, Each(old.Args, r.Replacement), r.Replacement)
	r.Source, r.current = old.Source, old
	made := r.rule(r, &n)
	switch r.Source = old.Source; {
	case made == nil:
		made = r.rebuild(n)
	case n.Len != nil && n.Fault == nil:
		made = r.View(r.Fill(made, n.Len), n.Len)
	}
	r.copies[old] = made
	r.copyBound(old, made, r.Replacement)
	return made
}

// rebuild adds n by way of the method that simplifies its kind.
func (r *Rewriter) rebuild(n Node) *Node {
	switch n.Kind {
	case Map:
		return r.MapLike(&n, n.Args...)
	case Gather:
		return r.Gather(n.Args[0], n.Args[1])
	}
	return r.insert(n)
}

// checks returns the new checks. One that the rule added goes before the first that depends on its node.
func (r *Rewriter) checks(m *Module) (checks []*Node) {
	seen := map[*Node]bool{}
	var visit func(n *Node, place int)
	visit = func(n *Node, place int) {
		if len(r.added) == 0 || seen[n] {
			return
		}
		seen[n] = true
		for _, operand := range n.Needs() {
			visit(operand, place)
		}
		for _, check := range r.added[n] {
			if !slices.Contains(checks, check) {
				check.Fault.Place, check.Fault.Region, checks = place, check.Region, append(checks, check)
			}
		}
	}
	end := 0
	for _, old := range m.Checks {
		visit(old, old.Fault.Place)
		checks, end = append(checks, r.copies[old]), old.Fault.Place+1
	}
	for _, n := range m.roots() {
		visit(n, end)
	}
	sortByRegion(checks)
	return slices.DeleteFunc(checks, func(n *Node) bool { return n.Kind == Check && n.Args[0].IsFalse() && n.Fault.Grow == nil })
}
