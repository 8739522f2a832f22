package reference

import (
	"slices"

	"go.starlark.net/syntax"
)

func init() {
	define(map[string]func(*call) any{
		"cumsum": summing.scan, "cumprod": multiplying.scan, "cummin": lowering.scan, "cummax": raising.scan,
		"sum": summing.reduce, "prod": multiplying.reduce, "min": lowering.reduce, "max": raising.reduce,
		"any":           counter("bool", func(count, _ int) Number { return truth(count > 0) }),
		"all":           counter("bool", func(count, n int) Number { return truth(count == n) }),
		"count_nonzero": counter("i64", func(count, _ int) Number { return Int(count) }),
		"mean":          statistic(Type.fractional, mean),
		"var":           func(c *call) any { return statistic(Type.fractional, c.variance)(c) },
		"std":           func(c *call) any { return statistic(Type.fractional, c.deviation)(c) },
		"logsumexp":     statistic(Type.fractional, logSumExp),
		"argmin":        func(c *call) any { return c.argBest(less) },
		"argmax":        func(c *call) any { return c.argBest(func(a, b Number) bool { return less(b, a) }) },
		"softmax":       func(c *call) any { return c.normalise(softmax) },
		"log_softmax":   func(c *call) any { return c.normalise(logSoftmax) },
		"ema":           (*call).ema,
		"scan":          (*call).userScan,
		"reduce":        (*call).userReduce,
	})
}

// operator is a built-in associative operation.
type operator struct {
	rule     string
	typing   func(Type) Type
	identity func(Type) Number
	floats   func(Type, []Number) []Number // set if grouping matters
}

var (
	summing     = operator{"+", Type.widened, func(t Type) Number { return t.Cast(Int(0)) }, runningSums}
	multiplying = operator{"*", Type.widened, func(t Type) Number { return t.Cast(Int(1)) }, runningProducts}
	lowering    = operator{"minimum", same, func(t Type) Number { _, high := t.Limits(); return high }, nil}
	raising     = operator{"maximum", same, func(t Type) Number { low, _ := t.Limits(); return low }, nil}
)

// prefixes returns the fold of each prefix of a line, the empty one first.
func (o operator) prefixes(c *call, t Type, line []Number) []Number {
	start := c.element("initial", t, o.identity(t))
	if t.Kind() == Float && o.floats != nil {
		if c.keywords["initial"] != nil {
			return o.floats(t, slices.Insert(line, 0, start))[1:]
		}
		return o.floats(t, line)
	}
	folds := []Number{start}
	for i, n := range line {
		folds = append(folds, rules[o.rule].apply(t, []Number{folds[i], n}))
	}
	return folds
}

// vet refuses a call that is invalid, even if there turn out to be no elements.
func (o operator) vet(c *call, t Type) {
	rules[o.rule].typing(t)
	c.element("initial", t, Int(0))
}

// operand returns the first argument in the type that dtype names, or else the one that typing gives.
func (c *call) operand(typing func(Type) Type) *Value {
	if name, ok := c.keywords["dtype"].(string); ok {
		return c.value(0).cast(Type(name))
	}
	return c.value(0).cast(typing(c.value(0).Type))
}

func (o operator) scan(c *call) any {
	x, axis := c.domain(c.operand(o.typing))
	o.vet(c, x.Type)
	return x.along(axis, x.Type, x.extent(axis), func(_ int, line []Number) []Number {
		return scanLine(c, line, func(line []Number) []Number { return o.prefixes(c, x.Type, line) })
	})
}

// scanLine applies the options exclusive and reverse.
func scanLine[T any](c *call, line []T, prefixes func([]T) []T) []T {
	if c.flag("reverse") {
		slices.Reverse(line)
	}
	folds := prefixes(line)
	if c.flag("exclusive") {
		folds = folds[:len(line)]
	} else {
		folds = folds[1:]
	}
	if c.flag("reverse") {
		slices.Reverse(folds)
	}
	return folds
}

func (o operator) reduce(c *call) any {
	x := c.operand(o.typing)
	o.vet(c, x.Type)
	result := c.collapse(x, x.Type, func(line []Number) Number { return o.prefixes(c, x.Type, line)[len(line)] })
	if o.floats == nil && c.keywords["initial"] == nil {
		return c.spoilIfEmpty(result)
	}
	return result
}

// domain returns x and the axis that the call names, or x made flat if it names none.
func (c *call) domain(x *Value) (*Value, int) {
	if c.keywords["axis"] == nil {
		return vector(x.Type, x.Data), 0
	}
	return x, c.axisOf(x, 0)
}

// spoilIfEmpty makes every element of a reduction's result faulty if it reduced an empty axis of an array.
func (c *call) spoilIfEmpty(result *Value) *Value {
	if x, axis := c.domain(c.value(0)); !x.IsList() && x.Shape[axis] == 0 {
		requireSettled(len(result.Data) > 0, "there is no row to be empty")
		for i := range result.Data {
			result.Data[i].fault = c.fault("empty", -1)
		}
	}
	return result
}

