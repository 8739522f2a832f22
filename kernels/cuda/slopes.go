package cuda

import (
	"maps"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// slopes holds how much a value rises from one item to the next, where that is a constant as long as no quotient of the position changes.
type slopes map[*fusion.Instr]int

// A constant divisor is taken to hold over a vector if it is a multiple of its span, or minDivisorSpans times that.
const minDivisorSpans = 32

func slopesOf(p *fusion.Program, vector int) slopes {
	known := slopes{}
	for _, in := range p.Items {
		if slope, ok := known.of(in, vector); ok {
			known[in] = slope
		}
	}
	return known
}

func (known slopes) of(in *fusion.Instr, vector int) (slope int, ok bool) {
	if in.Code == fusion.Position || in.Code == fusion.Coordinate {
		return 1, true
	}
	var operands []int
	for _, a := range in.Args {
		slope, ok := known[a]
		if !ok && a.Scope == fusion.InItems {
			return 0, false
		}
		operands = append(operands, slope)
	}
	switch constant := !slices.ContainsFunc(operands, func(s int) bool { return s != 0 }); {
	case in.Code != fusion.Map || constant:
		return 0, constant && (in.Code == fusion.Map || in.Code == fusion.Gather && in.Mask == nil)
	case in.Type != elem.Index && in.Type != elem.I64:
		return 0, false
	case in.Op == elem.Quot:
		return 0, seldomChanges(in, max(operands[0], -operands[0])*vector)
	}
	scales := scalesOf(in)
	for i, scale := range scales {
		slope += scale * operands[i]
	}
	return slope, scales != nil && max(slope, -slope) <= maxScale
}

// seldomChanges reports whether a quotient may be the same all through most spans of its dividend.
func seldomChanges(quotient *fusion.Instr, span int) bool {
	magic, shift := quotient.Args[1], quotient.Args[2]
	if magic.Code != fusion.Const || shift.Code != fusion.Const {
		return true
	}
	divisor := elem.QuotDivisor(magic.Value.Bits[0], int(shift.Value.Int()))
	return divisor%span == 0 || divisor >= span*minDivisorSpans
}

// maxScale keeps the products of slopes and constants small.
const maxScale = 1 << 10

// scalesOf returns the factor of each operand of a linear Map, or nil for any other instruction.
func scalesOf(in *fusion.Instr) []int {
	switch {
	case in.Code != fusion.Map:
	case in.Op == elem.Add:
		return []int{1, 1}
	case in.Op == elem.Sub:
		return []int{1, -1}
	case in.Op == elem.Neg:
		return []int{-1}
	case in.Op == elem.Cast && (in.Args[0].Type == elem.Index || in.Args[0].Type == elem.I64):
		return []int{1}
	case in.Op == elem.Mul && isSmallConstant(in.Args[1]):
		return []int{int(in.Args[1].Value.Int()), 0}
	case in.Op == elem.Mul && isSmallConstant(in.Args[0]):
		return []int{0, int(in.Args[0].Value.Int())}
	}
	return nil
}

func isSmallConstant(in *fusion.Instr) bool {
	return in.Code == fusion.Const && -maxScale <= in.Value.Int() && in.Value.Int() <= maxScale
}

// linear is a sum of instructions times their factors. The nil instruction stands for 1.
type linear map[*fusion.Instr]int

// add adds a multiple of in, and looks into it to some depth.
func (sum linear) add(in *fusion.Instr, factor, depth int) {
	scales := scalesOf(in)
	switch {
	case factor == 0:
	case isSmallConstant(in):
		sum[nil] += factor * int(in.Value.Int())
	case scales == nil || depth == 0 || in.Op == elem.Cast || max(factor, -factor) > maxScale:
		sum[in] += factor
	default:
		for i, scale := range scales {
			sum.add(in.Args[i], factor*scale, depth-1)
		}
	}
}

// distance returns a - b, if that is a constant.
func distance(a, b *fusion.Instr) (int, bool) {
	const depth = 8
	difference := linear{}
	difference.add(a, 1, depth)
	difference.add(b, -1, depth)
	maps.DeleteFunc(difference, func(_ *fusion.Instr, factor int) bool { return factor == 0 })
	constant := difference[nil]
	delete(difference, nil)
	return constant, len(difference) == 0
}
