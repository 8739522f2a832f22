package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// writeRows writes YAML's table.
func writeRows(s *source) {
	s.line("package pipeline\n")
	s.line("import (\n%q\n%q\n)\n", "github.com/weft/weft/graph", "github.com/weft/weft/primitives")
	s.line("// table holds every operation but the element-wise ones of internal/elem.")
	s.line("var table = []Family{")
	for _, family := range table {
		s.line("{Name: %q, Operations: []Operation{", family.name)
		for _, op := range family.operations {
			if op.example != "" {
				writeRow(s, op)
			}
		}
		s.line("}},")
	}
	s.line("}")
}

func writeRow(s *source, op operation) {
	s.line("{\nSignature: %s,\nMeaning: %s,\nExample: %s,", quote(op.signature), quote(op.meaning), quote(op.example))
	if op.flattens {
		s.line("flattens: true,")
	}
	if op.adapter != "" {
		s.line("apply: %s,", op.adapter)
	} else if op.method != "" || op.primitive != "" {
		writeCall(s, op)
	}
	s.line("},")
}

// optionTypes holds the type that fill and initial take, where it is not that of x.
var optionTypes = map[result]string{sum: "graph.SumType(x.Type())", truth: "graph.Bool"}

// writeCall writes a function that passes a call's arguments on to a method or a primitive.
func writeCall(s *source, op operation) {
	required, optional := op.parse()
	var args []string
	for _, name := range required {
		args = append(args, fmt.Sprintf("c.node(%q)", name))
	}
	if op.flattens {
		args[0] = "c.flattened(" + args[0] + ")"
	}
	if len(optional) > 0 {
		args = append(args, "c.options("+cmp.Or(optionTypes[op.result], "x.Type()")+")...")
	}
	s.line("apply: func(c *call) term {\nx := %s", args[0])
	if args[0] = "x"; op.method != "" {
		s.line("return termOf(x.%s(%s))\n},", op.method, join(args[1:]))
	} else {
		s.line("return termOf(primitives.%s(%s))\n},", op.primitive, join(args))
	}
}

func quote(text string) string {
	if strings.Contains(text, `"`) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