// collapse replaces each line of x with one element.
func (c *call) collapse(whole *Value, t Type, f func(line []Number) Number) *Value {
	x, axis := c.domain(whole)
	if x.width > 0 && axis == x.depth() {
		return x.collapseVectors(t, f)
	}
	data := each(x.lines(axis), func(positions []int) Number { return f(x.pick(positions)) })
	if x.IsList() {
		return vector(t, data).nest(x.Offsets[:axis-1]...)
	}
	result := &Value{Type: t, Data: data, Shape: slices.Delete(slices.Clone(x.Shape), axis, axis+1)}
	switch {
	case !c.flag("keepdims"):
	case x != whole:
		result.Shape, result.ones = slices.Repeat([]int{1}, len(whole.Shape)), 1<<len(whole.Shape)-1
	default:
		result.Shape, result.ones = slices.Insert(result.Shape, axis, 1), x.ones|1<<(x.Axes()-1-axis)
	}
	return result
}

func counter(t Type, f func(count, n int) Number) func(*call) any {
	return func(c *call) any {
		return c.collapse(c.value(0), t, func(line []Number) Number { return f(len(nonzeros(line)), len(line)) })
	}
}

func statistic(typing func(Type) Type, f func(Type, []Number) Number) func(*call) any {
	return func(c *call) any {
		x := c.operand(typing)
		return c.collapse(x, x.Type, func(line []Number) Number { return f(x.Type, line) })
	}
}

func (c *call) argBest(better func(a, b Number) bool) *Value {
	return c.spoilIfEmpty(c.collapse(c.value(0), "i64", func(line []Number) Number {
		best := -1
		for i, n := range line {
			if best < 0 || !line[best].isNaN() && (n.isNaN() || better(n, line[best])) {
				best = i
			}
		}
		return Int(best)
	}))
}

// normalise applies f to each line, and keeps the shape.
func (c *call) normalise(f func(Type, []Number) []Number) any {
	whole := c.operand(Type.fractional)
	x, axis := c.domain(whole)
	shares := x.along(axis, x.Type, x.extent(axis), func(_ int, line []Number) []Number { return f(x.Type, line) })
	return whole.with(x.Type, shares.Data)
}

func (c *call) ema() any {
	t := c.value(0).Type.fractional()
	x, alpha := c.value(0).cast(t), c.value(1).cast("f64").Data[0].F
	axis := c.axisOf(x, -1)
	c.check(0 <= alpha && alpha <= 1, "out of range")
	return x.along(axis, t, x.extent(axis), func(_ int, line []Number) []Number { return movingAverage(t, line, alpha) })
}

// userFold is a call of scan or reduce. Its state is a tuple of scalars, one for each field.
type userFold struct {
	*call
	fields   []*Value
	identity tuple
}

func (c *call) userFold() userFold {
	u := userFold{call: c, fields: c.broadcast(spread(c.args[1]))}
	u.identity = u.conform(c.keywords["identity"])
	return u
}

func (u userFold) conform(state any) tuple {
	parts := spread(state)
	require(len(parts) == len(u.fields), "another number of fields")
	return each(span(0, len(parts)), func(k int) *Value {
		t := u.fields[k].Type
		require(promote(&Value{Type: t}, parts[k]) == t, "a field changes its type")
		return parts[k].as(t)
	})
}

// pack gives one field as itself, if that is how it came.
func (u userFold) pack(state tuple) any {
	if _, ok := u.args[1].(tuple); ok {
		return state
	}
	return state[0]
}

func (u userFold) prefixes(line []tuple) []tuple {
	lambda := u.args[0].(*syntax.LambdaExpr)
	body := &machine{scope: u.scope, locals: map[string]any{}}
	folds := []tuple{u.identity}
	for i, item := range line {
		body.locals[lambda.Params[0].(*syntax.Ident).Name] = u.pack(folds[i])
		body.locals[lambda.Params[1].(*syntax.Ident).Name] = u.pack(item)
		folds = append(folds, u.conform(body.eval(lambda.Body)))
	}
	return folds
}

// lines returns the states in each line, as the call's axis cuts them.
func (u userFold) lines() [][]tuple {
	x, axis := u.domain(u.fields[0])
	return each(x.lines(axis), func(positions []int) []tuple {
		return each(positions, func(i int) tuple {
			return each(u.fields, func(field *Value) *Value { return scalar(field.Type, field.Data[i]) })
		})
	})
}

func (c *call) userScan() any {
	u := c.userFold()
	scanned := each(u.lines(), func(line []tuple) []tuple { return scanLine(c, line, u.prefixes) })
	return u.pack(each(span(0, len(u.fields)), func(k int) *Value {
		x, axis := c.domain(u.fields[k])
		return x.along(axis, x.Type, x.extent(axis), func(i int, _ []Number) []Number {
			return each(scanned[i], func(state tuple) Number { return state[k].Data[0] })
		})
	}))
}

func (c *call) userReduce() any {
	u := c.userFold()
	totals := each(u.lines(), func(line []tuple) tuple { return u.prefixes(line)[len(line)] })
	return u.pack(each(span(0, len(u.fields)), func(k int) *Value {
		shaped := c.collapse(u.fields[k], u.fields[k].Type, func([]Number) Number { return Number{} })
		return shaped.with(shaped.Type, each(totals, func(state tuple) Number { return state[k].Data[0] }))
	}))
}
