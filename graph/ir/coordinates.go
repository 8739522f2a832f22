package ir

// Coordinates are positions in an array of the shape [outer, width, Stride], as an Index along each axis.
type Coordinates struct {
	Outer, Along, Inner *Node
	Stride              *Node
	// outer is the length of the first axis, if Outer follows from the position of the element that is computed.
	outer *Node
}

// Split returns the coordinates of the positions at in an array of the shape [outer, width, stride].
func (b *Builder) Split(at, outer, width, stride *Node) Coordinates {
	c := Coordinates{Outer: b.Size(0), Along: b.Quot(at, stride), Inner: b.Rem(at, stride), Stride: stride}
	if at.Kind == Iota {
		c.outer = outer
	}
	if !outer.Is(1) {
		c.Outer, c.Along = b.Quot(c.Along, width), b.Rem(c.Along, width)
	}
	return c
}

// Coordinates is [Builder.Split] for the array that dense rows divide.
func (b *Builder) Coordinates(at *Node, rows *Rows) Coordinates {
	return b.Split(at, rows.Outer, rows.Width, rows.Stride)
}

// GatherAlong returns the elements of x, whose middle axis has the given width, at the outer and inner
// coordinates of c and the Index along.
func (b *Builder) GatherAlong(x, width *Node, c Coordinates, along *Node) *Node {
	at := b.Add(b.Mul(b.Add(b.Mul(c.Outer, width), along), c.Stride), c.Inner)
	if c.outer != nil && !c.outer.Is(1) && c.Stride.Is(1) {
		if rows := b.AxisRows(c.outer, width, c.Stride); x.Len == rows.Len && (at.Len == rows.Len || at.Len == rows.Count) {
			return b.Pick(x, rows, along, at)
		}
	}
	return b.Gather(x, at)
}
