package reference

import (
	"maps"
	"math"
	"math/big"
	"slices"

	"go.starlark.net/syntax"
)

// An expression gives a *Value, a tuple, noRows, a string, a *syntax.LambdaExpr, or nil for None.
type tuple []*Value

// noRows is [].
type noRows struct{}

func spread(result any) []*Value {
	if fields, ok := result.(tuple); ok {
		return fields
	}
	return []*Value{valueOf(result)}
}

func valueOf(result any) *Value {
	if text, ok := result.(string); ok {
		return &Value{Type: "str", Data: []Number{Text(text)}, literal: true}
	}
	v, ok := result.(*Value)
	require(ok, "expected a value")
	return v
}

func literal(t Type, n Number) *Value {
	return &Value{Type: t, Data: []Number{n}, weak: true, literal: true}
}

var constants = map[string]any{
	"True": literal("bool", truth(true)), "False": literal("bool", truth(false)), "None": nil,
	"inf": literal("f64", Number{F: math.Inf(1)}), "nan": literal("f64", Number{F: math.NaN()}), "pi": literal("f64", Number{F: math.Pi}),
}

func (m *machine) eval(expr syntax.Expr) any {
	switch e := expr.(type) {
	case nil:
		return nil
	case *syntax.ParenExpr:
		return m.eval(e.X)
	case *syntax.Literal:
		return evalLiteral(e.Value)
	case *syntax.Ident:
		return m.lookup(e.Name)
	case *syntax.DotExpr:
		return m.lookup(resultName(e))
	case *syntax.TupleExpr:
		return m.evalTuple(e.List)
	case *syntax.ListExpr:
		if len(e.List) == 0 {
			return noRows{}
		}
		items := valueOf(m.apply("stack", e.List...))
		if items != failed {
			items.bracketed = true
		}
		return items
	case *syntax.UnaryExpr:
		return m.apply("unary "+e.Op.String(), e.X)
	case *syntax.BinaryExpr:
		return m.apply(e.Op.String(), e.X, e.Y)
	case *syntax.SliceExpr:
		return m.apply("[:]", e.X, e.Lo, e.Hi, e.Step)
	case *syntax.IndexExpr:
		if several, ok := e.Y.(*syntax.TupleExpr); ok {
			return m.subscript(m.eval(e.X), several.List)
		}
		x, index := m.eval(e.X), m.eval(e.Y)
		if fields, ok := x.(tuple); ok {
			return fields[valueOf(index).Data[0].index()]
		}
		if index == nil {
			return m.invoke("[,]", &call{machine: m, args: []any{x, nil}})
		}
		return m.invoke("[]", &call{machine: m, args: []any{x, index}})
	case *syntax.CallExpr:
		return m.apply(e.Fn.(*syntax.Ident).Name, e.Args...)
	}
	return expr
}

func evalLiteral(written any) any {
	switch v := written.(type) {
	case int64:
		return literal("i64", Int(int(v)))
	case *big.Int:
		return literal("i64", Number{I: v})
	case float64:
		return literal("f64", Number{F: v})
	}
	return written
}

func (m *machine) lookup(name string) any {
	if v, ok := m.locals[name]; ok {
		return v
	}
	if v, ok := m.scope[name]; ok {
		return v
	}
	if v, ok := constants[name]; ok {
		return v
	}
	require(slices.Contains(Types, Type(name)), "unknown name "+name)
	return name
}

func (m *machine) evalTuple(items []syntax.Expr) tuple {
	return each(items, func(item syntax.Expr) *Value { return valueOf(m.eval(item)) })
}

// call is one use of an operation.
type call struct {
	*machine
	args     []any
	keywords map[string]any
}

// operations holds all but the element-wise operations. Each family's file adds its own.
var operations = map[string]func(*call) any{}

func define(family map[string]func(*call) any) { maps.Copy(operations, family) }

func (m *machine) apply(name string, args ...syntax.Expr) any {
	c := &call{machine: m, keywords: map[string]any{}}
	for _, arg := range args {
		if keyword, ok := arg.(*syntax.BinaryExpr); ok && keyword.Op == syntax.EQ {
			c.keywords[keyword.X.(*syntax.Ident).Name] = m.eval(keyword.Y)
		} else {
			c.args = append(c.args, m.eval(arg))
		}
	}
	return m.invoke(name, c)
}

func (m *machine) invoke(name string, c *call) (result any) {
	m.order++
	c.refuseLogical(name)
	c.flattenIfNoAxis(name)
	operands := c.operands()
	var poison *Fault
	for _, v := range operands {
		requireSettled(v.Exact(), "an operand is only known roughly")
		poison = earliest(poison, v.poison())
	}
	operation, ok := operations[name]
	if ok {
		m.reported = earliest(m.reported, poison)
	} else {
		operation = func(c *call) any { return c.anyElementwise(name) }
	}
	defer func() {
		if cause := recover(); cause != nil {
			fault, ok := cause.(*Fault)
			if !ok {
				panic(cause)
			}
			m.reported, m.doubted, result = earliest(m.reported, fault), earliest(m.doubted, poison), failed
		}
	}()
	if slices.Contains(operands, failed) || ok && poison != nil {
		panic(m.reported)
	}
	return c.adapted(name, operation)
}

// flattenIfNoAxis applies axis=None in the operations where that differs from leaving the axis out.
func (c *call) flattenIfNoAxis(name string) {
	axis, given := c.keywords["axis"]
	if !given || axis != nil || !slices.Contains([]string{"sort", "argsort", "concat", "take", "take_along_axis"}, name) {
		return
	}
	for i := range c.args {
		if x := c.value(i); x != failed && (i == 0 || name == "concat") {
			c.args[i] = vector(x.Type, x.Data)
		}
	}
}

func (c *call) operands() []*Value {
	var values []*Value
	for _, arg := range slices.AppendSeq(slices.Clone(c.args), maps.Values(c.keywords)) {
		switch arg := arg.(type) {
		case *Value, tuple:
			values = append(values, spread(arg)...)
		case cut:
			values = append(values, (&call{args: []any{arg.start, arg.stop, arg.step}}).operands()...)
		}
	}
	return values
}

func (c *call) fault(cause string, position int) *Fault {
	return &Fault{c.step, cause, position, slices.Clone(c.turns), c.order}
}

// check stops the operation with a fault that no where can hide.
func (c *call) check(holds bool, cause string) {
	if !holds {
		panic(c.fault(cause, -1))
	}
}

func (c *call) value(i int) *Value {
	require(i < len(c.args), "too few arguments")
	return valueOf(c.args[i])
}

// integer returns a scalar argument.
func (c *call) integer(i int) int {
	require(c.value(i).Axes() == 0, "expected a scalar")
	return c.value(i).indices()[0]
}

func (c *call) flag(name string) bool {
	return c.keywords[name] != nil && valueOf(c.keywords[name]).Data[0].nonzero()
}

// axisOf returns the axis of x that the call names, or else the given one.
func (c *call) axisOf(x *Value, otherwise int) int {
	if c.keywords["axis"] != nil {
		return x.axis(valueOf(c.keywords["axis"]).Data[0].index())
	}
	return x.axis(otherwise)
}

// element returns a scalar keyword argument in type t, or else the given number.
func (c *call) element(name string, t Type, otherwise Number) Number {
	if c.keywords[name] == nil {
		return t.Cast(otherwise)
	}
	v := valueOf(c.keywords[name])
	require(v.Axes() == 0 && promote(&Value{Type: t}, v) == t, "expected a scalar that fits")
	return v.as(t).Data[0]
}
