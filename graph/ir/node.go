// Package ir is the flat form of a graph, which the planner and the back ends work on.
//
// A node is a scalar or a one-dimensional array. Shapes and lists have become lengths, which are scalar
// nodes, and [Rows].
//
// There are two sorts of node. Core nodes are what kernels are made of. The others, such as Sort and
// Broadcast, say what is wanted and not how; package planner/lower replaces them with core nodes once
// the sizes of a run are known.
//
// Every node is total. Given bad data it yields unspecified values, but never strays outside its
// memory or hangs. Faults are separate checks beside the computation, so whatever kernels the nodes
// end up in, the same fault is found.
package ir

import (
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Kind is what a node computes. The [Builder] method of the same name gives each one's meaning.
type Kind uint8

// The core nodes.
const (
	Input Kind = iota + 1
	Param
	Const
	Iota
	Map
	Gather
	Search
	ReadText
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
	Table
	Probe
	MergeText
	Round
	Pick
	SortRow
	RankInRow
	AllReduce
	Pairwise
	SelectInRow
	Coordinate
	State
	Carry
	Update
	Check
	Operand
)

// The nodes that the planner lowers.
const (
	Broadcast Kind = iota + Operand + 1
	IfHeld
	Shift
	Diff
	Windows
	Quot
	PackedLen
	PackedEnds
	Sort
	ArgSort
	TopK
	ArgTopK
	Select
	GroupBy
	GroupHeads
	GroupEnds
	ReduceByKey
	ExactSums
	RoundSums
	TermCount
	TermIndex
	Term
	Key
	KeyField
	ArgSortKey
	Distinct
	GroupID
	GroupKey
	Lookup
	IsIn
	Join
	JoinLeft
	JoinRight
	CheckIndex
	CheckLengths
	CheckRowLengths
	CheckCapacity
)

var kindNames = [...]string{
	Input: "input", Param: "param", Const: "const", Iota: "iota", Map: "map", Gather: "gather",
	Search: "search", ReadText: "read_text", RowID: "row_id", Coordinate: "coordinate", Scan: "scan", Reduce: "reduce", Field: "field", Count: "count",
	Compact: "compact", Segment: "segment", Interleave: "interleave", AtomicScatter: "atomic_scatter", Scatter: "scatter",
	RadixRank: "radix_rank", RankSort: "rank_sort", Round: "round_sum", Check: "check",
	Table: "table", Probe: "probe", MergeText: "merge_text",
	AllReduce: "all_reduce", Pick: "pick", SortRow: "sort_row", RankInRow: "rank_in_row", Pairwise: "pairwise", SelectInRow: "select_in_row", Operand: "operand",
	State: "state", Carry: "carry", Update: "update",

	Broadcast: "broadcast", IfHeld: "if_held", Shift: "shift", Diff: "diff", Windows: "windows", Quot: "quot", PackedLen: "packed_len", PackedEnds: "packed_ends",
	Sort: "sort", ArgSort: "argsort", TopK: "topk", ArgTopK: "argtopk", Select: "select",
	GroupBy: "group_by", GroupHeads: "group_heads", GroupEnds: "group_ends", ReduceByKey: "reduce_by_key",
	ExactSums: "exact_sums", RoundSums: "round_sums", TermCount: "term_count", TermIndex: "term_index", Term: "term",
	Key: "key", KeyField: "key_field", ArgSortKey: "argsort_key", Distinct: "distinct", GroupID: "group_id", GroupKey: "group_key",
	Lookup: "lookup", IsIn: "isin", Join: "join", JoinLeft: "join_left", JoinRight: "join_right",
	CheckIndex: "check_index", CheckLengths: "check_lengths", CheckRowLengths: "check_row_lengths", CheckCapacity: "check_capacity",
}

// String returns the kind's name.
func (k Kind) String() string { return kindNames[k] }

// IsCore reports whether kernels can be made of nodes of kind k.
func (k Kind) IsCore() bool { return k <= Operand }

// Node is one immutable step. Nodes that compute the same thing are the same *Node.
type Node struct {
	ID   int // counts up from 0; a node's operands and length have lower IDs
	Kind Kind
	Type elem.Type
	Len  *Node // an Index scalar, or nil if the node is a scalar
	Args []*Node
	Attributes
	Source

	// Host marks a scalar that follows from constants and parameters alone, and so is known before
	// any kernel runs.
	Host bool
	// Bound is set on every node that serves as a length. It is a Host scalar, and the length lies
	// between 0 and it whatever the data. A Host length is its own bound.
	Bound *Node
	// Streamed marks an array whose elements come out of a scan or a compaction. Reading it at any
	// position but the current one costs a launch.
	Streamed bool
	// Region says which loops repeat the node: see [Loop].
	Region int

	inOperator bool // depends on an Operand
}

// Attributes are the settings of a node; each kind uses a few.
type Attributes struct {
	Op         elem.Op      // Map, Search, AtomicScatter, Update, Diff, ReduceByKey
	Value      elem.Scalar  // Const, ReadText
	Operator   *Operator    // Scan, Reduce; the term of a Pairwise
	Reduction  OperatorKind // Pairwise
	Rows       *Rows        // of a node that works row by row; nil makes the whole array one row
	Exclusive  bool         // Scan
	Reverse    bool         // Scan
	Reduces    bool         // Scan
	Descending bool         // Sort, ArgSort, TopK, ArgTopK, SelectInRow, KeyField, MergeText
	Exact      bool         // AtomicScatter
	Small      bool         // Table, Probe
	Outer      bool         // Join
	FromEnd    bool         // CheckIndex
	Field      int          // Field, GroupKey; the TextOp of a ReadText; the Axis of a Coordinate
	Fault      *Fault       // every check
}

// Source says, for messages and plans, why a node was first made. It never changes a result.
type Source struct {
	Step string // the user's step
	// Origin is the kind of node that it was lowered from, if any, and Part its part in that, such as
	// "sort, pass 2 of 4".
	Origin Kind
	Part   string
}

// Scalar reports whether n is a single value.
func (n *Node) Scalar() bool { return n.Len == nil }

// Is reports whether n is the integer or bool constant v.
func (n *Node) Is(v int64) bool {
	return n.Kind == Const && n.Type.Is(elem.Integer|elem.Boolean) && n.Value.Int() == v
}

// Constant returns the constant that n is or repeats.
func (n *Node) Constant() (elem.Scalar, bool) {
	if n.Filled() != nil {
		n = n.Filled()
	}
	return n.Value, n.Kind == Const
}

// IsFalse reports whether the bools n are known to be false.
func (n *Node) IsFalse() bool {
	v, ok := n.Constant()
	return ok && v.Int() == 0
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
