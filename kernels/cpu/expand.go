package cpu

import (
	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// expanded returns the Map in as a few Maps that have vector loops, if it has none of its own. Otherwise it returns nil.
func expanded(in *fusion.Instr) *fusion.Instr {
	if in.Scope != fusion.InItems || in.Args[0].Scope == fusion.InUniform {
		return nil
	}
	x, y, t := in.Args[0], in.Args[len(in.Args)-1], in.Type
	isNarrow := func(t elem.Type) bool { return t.Is(elem.Integer|elem.Boolean) && t.Size() < 4 }
	switch op := in.Op; {
	case op == elem.Cast && t == elem.F64 && isNarrow(x.Type):
		return castTo(t, castTo(elem.I32, x))
	case op == elem.Cast && isNarrow(t) && t != elem.Bool && (x.Type == elem.F32 || x.Type == elem.F64):
		lowest, highest := elem.Lowest(t).Int(), elem.Highest(t).Int()
		return castTo(t, mapOf(elem.Min, mapOf(elem.Max, castTo(elem.I32, x), integer(elem.I32, lowest)), integer(elem.I32, highest)))
	case op == elem.Abs && t.Is(elem.Signed):
		return mapOf(elem.Max, x, mapOf(elem.Neg, x))
	case (op == elem.Shl || op == elem.Shr) && isNarrow(t):
		return castTo(t, mapOf(op, castTo(elem.I32, x), castTo(elem.I32, y)))
	case y.Code != fusion.Const || !t.Is(elem.Integer) || t == elem.U64 || t == elem.I128 || y.Value.Int() <= 0:
	case op == elem.FloorDiv:
		return castTo(t, floorDivided(castTo(elem.I64, x), y.Value.Int()))
	case op == elem.Mod:
		return mapOf(elem.Sub, x, mapOf(elem.Mul, mapOf(elem.FloorDiv, x, y), y))
	}
	return nil
}

// floorDivided divides the I64 x by multiplying. For a negative x, the quotient is the complement of that of its complement.
func floorDivided(x *fusion.Instr, divisor int64) *fusion.Instr {
	d := elem.Int(elem.I64, divisor)
	sign := mapOf(elem.Neg, castTo(elem.I64, typedMap(elem.Bool, elem.Lt, x, integer(elem.I64, 0))))
	quotient := mapOf(elem.Quot, mapOf(elem.Xor, x, sign), uniform(elem.QuotMagic.Eval(elem.U64, d)), uniform(elem.QuotShift.Eval(elem.I64, d)))
	return mapOf(elem.Xor, quotient, sign)
}

func typedMap(t elem.Type, op elem.Op, args ...*fusion.Instr) *fusion.Instr {
	return &fusion.Instr{Code: fusion.Map, Op: op, Scope: fusion.InItems, Type: t, Args: args}
}

func mapOf(op elem.Op, args ...*fusion.Instr) *fusion.Instr {
	return typedMap(args[0].Type, op, args...)
}

func castTo(t elem.Type, x *fusion.Instr) *fusion.Instr {
	if x.Code == fusion.Const {
		return uniform(elem.Cast.Eval(t, x.Value))
	}
	return typedMap(t, elem.Cast, x)
}

func uniform(value elem.Scalar) *fusion.Instr {
	return &fusion.Instr{Code: fusion.Const, Scope: fusion.InUniform, Type: value.Type, Value: value}
}

func integer(t elem.Type, value int64) *fusion.Instr { return uniform(elem.Int(t, value)) }
