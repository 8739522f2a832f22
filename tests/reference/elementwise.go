package reference

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// rule is an element-wise operation: the type that it works in, and what it does to one element.
type rule struct {
	typing func(Type) Type
	apply  func(t Type, x []Number) Number
}

func same(t Type) Type { return t }

func narrow(t Type) Type {
	require(t != "i128", "i128 does not take this operation")
	return t
}

func numeric(t Type) Type {
	require(t != "bool", "bools do not subtract")
	return t
}

func counting(t Type) Type {
	if t == "bool" {
		return "i8"
	}
	return narrow(t)
}

func bitwise(t Type) Type {
	require(t.Kind() != Float, "floats have no bitwise operations")
	return narrow(t)
}

func shifting(t Type) Type { return counting(bitwise(t)) }
func dividing(t Type) Type { return narrow(t).fractional() }
func floating(t Type) Type { return smallest(Float, narrow(t)) }

var rules = map[string]rule{
	"+":         {same, arithmetic((*big.Int).Add, func(a, b float64) float64 { return a + b })},
	"-":         {numeric, arithmetic((*big.Int).Sub, func(a, b float64) float64 { return a - b })},
	"*":         {narrow, arithmetic((*big.Int).Mul, func(a, b float64) float64 { return a * b })},
	"/":         {dividing, arithmetic(nil, func(a, b float64) float64 { return a / b })},
	"//":        {counting, func(t Type, x []Number) Number { return divide(t, x[0], x[1])[0] }},
	"%":         {counting, func(t Type, x []Number) Number { return divide(t, x[0], x[1])[1] }},
	"&":         {bitwise, arithmetic((*big.Int).And, nil)},
	"|":         {bitwise, arithmetic((*big.Int).Or, nil)},
	"^":         {bitwise, arithmetic((*big.Int).Xor, nil)},
	"<<":        {shifting, shift((*big.Int).Lsh)},
	">>":        {shifting, shift((*big.Int).Rsh)},
	"pow":       {counting, power},
	"unary -":   {numeric, unary((*big.Int).Neg, func(a float64) float64 { return -a })},
	"unary ~":   {bitwise, invert},
	"abs":       {narrow, unary((*big.Int).Abs, math.Abs)},
	"floor":     {narrow, unary((*big.Int).Set, math.Floor)},
	"ceil":      {narrow, unary((*big.Int).Set, math.Ceil)},
	"round":     {narrow, unary((*big.Int).Set, math.RoundToEven)},
	"sqrt":      {floating, unary(nil, math.Sqrt)},
	"exp":       {floating, rough(exp)},
	"expm1":     {floating, rough(math.Expm1)},
	"log":       {floating, rough(log)},
	"log1p":     {floating, rough(math.Log1p)},
	"tanh":      {floating, rough(math.Tanh)},
	"sin":       {floating, wave(math.Sin)},
	"cos":       {floating, wave(math.Cos)},
	"tan":       {floating, tangent},
	"arcsin":    {floating, rough(func(x float64) float64 { return math.Atan2(x, otherLeg(x)) })},
	"arccos":    {floating, rough(func(x float64) float64 { return math.Atan2(otherLeg(x), x) })},
	"arctan":    {floating, rough(math.Atan)},
	"arctan2":   {floating, roughOfTwo(func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) })},
	"hypot":     {floating, roughOfTwo(math.Hypot)},
	"sinh":      {floating, rough(math.Sinh)},
	"cosh":      {floating, rough(math.Cosh)},
	"erf":       {floating, rough(math.Erf)},
	"log2":      {floating, rough(func(x float64) float64 { return log(x) * math.Log2E })},
	"log10":     {floating, rough(func(x float64) float64 { return log(x) * math.Log10E })},
	"logaddexp": {floating, logSumExp},
	"sign":      {numeric, sign},
	"fma":       {floating, fusedMultiplyAdd},
	"minimum":   {same, func(_ Type, x []Number) Number { return minimum(x[0], x[1]) }},
	"maximum":   {same, func(_ Type, x []Number) Number { return maximum(x[0], x[1]) }},
	"clip":      {same, func(_ Type, x []Number) Number { return minimum(maximum(x[0], x[1]), x[2]) }},
}

var predicates = map[string]func(x []Number) bool{
	"==":        func(x []Number) bool { return equal(x[0], x[1]) },
	"!=":        func(x []Number) bool { return !equal(x[0], x[1]) },
	"<":         func(x []Number) bool { return less(x[0], x[1]) },
	">":         func(x []Number) bool { return less(x[1], x[0]) },
	"<=":        func(x []Number) bool { return less(x[0], x[1]) || equal(x[0], x[1]) },
	">=":        func(x []Number) bool { return less(x[1], x[0]) || equal(x[0], x[1]) },
	"isnan":     func(x []Number) bool { return x[0].isNaN() },
	"isinf":     func(x []Number) bool { return math.IsInf(x[0].F, 0) },
	"isfinite":  func(x []Number) bool { return !math.IsInf(x[0].F, 0) && !x[0].isNaN() },
	"and":       func(x []Number) bool { return x[0].nonzero() && x[1].nonzero() },
	"or":        func(x []Number) bool { return x[0].nonzero() || x[1].nonzero() },
	"unary not": func(x []Number) bool { return !x[0].nonzero() },
}

