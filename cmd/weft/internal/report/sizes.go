package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/planner"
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
	// The bytes of text are one more size.
	Shapes  map[string][]int
	Scalars map[string]elem.Scalar
}

// params returns the value of each Param of m that the inputs give. Any other counts as 1.
func (in Inputs) params(m *ir.Module) func(*ir.Node) elem.Scalar {
	known := map[*ir.Node]elem.Scalar{}
	for _, port := range m.Inputs {
		if s, ok := in.Scalars[port.Name]; ok && port.IsString() {
			known[port.Values.Len] = elem.Int(elem.Index, int64(len(s.Text)))
		} else if ok {
			known[port.Values] = elem.Scalar{Type: port.Values.Type, Bits: s.Bits}
		}
		sizes := append(slices.Clone(port.Shape), port.Values.Len)
		for i, size := range in.Shapes[port.Name] {
			known[sizes[i]] = elem.Int(elem.Index, int64(size))
		}
	}
	return func(param *ir.Node) elem.Scalar { return cmp.Or(known[param], elem.Int(param.Type, 1)) }
}

// Select returns the plan for a run with these inputs.
func (in Inputs) Select(plans *planner.Family) *planner.Plan {
	return plans.Select(in.params(plans.Module))
}

// estimates holds what a first run would take the Host scalars to be.
type estimates struct{ ir.Evaluator }

func estimate(m *ir.Module, inputs Inputs) *estimates {
	e, given := &estimates{}, inputs.params(m)
	e.Param = func(param *ir.Node) elem.Scalar {
		if i := slices.IndexFunc(m.Capacities, func(c ir.Capacity) bool { return c.Param == param }); i >= 0 {
			return e.Value(m.Capacities[i].Guess)
		}
		return given(param)
	}
	return e
}

// size returns a length, capped far above any memory so that sums of bytes cannot overflow.
func (e *estimates) size(n *ir.Node) int64 { return min(max(e.Value(n).Int(), 0), 1<<44) }
