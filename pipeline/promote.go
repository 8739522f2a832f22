package pipeline

import (
	"cmp"
	"slices"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
)

const whole = elem.Integer | elem.Wide

// signedOfSize and floatOfSize give the types that hold every integer of half that many bytes.
var (
	signedOfSize = map[int]graph.DType{2: graph.I16, 4: graph.I32, 8: graph.I64, 16: graph.F64}
	floatOfSize  = map[int]graph.DType{2: graph.F16, 4: graph.F32}
)

// common returns the type in which NumPy combines two arrays.
func common(a, b graph.DType) graph.DType {
	if kind(a) < kind(b) {
		a, b = b, a
	}
	switch {
	case a == b || b == graph.Bool || a.Size() > b.Size():
		return a
	case kind(a) == kind(b) && a.Size() == b.Size(): // f16 and bf16
		return graph.F32
	case kind(a) == kind(b):
		return b
	case a.Is(elem.Float):
		return cmp.Or(floatOfSize[2*b.Size()], graph.F64)
	}
	return signedOfSize[2*b.Size()]
}

// kind orders bools, unsigned integers, signed integers and floats.
func kind(t graph.DType) int {
	return slices.IndexFunc([]elem.Class{elem.Boolean, elem.Unsigned, elem.Signed | elem.Wide, elem.Float}, t.Is)
}

// promote returns the type in which NumPy 2 combines an array of type t with some values.
// A weak value counts only if it is of a higher category: an integer over bools, or a float over either.
func promote(t graph.DType, values ...value) graph.DType {
	if logical := logicalType(t, values); logical != 0 {
		return logical
	}
	// Floats go first: an i8 and a u8 each fit in an f16, though their own common type does not.
	for _, class := range []elem.Class{elem.Float, whole} {
		for _, v := range values {
			if !v.weak && v.node.Type().Is(class) {
				t = common(t, v.node.Type())
			}
		}
	}
	for _, v := range values {
		if own := v.node.Type(); v.weak && (t == graph.Bool || own.Is(elem.Float) && !t.Is(elem.Float)) {
			t = own
		}
	}
	return t
}

// logicalType is promote if there is text or a time among the types, and otherwise 0. Beside a time, a string spells one.
func logicalType(t graph.DType, values []value) graph.DType {
	types := each(values, func(v value) graph.DType { return v.node.Type() })
	if t != graph.Bool {
		types = append(types, t)
	}
	number := slices.IndexFunc(types, func(t graph.DType) bool { return t.Is(elem.Any) })
	for _, logical := range []graph.DType{graph.Time, graph.Str} {
		if slices.Contains(types, logical) {
			if number >= 0 {
				failf("%v and %v do not mix; %s", logical, types[number], mixingAdvice[logical])
			}
			return logical
		}
	}
	return 0
}

var mixingAdvice = map[graph.DType]string{
	graph.Time: `write a time in quotes, like "1995-03-15"; i64(t) gives its microseconds, and time(i) goes back`,
	graph.Str:  "declare text as str; bytes(x) gives its list<u8>, in which 44 is a comma",
}

// resultType returns the type in which values combine.
func resultType(values []value) graph.DType { return promote(graph.Bool, values...) }

// comparisonType is resultType, but wide enough that integers compare by their true values.
func comparisonType(values []value) graph.DType {
	t := resultType(values)
	if slices.ContainsFunc(values, func(v value) bool { return v.node.Type().Is(elem.Float) }) {
		return t
	}
	for _, v := range values {
		if v.weak && !t.Is(elem.Float) && !v.fits(t) {
			t = common(t, v.ownType())
		}
	}
	if t.Is(elem.Float) {
		return graph.I128
	}
	return t
}

func converted(t graph.DType, values []value) []*graph.Node {
	return each(values, func(v value) *graph.Node { return v.as(t) })
}

func promoted(values []value) []*graph.Node { return converted(resultType(values), values) }
