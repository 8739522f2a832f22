package ir

import "slices"

// Copy returns a node like n, which another Builder made, on the operands args. The function own
// gives this Builder's node for each length, offsets or captured scalar that n refers to.
func (b *Builder) Copy(n *Node, args []*Node, own func(*Node) *Node) *Node {
	c := b.remap(n, args, own)
	b.Source = n.Source
	made := b.insert(c)
	b.copyBound(n, made, own)
	return made
}

// remap returns what Copy would add.
func (b *Builder) remap(n *Node, args []*Node, own func(*Node) *Node) Node {
	c := *n
	c.Args, c.Bound = args, nil
	c.Rows, c.Operator = b.CopyRows(n.Rows, own), b.CopyOperator(n.Operator, own)
	if n.Len != nil {
		c.Len = own(n.Len)
	}
	if n.Kind == Map || n.Fault != nil {
		c.Host = c.Scalar() && !slices.ContainsFunc(args, notHost)
	}
	if n.Fault != nil && n.Fault.Grow != nil {
		fault := *n.Fault
		fault.Grow, c.Fault = own(fault.Grow), &fault
	}
	return c
}

// insert adds n as it is, with no simplification.
func (b *Builder) insert(n Node) *Node {
	if n.isUnique() {
		return b.fresh(n)
	}
	return b.add(n)
}

// copyBound readies made to serve as a length, if n does.
func (b *Builder) copyBound(n, made *Node, own func(*Node) *Node) {
	switch {
	case n.Bound == nil || made.Bound != nil:
	case made.Host || made.Kind == Count || n.Bound == n:
		b.length(made)
	default:
		made.Bound = b.Bound(own(n.Bound))
	}
}

// CopyRows is [Builder.Copy] for rows, which may be nil.
func (b *Builder) CopyRows(r *Rows, own func(*Node) *Node) *Rows {
	if r == nil {
		return nil
	}
	c := *r
	c.Parent = b.CopyRows(r.Parent, own)
	for _, n := range []**Node{&c.Len, &c.Count, &c.Offsets, &c.Mask, &c.Heads, &c.Outer, &c.Width, &c.Stride, &c.Slabs} {
		if *n != nil {
			*n = own(*n)
		}
	}
	return b.internRows(c)
}

// CopyOperator is [Builder.Copy] for an operator, which may be nil.
func (b *Builder) CopyOperator(o *Operator, own func(*Node) *Node) *Operator {
	if o == nil || o.Kind != CustomKind {
		return o
	}
	if b.operators[o] == nil {
		b.operators[o] = Custom(Each(o.Identity, own), Each(o.Left, own), Each(o.Right, own), Each(o.Result, own), o.Commutative)
		b.operators[o].Meaning = o.Meaning
	}
	return b.operators[o]
}

// Each returns what f makes of each node.
func Each(nodes []*Node, f func(*Node) *Node) []*Node {
	var results []*Node
	for _, n := range nodes {
		results = append(results, f(n))
	}
	return results
}

// Combine applies an operator that gives values to two tuples, by element.
func (b *Builder) Combine(o *Operator, left, right []*Node) []*Node {
	if o.Kind != CustomKind {
		return []*Node{b.Map(o.Kind.Combiner(), left[0], right[0])}
	}
	applied := map[*Node]*Node{}
	for i := range left {
		applied[o.Left[i]], applied[o.Right[i]] = left[i], right[i]
	}
	var apply func(*Node) *Node
	apply = func(n *Node) *Node {
		if !n.inOperator {
			return n
		}
		if applied[n] == nil {
			applied[n] = b.mapTo(n.Type, n.Op, Each(n.Args, apply)...)
		}
		return applied[n]
	}
	return Each(o.Result, func(n *Node) *Node { return b.Fill(apply(n), right[0].Len) })
}
