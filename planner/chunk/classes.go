package chunk

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// classes tells the whole, the streamed and the final nodes of a module apart.
type classes struct {
	source
	whole map[*ir.Node]bool
	cut   map[*ir.Node]bool
	// divides gives, for the offsets of a streamed input, the length that they divide.
	divides map[*ir.Node]*ir.Node
	// capacities holds, by Param, the lengths that each chunk bounds for itself, and capacityFaults the fault of each length's check.
	capacities     map[*ir.Node]*ir.Node
	capacityFaults map[*ir.Node]*ir.Fault
}

func classify(m source, inputs []string) *classes {
	c := &classes{
		source: m, whole: map[*ir.Node]bool{}, cut: map[*ir.Node]bool{},
		divides: map[*ir.Node]*ir.Node{}, capacities: map[*ir.Node]*ir.Node{}, capacityFaults: map[*ir.Node]*ir.Fault{},
	}
	for _, in := range m.Inputs {
		if slices.Contains(inputs, in.Name) {
			c.cutInput(in)
		}
	}
	for _, in := range m.Inputs {
		fixed := in.Shape
		switch streamed := slices.Contains(inputs, in.Name); {
		case streamed && len(in.Offsets) > 0:
			fixed = nil
		case streamed:
			fixed = fixed[1:]
		}
		if slices.ContainsFunc(fixed, c.isCut) {
			refuse("input "+in.Name, "it is needed whole along a dimension that is cut")
		}
	}
	for _, check := range m.Checks {
		if check.Kind == ir.CheckCapacity && (c.isCut(check.Args[0]) || c.isGrouping(check.Args[0])) {
			c.capacities[check.Fault.Grow], c.capacityFaults[check.Args[0]] = check.Args[0], check.Fault
		}
	}
	return c
}

func (c *classes) cutInput(in *ir.Port) {
	if !canBeCut(in) {
		refuse("input "+in.Name, "it has no first axis of a named size")
	}
	c.whole[in.Shape[0]], c.cut[in.Shape[0]] = false, true
	for level, offsets := range in.Offsets {
		n := inner(in, level)
		c.whole[n], c.cut[n], c.divides[offsets] = false, true, n
	}
}

func canBeCut(in *ir.Port) bool {
	return len(in.Shape) > 0 && in.Shape[0].Kind == ir.Param && !in.IsString()
}

// isWhole reports whether n is the same in every chunk.
func (c *classes) isWhole(n *ir.Node) bool {
	whole, known := c.whole[n]
	if !known {
		whole = c.allWhole(n.Needs()...)
		c.whole[n] = whole
	}
	return whole
}

func (c *classes) allWhole(nodes ...*ir.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *ir.Node) bool { return !c.isWhole(n) })
}

// inOrder returns the form of n that suits chunks.
func (c *classes) inOrder(n *ir.Node) *ir.Node {
	if other := c.diffs[n]; other != nil && (c.isCut(other) || c.isStreamed(other)) {
		return other
	}
	return n
}

// isCut reports whether the scalar n is a length of which each chunk has its share.
func (c *classes) isCut(n *ir.Node) bool {
	n = c.inOrder(n)
	cut, known := c.cut[n]
	if known {
		return cut
	}
	switch {
	case !n.Scalar():
	case n.Kind == ir.Count || n.Kind == ir.PackedLen:
		cut = c.isCut(n.Args[0].Len)
	case n.Kind == ir.Join:
		cut = slices.ContainsFunc(n.Args[0].Args, c.isStreamed)
	case n.Op == elem.MulSize:
		rows, width := c.factors(n)
		cut = c.isCut(rows) && c.isWhole(width) && width.Host
	}
	c.cut[n] = cut
	return cut
}

// factors returns the operands of a product, the one that may be cut first.
func (c *classes) factors(n *ir.Node) (rows, width *ir.Node) {
	if c.isWhole(n.Args[0]) {
		return n.Args[1], n.Args[0]
	}
	return n.Args[0], n.Args[1]
}

// countsEdges reports whether n is a cut length and one more, as that of offsets is. Neighbouring
// chunks then share an element.
func (c *classes) countsEdges(n *ir.Node) bool {
	return n.Op == elem.Add && n.Args[1].Is(1) && c.isCut(n.Args[0])
}

// isStreamed reports whether n is an array of which each chunk would compute its share.
func (c *classes) isStreamed(n *ir.Node) bool {
	return !n.Scalar() && (c.isCut(n.Len) || c.countsEdges(n.Len))
}

// requireElements refuses a step that needs each element of x in exactly one chunk, unless that is so.
func (c *classes) requireElements(user, x *ir.Node) {
	if !c.isCut(x.Len) {
		refuse(user.Step, "it works on offsets or a concatenation, whose elements do not each belong to one chunk")
	}
}
