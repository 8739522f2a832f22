package ir

import "github.com/weft/weft/internal/elem"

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

// Axis is one of the three axes of the array that dense rows divide.
type Axis int

// The axes, whose lengths are the Outer, the Width and the Stride of the rows. Slabs have no Outer, and Along counts their lines.
const (
	Outer Axis = iota
	Along
	Inner
)

// Extent returns a length that the coordinates on an axis of dense rows lie below.
func (r *Rows) Extent(axis Axis) *Node {
	if axis == Along && r.Slabs != nil {
		return r.Len
	}
	return [...]*Node{r.Outer, r.Width, r.Stride}[axis]
}

// Coordinate returns the Index of each element on an axis of dense rows. A kernel that does not reduce those
// rows takes it from computed, which is equal.
func (b *Builder) Coordinate(rows *Rows, axis Axis, computed *Node) *Node {
	return b.add(Node{Kind: Coordinate, Type: elem.Index, Len: rows.Len, Args: []*Node{computed}, Attributes: Attributes{Rows: rows, Field: int(axis)}})
}