func (c *call) elementwise(name string) *Value {
	switch {
	case name == "round" && len(c.args) == 2:
		return c.roundTo(c.value(0), c.integer(1))
	case name == "bitwise_count":
		bitwise(c.value(0).Type)
		return c.zip("u8", []*Value{c.value(0)}, func(x []Number) Number { return Int(strings.Count(x[0].I.Text(2), "1")) })
	case name == "clip" && len(c.args) == 3 && c.args[1] == nil:
		name, c.args = "minimum", slices.Delete(c.args, 1, 2)
	case name == "clip" && len(c.args) == 3 && c.args[2] == nil:
		name, c.args = "maximum", c.args[:2]
	}
	operands := each(c.args, valueOf)
	if slices.Contains(Types, Type(name)) {
		if v := operands[0]; v.literal && v.Type.Integer() {
			return v.as(Type(name))
		}
		return operands[0].cast(Type(name))
	}
	result := c.byElement(name, operands)
	if among(name, "isinf isfinite sign") {
		return result
	}
	result.weak = !slices.ContainsFunc(operands, func(v *Value) bool { return !v.weak })
	result.literal = !slices.ContainsFunc(operands, func(v *Value) bool { return !v.literal })
	return result
}

func (c *call) byElement(name string, operands []*Value) *Value {
	if name == "where" {
		return c.where(operands[0], operands[1], operands[2])
	}
	if test, ok := predicates[name]; ok {
		require(!among(name, "isnan isinf isfinite") || operands[0].Type != "i128", "i128 does not take this operation")
		if name != "and" && name != "or" {
			operands = alike(operands...)
		}
		return c.zip("bool", operands, func(x []Number) Number { return truth(test(x)) })
	}
	r, ok := rules[name]
	require(ok, "unknown operation "+name)
	t := r.typing(promote(operands...))
	return c.zip(t, allAs(t, operands), func(x []Number) Number { return r.apply(t, x) })
}

// roundTo takes NumPy's steps.
func (c *call) roundTo(x *Value, decimals int) *Value {
	require(x.Type != "bool" && x.Type != "i128" || decimals == 0, "that type has no decimals")
	t := narrow(x.Type).fractional()
	scale := t.round(math.Pow10(max(decimals, -decimals)))
	result := c.zip(x.Type, []*Value{x}, func(n []Number) Number {
		switch v := t.Cast(n[0]).F; {
		case decimals < 0:
			return x.Type.Cast(Number{F: t.round(math.RoundToEven(t.round(v/scale)) * scale)})
		case t == x.Type:
			return Number{F: t.round(math.RoundToEven(t.round(v*scale)) / scale)}
		}
		return n[0]
	})
	result.weak = x.weak
	return result
}

// alike readies values for a comparison. Integers compare by value, whatever their types.
func alike(values ...*Value) []*Value {
	if slices.ContainsFunc(values, func(v *Value) bool { return v.Type.Kind() == Float }) {
		return allAs(promote(values...), values)
	}
	return values
}

func allAs(t Type, values []*Value) []*Value {
	return each(values, func(v *Value) *Value { return v.as(t) })
}

// zip applies f at each position. A fault that f gives needs only its cause.
func (c *call) zip(t Type, operands []*Value, f func([]Number) Number) *Value {
	operands = c.broadcast(operands)
	data, x := make([]Number, len(operands[0].Data)), make([]Number, len(operands))
	for i := range data {
		var poison *Fault
		for k, v := range operands {
			x[k], poison = v.Data[i], earliest(poison, v.Data[i].fault)
		}
		if data[i] = f(x); poison == nil && data[i].fault != nil {
			poison = c.fault(data[i].fault.Cause, i)
			if operands[0].Axes() == 0 {
				poison.Position = -1
			}
		}
		data[i].fault = poison
	}
	return operands[0].with(t, data)
}

func (c *call) where(condition, yes, no *Value) *Value {
	t := promote(yes, no)
	operands := c.broadcast([]*Value{condition, yes.as(t), no.as(t)})
	data := slices.Clone(operands[2].Data)
	for i, test := range operands[0].Data {
		if test.nonzero() {
			data[i] = operands[1].Data[i]
		}
		if test.fault != nil {
			// Either branch might have been taken.
			if either := earliest(operands[1].Data[i].fault, operands[2].Data[i].fault); earliest(test.fault, either) != test.fault {
				c.doubted = earliest(c.doubted, either)
			}
			data[i].fault = test.fault
		}
	}
	return operands[0].with(t, data)
}

// exp is math.Exp, but for that one's overflow a little too early on amd64.
func exp(x float64) float64 {
	if x > 700 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// log is math.Log, but for that one's misreading of subnormal numbers on amd64.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log2(x) * math.Ln2
	}
	return math.Log(x)
}
