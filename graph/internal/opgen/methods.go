package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/elem"
)

// elementwise returns the element-wise operations that have a method, by its name and in the table's order.
func elementwise(yield func(string, *elem.Info) bool) {
	for _, op := range elem.Ops() {
		info := op.Info()
		name := cmp.Or(methodNames[info.Name], strings.ToUpper(info.Name[:1])+info.Name[1:])
		if info.Doc != "" && op != elem.Where && !yield(name, info) {
			return
		}
	}
}

// writeElementwise writes each element-wise method of Node, and its typed twin.
func writeElementwise(s *source) {
	s.line("package graph")
	for name, info := range elementwise {
		others, params, operands := []string{"b", "c"}[:info.Arity-1], "", []string{"a"}
		for _, other := range others {
			params, operands = join(others)+" Operand", append(operands, "a.operand("+other+")")
		}
		t := "T"
		if info.Yields == elem.Truth {
			t = "bool"
		}
		s.doc(name, info.Doc)
		s.line("func (a *Node) %s(%s) *Node { return Apply(%q, %s) }", name, params, info.Name, join(operands))
		s.doc(name, info.Doc)
		s.line("func (a Value[T]) %s(%s) Value[%s] { return Typed[%[3]s](a.node.%[1]s(%[4]s)) }", name, params, t, join(others))
	}
}

// typings holds, for each result, its Go type and the body that makes it of the call of Node's method.
var typings = map[result]struct{ goType, body string }{
	same:    {"Value[T]", "return Typed[T](%s)"},
	mean:    {"Value[T]", "return Typed[T](%s)"},
	sum:     {"Value[T]", "return narrow[T](%s)"},
	index:   {"Value[int64]", "return Typed[int64](%s)"},
	truth:   {"Value[bool]", "return Typed[bool](%s)"},
	octet:   {"Value[uint8]", "return Typed[uint8](%s)"},
	part:    {"Value[int32]", "return Typed[int32](%s)"},
	axes:    {"[]Value[int64]", "return each(%s, Typed[int64])"},
	bits:    {"Value[uint8]", "return Typed[uint8](%s)"},
	several: {"[]Value[T]", "return each(%s, Typed[T])"},
	ranking: {"(values Value[T], indices Value[int64])", "top, at := %s\nreturn Typed[T](top), Typed[int64](at)"},
}

// writeMethods writes the other methods of Value.
func writeMethods(s *source) {
	s.line("package graph")
	for _, family := range table {
		s.line("\n// %s", family.name)
		for _, op := range family.operations {
			if op.method != "" {
				writeMethod(s, op)
			}
		}
	}
}

func writeMethod(s *source, op operation) {
	required, optional := op.parse()
	var params, args []string
	for _, name := range required[1:] {
		params = append(params, name+" "+parameters[name].goType)
		args = append(args, fmt.Sprintf(parameters[name].argument, name))
	}
	s.doc(op.method, op.meaning)
	if len(optional) > 0 {
		params, args = append(params, "opts ...Option"), append(args, "opts...")
		s.line("// Options: [%s].", strings.Join(optional, "], ["))
	}
	if op.result == sum {
		s.line("// It is a fault if an integer result does not fit in T.")
	}
	typing := typings[op.result]
	s.line("// See [Node.%s].", op.method)
	s.line("func (x Value[T]) %s(%s) %s {", op.method, join(params), typing.goType)
	s.line(typing.body+"\n}", fmt.Sprintf("x.node.%s(%s)", op.method, join(args)))

	if (op.result == sum || op.result == mean) && slices.Contains(optional, "As") {
		s.doc(op.method, op.meaning+" of x, whatever its type, with the elements converted to T")
		s.line("// It takes the options of [Value.%s], except [As].", op.method)
		s.line("func %s[T Element](x Expr, opts ...Option) Value[T] {", op.method)
		s.line("return Typed[T](nodeOf(x).%s(withType[T](opts)...))\n}", op.method)
	}
}
