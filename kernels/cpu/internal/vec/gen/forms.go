package main

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The two forms of a function: Go for package elem, and a loop of vector code.

// writeGo writes f as a function of float64s.
func (f *function) writeGo(w io.Writer) {
	names := map[*term]string{}
	params := []string{"x", "y"}[:len(f.operands)]
	for i, x := range f.operands {
		names[x] = params[i]
	}
	list := strings.Join(params, ", ")
	fmt.Fprintf(w, "\nfunc %s%s(%s float64) float64 {\n", strings.ToLower(f.operation), f.t.name, list)
	for _, d := range f.domains {
		fmt.Fprintf(w, "if !(%v <= %s && %[2]s <= %v) {\nreturn %s(%s)\n}\n", d.from, names[d.operand], d.to, f.beyond, list)
	}
	for i, step := range f.result.steps(nil) {
		names[step] = fmt.Sprint("v", i)
		fmt.Fprintf(w, "%s := %s\n", names[step], step.goExpression(names))
	}
	fmt.Fprintf(w, "return %s\n}\n", names[f.result])
}

func (x *term) goExpression(names map[*term]string) string {
	args := make([]any, len(x.args))
	for i, a := range x.args {
		switch name, named := names[a]; {
		case named && x.onBits:
			args[i] = "math.Float64bits(" + name + ")"
		case named:
			args[i] = name
		case x.onBits:
			args[i] = fmt.Sprintf("%#x", a.bits)
		default:
			args[i] = fmt.Sprint(math.Float64frombits(a.bits))
		}
	}
	if x.onBits {
		return fmt.Sprintf("math.Float64frombits("+x.format+")", args...)
	}
	return fmt.Sprintf(x.format, args...)
}

// elementary generates the loop for f. A vector of F32 widens to two, which take each step side by side.
func (s *isa) elementary(f *function) {
	s.uniform(f.operation, len(f.operands), []kind{f.t}, func(operands []register) register {
		parts := make([]evaluation, f64.size/f.t.size)
		for i := range parts {
			parts[i] = evaluation{s, map[*term]register{}}
			for k, x := range f.operands {
				parts[i].values[x] = widened(f.t, operands[k], i)
			}
			for _, d := range f.domains {
				parts[i].stopUnlessOrdered(number(d.from), d.operand)
				parts[i].stopUnlessOrdered(d.operand, number(d.to))
			}
		}
		for _, step := range f.result.steps(nil) {
			for _, part := range parts {
				part.perform(step)
			}
		}
		if f.t == f64 {
			return parts[0].value(f.result)
		}
		half := func(i int) register { return convert(parts[i].value(f.result), f32, f64, s.bytes/f64.size) }
		return joinHalves(half(0), half(1))
	})
}

// widened returns one of the vectors of F64 that a vector of floats fills.
func widened(t kind, v register, part int) register {
	switch lanes := sizeOf(v) / f64.size; {
	case t == f64:
		return v
	case part == 0:
		return convert(low(v, sizeOf(v)/2), f64, t, lanes)
	default:
		return convert(upperHalf(v), f64, t, lanes)
	}
}

// evaluation holds the terms of a function for one vector of F64.
type evaluation struct {
	*isa
	values map[*term]register
}

// value returns the register of x. A constant is loaded for each use, which spares registers.
func (e evaluation) value(x *term) register {
	if v, ok := e.values[x]; ok {
		return v
	}
	return splat(x.bits, e.bytes)
}

func (e evaluation) perform(x *term) {
	a := e.value(x.args[0])
	if len(x.args) == 1 {
		e.values[x] = op(x.opcode, a).like(a)
		return
	}
	b := e.value(x.args[1])
	if x.primitive != fused {
		e.values[x] = op(x.opcode, b, a).like(a)
		return
	}
	addend := e.value(x.args[2])
	if _, shared := e.values[x.args[2]]; shared {
		addend = op("VMOVUPS", addend).like(addend)
	}
	e.values[x] = multiplyAdd(f64, a, b, addend)
}

// stopUnlessOrdered ends the loop before this round, unless a <= b in every lane.
func (e evaluation) stopUnlessOrdered(a, b *term) {
	holds := e.conditionBits(f64, compare(atMost, f64, e.value(a), e.value(b)))
	build.CMPQ(holds, operand.U32(1<<(e.bytes/f64.size)-1))
	build.JNE(operand.LabelRef("done"))
}
