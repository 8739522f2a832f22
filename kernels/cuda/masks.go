package cuda

import (
	"fmt"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

func maskName(mask *fusion.Instr) string {
	if mask == nil {
		return "items.live"
	}
	return fmt.Sprint("mask", mask.ID)
}

// requireMask makes sure that the bool in has been written as a mask of the live items at which it holds.
func (g *generator) requireMask(in *fusion.Instr) {
	if g.masks[in] {
		return
	}
	if bits := g.wordwise(in); bits != "" {
		g.line("const Mask %s{items.live.bits & (%s)};", maskName(in), bits)
	} else {
		g.require(in)
		g.line("const Mask %s = items.live.where(%s);", maskName(in), g.byItem(in))
	}
	g.masks[in] = true
}

// wordwise returns an expression for all the bits of the bool in at once, or "" if it must be worked
// out item by item.
func (g *generator) wordwise(in *fusion.Instr) string {
	isBytes := func(x *fusion.Instr) bool { return x.Code == fusion.Load && x.Type.Size() == 1 }
	bitsOf := func(x *fusion.Instr) string {
		g.requireMask(x)
		return maskName(x) + ".bits"
	}
	if isBytes(in) {
		g.require(in)
		return in.Name() + ".differFrom(false)"
	}
	if in.Code != fusion.Map || in.Args[0].Scope != fusion.InItems {
		return ""
	}
	x, y := in.Args[0], in.Args[len(in.Args)-1]
	switch operator := map[elem.Op]string{elem.And: " & ", elem.Or: " | ", elem.Xor: " ^ "}[in.Op]; {
	case operator != "" && y.Scope == fusion.InItems:
		return bitsOf(x) + operator + bitsOf(y)
	case in.Op == elem.Not:
		return "~" + bitsOf(x)
	case !isBytes(x):
		return ""
	case in.Op == elem.Cast:
		g.require(x)
		return x.Name() + ".differFrom(0)"
	case in.Op == elem.Ne && y.Scope == fusion.InUniform:
		g.require(x)
		return fmt.Sprintf("%s.differFrom(%s)", x.Name(), g.value(y))
	case in.Op == elem.Eq && y.Scope == fusion.InUniform:
		g.require(x)
		return fmt.Sprintf("~%s.differFrom(%s)", x.Name(), g.value(y))
	}
	return ""
}
