// Package ir is the flat form of a graph, which the planner and the back ends work on.
//
// A node is a scalar or a one-dimensional array. Shapes, broadcasting and lists are gone: they have
// become lengths, which are scalar nodes, arithmetic on positions, and [Rows].
//
// Every node is total. Given bad data it yields unspecified values, but never strays outside its
// memory or hangs. Faults are separate [Check] nodes beside the computation, so whatever kernels
// the nodes end up in, the same fault is found.
package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Kind is what a node computes.
type Kind uint8

// The core nodes. The [Builder] method of the same name gives each one's meaning.
const (
	Input Kind = iota + 1
	Param
	Const
	Iota
	Map
	Gather
	Search
	RowID
	Scan
	Reduce
	Field
	Count
	Compact
	Segment
	Interleave
	AtomicScatter
	Scatter
	RadixRank
	RankSort
	Check
	Operand
)

var kindNames = [...]string{
	Input: "input", Param: "param", Const: "const", Iota: "iota", Map: "map", Gather: "gather",
	Search: "search", RowID: "row_id", Scan: "scan", Reduce: "reduce", Field: "field", Count: "count",
	Compact: "compact", Segment: "segment", Interleave: "interleave", AtomicScatter: "atomic_scatter", Scatter: "scatter",
	RadixRank: "radix_rank", RankSort: "rank_sort", Check: "check", Operand: "operand",
}

// String returns the kind's name.
func (k Kind) String() string { return kindNames[k] }

// Node is one immutable step. Nodes that compute the same thing are the same *Node.
type Node struct {
	ID   int // counts up from 0; a node's operands and length have lower IDs
	Kind Kind
	Type elem.Type
	Len  *Node // an Index scalar, or nil if the node is a scalar
	Args []*Node
	Attributes

	// Step names the user's step that first needed the node.
	Step string
	// Host marks a scalar that follows from constants and parameters alone, and so is known before
	// any kernel runs.
	Host bool
	// Bound is set on every node that serves as a length. It is a Host scalar, and the length lies
	// between 0 and it whatever the data. A Host length is its own bound.
	Bound *Node
	// Streamed marks an array whose elements come out of a scan or a compaction. Reading it at any
	// position but the current one costs a launch.
	Streamed bool

	inOperator bool // depends on an Operand
}

// Attributes are the settings of a node; each kind uses a few.
type Attributes struct {
	Op        elem.Op     // Map, Search, AtomicScatter
	Value     elem.Scalar // Const
	Operator  *Operator   // Scan, Reduce
	Rows      *Rows       // RowID; optional for Scan, Reduce and Count
	Exclusive bool        // Scan
	Reverse   bool        // Scan
	Field     int         // Field
	Fault     *Fault      // Check
}

// Scalar reports whether n is a single value.
func (n *Node) Scalar() bool { return n.Len == nil }

// Is reports whether n is the integer or bool constant v.
func (n *Node) Is(v int64) bool {
	return n.Kind == Const && n.Type.Is(elem.Integer|elem.Boolean) && n.Value.Int() == v
}

// Needs returns every node that n directly depends on.
func (n *Node) Needs() []*Node { return n.appendNeeds(nil) }

func (n *Node) appendNeeds(needs []*Node) []*Node {
	needs = append(needs, n.Args...)
	if n.Len != nil {
		needs = append(needs, n.Len)
	}
	if n.Bound != nil && n.Bound != n {
		needs = append(needs, n.Bound)
	}
	if n.Operator != nil {
		needs = append(needs, n.Operator.Captured...)
	}
	if n.Rows != nil {
		needs = append(needs, n.Rows.Needs()...)
	}
	return needs
}

// Reachable returns the roots and all that they depend on, in order of ID.
func Reachable(roots ...*Node) []*Node {
	var byID []*Node
	for todo := slices.Clone(roots); len(todo) > 0; {
		n := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if n.ID >= len(byID) {
			byID = append(byID, make([]*Node, n.ID+1-len(byID))...)
		}
		if byID[n.ID] == nil {
			byID[n.ID], todo = n, n.appendNeeds(todo)
		}
	}
	return slices.DeleteFunc(byID, func(n *Node) bool { return n == nil })
}
