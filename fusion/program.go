// Package fusion decides which nodes share a kernel, and turns each such group into a tile program.
package fusion

import (
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Program is one kernel, in a form that every back end runs.
//
// It visits the positions 0 to Len-1 a tile at a time. A tile may wait only for the tiles before it.
// Its schedule runs forwards, but for two cases: with strided Rows it takes row after row, and with
// Reverse it is turned round. A program with either has no Rank, RadixRank, Compacted or mask.
type Program struct {
	Name    string // made of the kinds of stage; it holds no user text
	Len     *Instr
	Rows    *Rows
	Reverse bool
	Region  int // of its nodes
	// Copies marks a program that only copies Buffers[0] to Buffers[1], which a later one updates.
	Copies bool

	// Each instruction comes after its operands. It may use those of its own list and of Uniform;
	// only Compact, Reduce, Count and Pick reach into Items from outside.
	Uniform   []*Instr     // the same for all tiles; a Store here is done once
	RowStart  []*Instr     // for each row, before its items; they and PerRow may use these, whose scope is InPerRow
	Items     []*Instr     // for each position
	Compacted []*Compacted // for each position that a mask keeps
	PerRow    []*Instr     // for each row, empty or not
	Final     []*Instr     // once, when all else is done and stored

	Args    []*ir.Node // the Host scalars that Arg instructions read
	Buffers []*Buffer  // all that the program reads or writes
	Bounds  Bounds

	Steps []string // the users' steps that it holds
	Parts []string // what it does for steps that take several kernels, such as "sort, pass 2 of 4"
	Cuts  []Cut    // why it is not one kernel with those whose results it reads
}

// Rows is an [ir.Rows] within a program.
type Rows struct {
	Count *Instr
	// Offsets holds Count+1 offsets. They can be garbage after a fault, and must then do no harm.
	// If the rows are Strided, it instead divides the middle axis into the slabs of ir.Builder.SlabRows.
	Offsets *Buffer
	// SkipEmpty says that PerRow may leave out any row that is empty, since nothing would read its results.
	SkipEmpty bool
	// Without Offsets, the rows run along the middle axis of [Count/Stride, Width, Stride].
	Width, Stride *Instr
	Strided       bool // Stride may be other than 1
	// Held says that each row, which is contiguous and within the back end's limits, stays with one owner.
	// Items and PerRow then run together, in order of ID, and a value of PerRow is as good as a uniform one in
	// Items. Nothing carries from row to row, and there are no masks.
	Held bool
}

// Compacted is the code for the positions that a mask keeps, packed together in order.
type Compacted struct {
	Rank *Instr // in Items; its Mask selects the positions
	Body []*Instr
}

// Bounds holds the Host scalars that limit a program's Len and Rows, or nil for what it lacks.
type Bounds struct{ Len, Rows, Width, Stride *ir.Node }

// Extent holds the values of Bounds in one run.
type Extent struct{ Len, Rows, Width, Stride int64 }

// Extent looks up each of the bounds.
func (b Bounds) Extent(value func(*ir.Node) int64) Extent {
	of := func(n *ir.Node) int64 {
		if n == nil {
			return 0
		}
		return value(n)
	}
	return Extent{of(b.Len), of(b.Rows), of(b.Width), of(b.Stride)}
}

// Cut explains why a value goes through memory from one kernel to another.
type Cut struct {
	Buffer *Buffer
	Reason string
}

// Scope is the list of a Program that an instruction is in.
type Scope uint8

// The scopes.
const (
	InUniform Scope = iota
	InItems
	InCompacted
	InPerRow
	InFinal
	InOperator // the Body of an Operator
)

// Code is what an instruction does.
type Code uint8

// The instructions. An instruction's "own index" is its position in Items, its rank in Compacted, its
// row in PerRow, and 0 in Uniform and Final.
//
// No access goes outside a buffer's length: such a read gives any value, and such a write is dropped.
const (
	// Arg is Program.Args[Index].
	Arg Code = iota + 1
	// Const is Value.
	Const
	// Capacity is the length of Buffer. It is in Uniform.
	Capacity
	// Position is the own index.
	Position
	// Map is Op applied to Args. With only uniform Args outside Uniform, it spreads them over its scope.
	Map
	// Load is Buffer at the own index, plus Args[0] if there is one, which is of an enclosing scope. If ByRow, the own index
	// counts from the start of its contiguous row. It is not in Uniform or Final.
	Load
	// Gather is Buffer at Args[0], which has any integer type. Outside Mask, it need not read.
	Gather
	// Search is ir.Builder.Search by Op for Args[0] in the first Args[1] (uniform) elements of Buffer,
	// or if it has three Args, in those from Args[1] up to Args[2].
	Search
	// ReadText is the ir.TextOp Index. Each string takes three Args: the Capacity of the buffer that holds it, its start
	// and its end. A second string that is a literal is Value.
	ReadText
	// RowID is the row of Rows that holds a position. It is in Items, and the Rows have Offsets.
	RowID
	// Coordinate is the own index on the ir.Axis Index of the Rows. It is in Items for ir.Along, and otherwise in RowStart.
	// Only a program that has no stages but commutative reductions has these, or any RowStart.
	Coordinate
	// Rank is the number of earlier positions in Mask. It is in Items.
	Rank
	// Scan combines Args under Mask by Operator, in the schedule's order. It is in Items, and stands for the
	// first field. If ByRow, it starts again with each row; if Heads is set, at each position in Mask where that holds.
	Scan
	// Reduce combines Args, which are in Items, under Mask by Operator: each row's in PerRow, all in Final.
	// It stands for the first field. For ArgMin and ArgMax, Args[1] is the Position or Rank to give.
	Reduce
	// AllReduce gives each position the combination by Operator of Args[0] under Mask in its whole row. It is in Items, and
	// the Rows have Offsets. Its operands depend on no Scan or Rank, so a tile can compute them beyond its own positions.
	AllReduce
	// Count is the number of positions in Mask: up to the end of the row in PerRow, in all in Final.
	// Args[0] is the Rank of that Mask, if the program has one; in PerRow it always has.
	Count
	// Field is field Index of the Scan or Reduce Args[0]; in an Operator's Left and Right it has no Args.
	Field
	// Compact is Args[0], which is in Items, at the positions of its Compacted.
	Compact
	// Store writes Args[k] to Buffer at (own index + Index)*len(Args) + k.
	Store
	// Scatter writes Args[1] to Buffer at Args[0], under Mask. Positions that name the same place write the same value,
	// unless it has an Op to combine them by, as ir.Builder.Update does. It is in Items, Uniform or Final.
	Scatter
	// AtomicScatter combines Args[1] into Buffer at Args[0] by Op, under Mask, as ir.Builder.AtomicScatter does.
	// If Index is 0, an earlier kernel has zeroed Buffer. If not, Buffer has Index elements and may hold
	// anything: this instruction sets them all. It is in Items, and Args[1] may be uniform.
	// If ByRow, it is ir.Builder.DigitCounts of the Rows. If Exact, it is ir.Builder.Accumulate, or with an Index
	// ir.Builder.SmallSums; then Args[1] is in Items, and the uniform count and windows follow it.
	AtomicScatter
	// Round is ir.Builder.Round of the accumulators in Buffer; its Args are at, the divisor, and the uniform count and windows.
	Round
	// RadixRank is ir.Builder.RadixRank of the digits Args[0] under Mask, with the counts in Buffer. It is in Items.
	// If ByRow, it sorts within the Rows. Either of these two, if ByRow, shares its program with no other kind of stage.
	RadixRank
	// RankSort is ir.Builder.RankSort of the keys in Buffer; its Args are at, begin and end.
	RankSort
	// Insert adds the words Args[0] and their rows Args[1], under Mask, to the ir.Builder.Table in Buffer, which an earlier
	// kernel has zeroed. The other Args are its layout, and uniform. It is in Items.
	Insert
	// Probe is ir.Builder.Probe of the table in Buffer for the words Args[0]; the others are its layout. Outside Mask it gives -1.
	Probe
	// MergeText is element Args[0] of an ir.Builder.MergeText, descending if Reverse. The other Args are uniform: its length,
	// that of a run, and the Capacity of each of its four arrays.
	MergeText
	// Pick is Args[0], which is in Items, at the column Args[1] of the same held row. It is in Items or PerRow.
	Pick
	// SortRow is ir.Builder.SortRow of the keys Args[0]. It is in Items, and the Rows are Held.
	SortRow
	// RankInRow is ir.Builder.RankInRow of the keys Args[0] and the uniform k, Args[1]. It is in Items, and the Rows are Held.
	RankInRow
	// Matrix names Buffer as an [ir.Matrix] with the strides Args. It is in Uniform, and only Pairwise uses it.
	Matrix
	// Pairwise is ir.Builder.Pairwise by Reduction, with the term Operator, the uniform depth Args[0] and the matrices Args[1:].
	// It is in Items, and the Rows are its own. A program has at most one, and then no stage but Count and Reduce.
	Pairwise
	// SelectInRow is ir.Builder.SelectInRow of the keys in Buffer, descending if Reverse, for the rank Args[0]. It is in
	// PerRow, and the Rows are contiguous. A program has at most one, and then has no Items.
	SelectInRow
	// Check reports a failure of Module.Checks[Index] where Args[0] holds under Mask. Args[1] is the
	// Index position to report, and the rest are the I64 values. The least Index, and then position, wins.
	Check
)

// Instr is one instruction of a program.
//
// Any of the Args of a Map may be uniform. Those of other instructions are in the scope that their Code
// names, or else in their own.
type Instr struct {
	ID    int // counts up from 0 through the program and its operators
	Code  Code
	Scope Scope
	Type  elem.Type
	Args  []*Instr
	// Mask is a bool in Items that selects the live positions; nil selects all. Beyond Len, none is live.
	Mask *Instr

	Op        elem.Op
	Value     elem.Scalar
	Index     int
	Buffer    *Buffer
	Operator  *Operator
	Reduction ir.OperatorKind
	Heads     *Instr
	ByRow     bool
	Exclusive bool
	Exact     bool
	Small     bool // of an Insert or a Probe, as in ir.TableLayout
	Reduces   bool // as in ir.ScanOptions; with Heads, only each segment's last result is read
	Reverse   bool // of a SelectInRow, or a Scan in held rows; otherwise the Program says
}

// Operator is an [ir.Operator] within a program.
type Operator struct {
	Kind        ir.OperatorKind
	Commutative bool
	Meaning     ir.Meaning

	// The rest describes a custom operator. Identity is uniform. Body holds Maps of Left, Right and
	// uniform values, and each Result is one of those four.
	Identity, Left, Right, Body, Result []*Instr
}

// Role says whose memory a buffer is.
type Role uint8

// The roles of buffers.
const (
	// Input is bound by the caller, and never written.
	Input Role = iota + 1
	// Output is an array that the caller gets.
	Output
	// Temporary passes an array or a scalar between kernels.
	Temporary
	// Report is a scalar for the host to read. No kernel reads it.
	Report
)

// Buffer is memory that holds a node. A scalar is a buffer of one element.
type Buffer struct {
	ID   int // its place in the plan's buffers
	Role Role
	Node *ir.Node
	// Type is the type of the elements. An Input of type Index holds I32 or I64, as its caller chose.
	Type elem.Type
	// Bound is the Host scalar that gives the length to allocate; it is nil for one element.
	Bound *ir.Node
	// Elastic marks an Output that no kernel reads and whose true length is known only after the
	// run. It may be given a length below Bound; the run is good if the true length fits.
	Elastic bool
}
