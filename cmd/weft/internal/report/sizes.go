package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Sizes holds the size of each named dimension, and the number of values in each list.
type Sizes map[string]int

// String lists the sizes in order of name.
func (s Sizes) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, name+" = "+humanize.Comma(int64(s[name])))
	}
	return strings.Join(parts, ", ")
}

// Inputs is all that a plan's description needs to know of a run's inputs.
type Inputs struct {
	Sizes Sizes
	// Shapes holds each array's dimensions, and each list's rows at every level and then its values.
	Shapes  map[string][]int
	Scalars map[string]elem.Scalar
}

// estimates holds what a first run would take the Host scalars to be.
type estimates struct {
	known   map[*ir.Node]elem.Scalar
	guesses map[*ir.Node]*ir.Node
}

func estimate(m *ir.Module, inputs Inputs) *estimates {
	e := &estimates{map[*ir.Node]elem.Scalar{}, map[*ir.Node]*ir.Node{}}
	for _, port := range m.Inputs {
		if s, ok := inputs.Scalars[port.Name]; ok {
			e.known[port.Values] = s
		}
		sizes := append(slices.Clone(port.Shape), port.Values.Len)
		for i, size := range inputs.Shapes[port.Name] {
			e.known[sizes[i]] = elem.Int(elem.Index, int64(size))
		}
	}
	for _, c := range m.Capacities {
		e.guesses[c.Param] = c.Guess
	}
	return e
}

// value returns a Host scalar. A parameter that has no value counts as 1.
func (e *estimates) value(n *ir.Node) elem.Scalar {
	s, ok := e.known[n]
	switch {
	case ok:
	case n.Kind == ir.Const:
		s = n.Value
	case n.Kind == ir.Map:
		operands := make([]elem.Scalar, len(n.Args))
		for i, arg := range n.Args {
			operands[i] = e.value(arg)
		}
		s = n.Op.Eval(n.Type, operands...)
	case e.guesses[n] != nil:
		s = e.value(e.guesses[n])
	default:
		s = elem.Int(n.Type, 1)
	}
	e.known[n] = s
	return s
}

// size returns a length, capped far above any memory so that sums of bytes cannot overflow.
func (e *estimates) size(n *ir.Node) int64 { return min(max(e.value(n).Int(), 0), 1<<44) }
