package reference

import "slices"

// holds reports whether NumPy casts u to t safely.
func (t Type) holds(u Type) bool {
	to, from := formats[t], formats[u]
	switch {
	case t == u || from.kind == Bool || t == "f64":
		return true
	case to.kind >= from.kind:
		return to.bits > from.bits
	}
	return false
}

// smallest returns the first type of at least the given kind that holds all the others.
func smallest(kind Kind, others ...Type) Type {
	return Types[slices.IndexFunc(Types, func(t Type) bool {
		// No type becomes an i128 or a bf16 unless it meets one.
		rare := (t == "i128" || t == "bf16") && !slices.Contains(others, t)
		return !rare && t.Kind() >= kind && !slices.ContainsFunc(others, func(u Type) bool { return !t.holds(u) })
	})]
}

// promote returns the type in which NumPy 2 combines values.
func promote(values ...*Value) Type {
	if t := promoteLogical(values); t != "" {
		return t
	}
	var strong []Type
	weakest := Bool
	for _, v := range values {
		if v.weak {
			weakest = max(weakest, v.Type.Kind())
		} else {
			strong = append(strong, v.Type)
		}
	}
	t := smallest(Bool, strong...)
	switch {
	case weakest == Float && t.Kind() != Float:
		return "f64"
	case weakest == Signed && t == "bool":
		return "i64"
	}
	return t
}

// as converts an operand to the type that promotion chose.
func (v *Value) as(t Type) *Value {
	result := v.cast(t)
	if v.weak && t.Integer() && !equal(v.Data[0], result.Data[0]) {
		require(!v.literal, "a literal does not fit")
		requireSettled(false, "a size does not fit")
	}
	return result
}

// widened returns the type of a sum or a product of t.
func (t Type) widened() Type {
	switch {
	case t.Kind() == Float || t == "i128":
		return t
	case t.Kind() == Unsigned:
		return "u64"
	}
	return "i64"
}

// fractional returns the type of a quotient or a mean of t.
func (t Type) fractional() Type {
	if t.Kind() == Float {
		return t
	}
	return "f64"
}
