package ir

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Builder makes nodes. It merges common subexpressions and folds constants as it goes.
// Its callers have already checked users' input, so it panics on operands that do not fit.
type Builder struct {
	// Source is recorded in each new node.
	Source

	count     int
	nodes     map[nodeKey]*Node
	rows      map[Rows]*Rows
	operators map[*Operator]*Operator // the copies, by their original
}

type nodeKey struct {
	kind Kind
	typ  elem.Type
	len  *Node
	args string
	Attributes
}

// NewBuilder returns a Builder with no nodes.
func NewBuilder() *Builder {
	return &Builder{nodes: map[nodeKey]*Node{}, rows: map[Rows]*Rows{}, operators: map[*Operator]*Operator{}}
}

// BuilderAfter returns a Builder that goes on from the given nodes: it reuses them, and its own have higher IDs.
func BuilderAfter(nodes []*Node) *Builder {
	b := NewBuilder()
	for _, n := range nodes {
		b.count = max(b.count, n.ID+1)
		if !n.isUnique() {
			b.nodes[n.key()] = n
		}
		for r := n.Rows; r != nil; r = r.Parent {
			b.rows[*r] = r
		}
	}
	return b
}

func (n *Node) key() nodeKey {
	var args []byte
	for _, a := range n.Args {
		args = binary.AppendUvarint(args, uint64(a.ID))
	}
	return nodeKey{n.Kind, n.Type, n.Len, string(args), n.Attributes}
}

// isUnique reports whether n differs from every other node, even one with the same key.
func (n *Node) isUnique() bool {
	return n.Kind == Input || n.Kind == Param || n.Kind == Operand || n.Kind == State || n.Kind == Carry || n.Fault != nil
}

// add returns the one node that equals n.
func (b *Builder) add(n Node) *Node {
	key := n.key()
	found := b.nodes[key]
	if found == nil {
		found = b.fresh(n)
		b.nodes[key] = found
	}
	return found
}

// fresh returns n as a node that equals no other.
func (b *Builder) fresh(n Node) *Node {
	if n.Len != nil {
		b.length(n.Len)
	}
	n.ID, n.Source, n.Args = b.count, b.Source, slices.Clone(n.Args)
	n.Region = n.findRegion()
	b.count++
	return &n
}

// commonLen returns the length that the arrays among args share, or nil if all are scalars.
func commonLen(args []*Node) *Node {
	var n *Node
	for _, a := range args {
		if a.Len != nil && n != nil && a.Len != n {
			panic(fmt.Sprintf("ir: operands have the lengths %d and %d", n.ID, a.Len.ID))
		}
		if a.Len != nil {
			n = a.Len
		}
	}
	return n
}

// Input returns a new array that the caller binds. One of type Index holds a list's offsets, and
// may be bound to I32 or I64 data.
func (b *Builder) Input(t elem.Type, n *Node) *Node {
	return b.fresh(Node{Kind: Input, Type: t, Len: n})
}

// Param returns a new scalar that is given for each run: a parameter, a dimension or a capacity.
func (b *Builder) Param(t elem.Type) *Node { return b.fresh(Node{Kind: Param, Type: t, Host: true}) }

// Const returns a constant scalar.
func (b *Builder) Const(v elem.Scalar) *Node {
	return b.add(Node{Kind: Const, Type: v.Type, Host: true, Attributes: Attributes{Value: v}})
}

// Iota returns the Index values 0 to n-1.
func (b *Builder) Iota(n *Node) *Node { return b.add(Node{Kind: Iota, Type: elem.Index, Len: n}) }

// Gather returns x[at] for an integer scalar or array at. An index out of range gives an
// unspecified value. Slices, shifts, broadcasts and transposes are all gathers.
func (b *Builder) Gather(x, at *Node) *Node {
	switch {
	case at.Kind == Iota && at.Len == x.Len:
		return x
	case x.Kind == Iota:
		return b.Cast(elem.Index, at)
	case x.Filled() != nil:
		return b.Fill(x.Filled(), at.Len)
	case x.holdsScalars() && at.Kind == Const && at.Value.Bits[0] < uint64(len(x.Args)):
		return x.Args[at.Value.Bits[0]]
	case at.Filled() != nil:
		return b.Fill(b.Gather(x, at.Filled()), at.Len)
	}
	return b.add(Node{Kind: Gather, Type: x.Type, Len: at.Len, Args: []*Node{x, at}, Streamed: at.Streamed})
}

// View returns x as an array of length n, which costs nothing unless x is Streamed.
// Elements past the end of x are unspecified.
func (b *Builder) View(x, n *Node) *Node { return b.Gather(x, b.Iota(n)) }

// Search returns, for each x, the Index count of the leading elements e of sorted for which
// "e op x" holds. The op is Lt or Le, with NaN above all else and equal to itself.
// The type of sorted and x is the same, and neither F16 nor BF16.
//
// Given an Index start and end for each x, it looks only at that part of sorted, and counts from its start.
func (b *Builder) Search(op elem.Op, sorted, x *Node, startAndEnd ...*Node) *Node {
	return b.add(Node{
		Kind: Search, Type: elem.Index, Len: x.Len, Args: append([]*Node{sorted, x}, startAndEnd...),
		Streamed: x.Streamed, Attributes: Attributes{Op: op},
	})
}

// Count returns the Index number of true elements in mask.
// A Count node with Rows gives, for each row, that number up to the row's end.
func (b *Builder) Count(mask *Node) *Node {
	return b.length(b.add(Node{Kind: Count, Type: elem.Index, Args: []*Node{mask}}))
}

// Compact returns the elements of the array x where mask is true.
func (b *Builder) Compact(x, mask *Node) *Node {
	args := []*Node{x, mask}
	commonLen(args)
	switch {
	case x.Filled() != nil:
		return b.Fill(x.Filled(), b.Count(mask))
	case x.Widened() != nil:
		return b.Cast(x.Type, b.Compact(x.Widened(), mask))
	}
	return b.add(Node{Kind: Compact, Type: x.Type, Len: b.Count(mask), Args: args, Streamed: true})
}

// Interleave returns the first element of each part, then the second of each, and so on.
// The parts have one type, and are all scalars or all arrays of one length.
func (b *Builder) Interleave(parts ...*Node) *Node {
	n := b.Size(int64(len(parts)))
	if each := commonLen(parts); each != nil {
		if len(parts) == 1 {
			return parts[0]
		}
		n = b.Product(each, n)
	}
	return b.add(Node{Kind: Interleave, Type: parts[0].Type, Len: n, Args: parts})
}

// MaxInterleave is the most arrays that Interleave takes.
const MaxInterleave = 8

func notHost(n *Node) bool { return !n.Host }

// Heads returns the flags at which the Scan n starts again, or nil.
func (n *Node) Heads() *Node { return optional(n.Args, n.Operator.Arity()) }

// optional returns operand i, or nil if it was left out.
func optional(args []*Node, i int) *Node {
	if i < len(args) {
		return args[i]
	}
	return nil
}
