package cuda

import (
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
)

// layout is how the device holds a C++ type.
type layout struct {
	size, align   int // in memory
	registerBytes int // in registers, where there is no padding but each field takes a whole one
}

func scalar(size int) layout { return layout{size, size, max(size, 4)} }

func (l layout) times(n int) layout { return layout{n * l.size, l.align, n * l.registerBytes} }

func structOf(fields ...layout) layout {
	s := layout{align: 1}
	for _, f := range fields {
		s = layout{intmath.RoundUp(s.size, f.align) + f.size, max(s.align, f.align), s.registerBytes + f.registerBytes}
	}
	s.size = intmath.RoundUp(s.size, s.align)
	return s
}

// segmented returns the state of Segmented<Op>, given that of Op.
func segmented(state layout) layout { return structOf(state, scalar(4)) }

// slotBytes returns the size of a Slot. Each 4 bytes of the value have a tag of 4, and pairs of words are aligned.
func slotBytes(value layout) int {
	if value.size <= 4 {
		return 8
	}
	return 2 * intmath.RoundUp(value.size, 8)
}

func (a *analysis) layoutOf(t elem.Type) layout { return scalar(a.sizeOf(t)) }

// stateOf returns what the scan, rank, count or reduction in combines.
func (a *analysis) stateOf(in *fusion.Instr) layout {
	switch {
	case in.Operator == nil:
		return a.layoutOf(elem.Index)
	case in.Operator.Kind.Locates():
		return structOf(scalar(max(a.sizeOf(in.Args[0].Type), 4)), a.layoutOf(elem.Index))
	}
	var fields []layout
	for _, arg := range in.Args {
		fields = append(fields, a.layoutOf(arg.Type))
	}
	return structOf(fields...)
}

// carryOf returns the state in which results of in travel between warps and blocks; see Carrying in operators.cuh.
func (a *analysis) carryOf(in *fusion.Instr) layout {
	if isF32Sum(in) {
		return scalar(8)
	}
	return a.stateOf(in)
}

func isF32Sum(in *fusion.Instr) bool {
	return in.Operator != nil && in.Operator.Kind == ir.SumKind && in.Args[0].Type == elem.F32
}
