package backend

import (
	"math"
	"math/bits"

	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/planner"
)

// Frame holds the sizes and the memory of one plan in one run. The run fills it in, and a launcher
// reads it. The launcher writes only the reports.
type Frame struct {
	*planner.Plan
	HostScalars      []*ir.Node
	Outputs, Reports []*fusion.Buffer

	Version int           // counts the changes of Values
	Values  []elem.Scalar // of the Host scalars, by ID
	Vectors []Vector      // by buffer

	// WhileWaiting is work that a launcher may do once it has only the device to wait for.
	WhileWaiting func()
}

// Size returns the value of a Host integer.
func (f *Frame) Size(n *ir.Node) int64 { return f.Values[n.ID].Int() }

// AppendValues appends the values of Host scalars to dst.
func (f *Frame) AppendValues(dst []elem.Scalar, nodes []*ir.Node) []elem.Scalar {
	for _, n := range nodes {
		dst = append(dst, f.Values[n.ID])
	}
	return dst
}

// Vector is a flat run of elements: at the start of a block or, if it has none, in Go's memory.
type Vector struct {
	Type  elem.Type
	Len   int64
	Block *pool.Block
	Data  []byte
}

// Bytes returns the size of the elements.
func (v *Vector) Bytes() int64 { return Product(v.Len, int64(v.Type.Size())) }

// Memory returns the part of v's block that holds the elements.
func (v *Vector) Memory() pool.Memory { return v.Block.Slice(0, v.Bytes()) }

// Product multiplies sizes. Where that overflows, it gives a size that no device has room for.
func Product(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high != 0 || low > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(low)
}
