package ir

import "maps"

// Hints holds what a lowering knows and its nodes do not show, for cutting a module into chunks.
type Hints struct {
	// InOrder gives, for some nodes that read at other positions, an equal node that reads only the
	// current row or what came before. It is slower, and so not used otherwise.
	InOrder map[*Node]*Node
	// Packings holds the rows that were laid out from their lengths, by their Size and by their Ends.
	Packings map[*Node]Packing
}

// Packing describes rows laid end to end: Size is the sum of Lengths, and Ends its running sum.
type Packing struct{ Lengths, Size, Ends *Node }

// Clone returns hints that later changes to h do not reach.
func (h Hints) Clone() Hints { return Hints{maps.Clone(h.InOrder), maps.Clone(h.Packings)} }
