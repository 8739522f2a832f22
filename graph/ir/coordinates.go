package ir

// Coordinates are positions in an array of the shape [outer, width, Stride], as an Index along each axis.
type Coordinates struct {
	Outer, Along, Inner *Node
	Stride              *Node
}

// Split returns the coordinates of the positions at in an array of the shape [outer, width, stride].
func (b *Builder) Split(at, outer, width, stride *Node) Coordinates {
	c := Coordinates{Outer: b.Size(0), Along: b.Quot(at, stride), Inner: b.Rem(at, stride), Stride: stride}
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
	row := b.Add(b.Mul(c.Outer, width), along)
	return b.Gather(x, b.Add(b.Mul(row, c.Stride), c.Inner))
}
