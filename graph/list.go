package graph

// Values returns a list without its outer level.
// Like the other operations on lists, it takes a matrix as a list of its rows.
func (x *Node) Values() *Node {
	return x.rearrange(func(l *lowering, a array) array { return l.asList(a).inner(1) })
}

// Offsets returns the I64 start of each of a list's outer rows, and then the end of the last.
func (x *Node) Offsets() *Node {
	return x.measureList(func(l *lowering, a array) array {
		offsets := l.Cast(I64, a.levels[0].Offsets)
		l.graph.offsetsOf[offsets] = a.levels[0]
		return vector(offsets)
	})
}

// Lengths returns the I64 length of each of a list's outer rows.
func (x *Node) Lengths() *Node {
	return x.measureList(func(l *lowering, a array) array {
		lengths := l.rowLengths(a.levels[0])
		l.graph.lengthsOf[lengths] = a.levels[0]
		return vector(lengths)
	})
}

// RowIDs returns, in the shape of x, the I64 number of the innermost row that holds each element.
func (x *Node) RowIDs() *Node {
	return x.measureList(func(l *lowering, a array) array { return array{x.shape, l.Cast(I64, l.RowID(a.innermost()))} })
}

// Pad returns a list of depth 1 as a matrix of the given width, and one of vectors with their axis too.
// Longer rows are cut, and shorter
// ones made up with the option [Fill], 0 by default.
func (x *Node) Pad(width Int, opts ...Option) *Node {
	return x.rearrange(func(l *lowering, a array) array {
		a = l.asList(a)
		require(len(a.ragged()) == 1, "only a list of depth 1 can be padded, not %v", a)
		dims := withAxis(a.items().dims, 0, a.len(), l.length(l.integer("a width", width)))
		c := l.coordinates(dims, 1, 2)
		start, end := l.Bounds(a.levels[0], c.Outer)
		at := l.Add(start, c.Along)
		fill := l.fill(gather(opts, fillOption), a.flat.Type)
		return array{shape{dims: dims}, l.Where(l.Less(at, end), l.Gather(a.flat, l.Add(l.Mul(at, c.Stride), c.Inner)), fill)}
	})
}

func (x *Node) measureList(lower func(*lowering, array) array) *Node {
	return x.measure(func(l *lowering, a array) array { return lower(l, l.asList(a)) })
}

// asList returns a list as it is, and a matrix as a list of its rows.
func (l *lowering) asList(a array) array {
	if a.isList() {
		return a
	}
	require(a.rank() == 2, "a list is needed here, not %v", a)
	return vector(a.flat).within(l.regularRows(a.dims[0], a.dims[1]))
}
