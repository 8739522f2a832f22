// Package graph builds graphs of operations on scalars, dense arrays and nested lists. Building
// computes nothing: package exec compiles a graph and runs it.
//
//	g := graph.New()
//	x := graph.Input[float32](g, "x", "n")
//	large := x.Filter(x.Gt(2))
//	sums := graph.Output("sums", large.Mul(large).CumSum())
//
// A [Value] is the result of a step, with its element type as a type parameter. It wraps a [Node], which
// knows its type only at run time and suits front ends. Both have the methods that are listed below, and
// the exact meaning of each is given on Node: see "go doc graph.Node.Take".
//
// # Inputs, constants and outputs
//
// [Input] declares an array and [List] a list of rows of any length. [Param] and [ParamOr] declare a scalar
// that can change between runs with no new compilation. [Output] makes a value a result.
//
// A Go number, bool, string, time or slice can stand wherever an [Operand] or an [Int] is wanted. [Const] and [ConstArray]
// make a value of one, [Full] repeats a scalar, and [Graph.Iota] counts from 0.
//
// Types are never promoted: convert with [Cast]. Package dtype defines the element types.
//
// # By element
//
// Operands broadcast as [Apply] describes.
//
//   - Arithmetic: Add, Sub, Mul, Div, FloorDiv, Mod, Pow, Neg, Abs, Sign, Fma, Minimum, Maximum, Clip
//   - Comparisons: Eq, Ne, Lt, Le, Gt, Ge, IsNaN, IsInf, IsFinite
//   - Bools and bits: And, Or, Xor, Not, Shl, Shr, BitwiseCount
//   - Floats: Sqrt, Hypot, Exp, Expm1, Log, Log1p, Log2, Log10, LogAddExp, Erf, Floor, Ceil, Round, RoundTo
//   - Angles: Sin, Cos, Tan, Arcsin, Arccos, Arctan, Arctan2, Sinh, Cosh, Tanh
//   - [Where] chooses between two values, and [Value.Check] makes a condition a fault.
//
// # Shapes
//
// Len, Reshape, Flatten, Transpose, Flip, Slice, Shift, Diff and Windows are methods.
// [Concat] and [Stack] join values.
//
// # Reductions and scans
//
// They cover every element, or with the option [Axis] each row along one axis. A reduction also takes [Axes].
//
//   - Reductions: Sum, Prod, Min, Max, Mean, Any, All, ArgMin, ArgMax, and the function [Moments]
//   - Scans: CumSum, CumProd, CumMin, CumMax
//   - With a result of another type: [Sum], [Prod], [Mean], [CumSum], [CumProd]. Sum[int64](mask) counts bools.
//   - By a function of your own: [Reduce], [Scan], and over tuples [ReduceTuple], [ScanTuple]
//   - [IfHeld] picks a formula by whether one kernel can hold each row.
//
// # Filtering and indexing
//
// Filter is x[mask], Take is x[indices] and At is x[i, a:b]. TakeAlongAxis picks within each row.
// Nonzero and SearchSorted give indices.
//
// # Lists
//
//   - To make one: SplitAt, SplitByLengths, SplitWhere, Expand
//   - To take one apart: Values, Offsets, Lengths, RowIDs, Ranks, Pad
//   - To pair items within rows: Combinations, and the function [Cartesian]
//   - A matrix that is split, or taken from by a list, gives a list of vectors. With Axis(1), a reduction makes one vector of each row.
//   - Repeat repeats elements or rows. With Axis(-1), a reduction, a scan or a sort works on each row.
//
// # Sorting and grouping
//
//   - Ordering: Sort, ArgSort
//   - Selecting by rank: TopK, Median, Quantile
//   - Grouping: [GroupBy], GroupInto
//   - By a [Key] of several fields, text included: [Key.ArgSort], [Key.Group], [Key.Join], [Key.LeftJoin], [Key.IsIn]
//   - Counting and adding by key: BinCount, SumBy, Histogram
//   - Writing at indices: Scatter, ScatterAdd, ScatterMin, ScatterMax
//
// Package primitives composes these into softmax, variance, argwhere and others.
//
// # Text and times
//
// A Value[string] or a Value[time.Time] compares, and can be filtered, indexed, joined to others and used as a key.
//
//   - Text: StartsWith, EndsWith, Contains, Bytes
//   - Times: Year, Month, Day, Weekday, Hour, Minute, FloorTime. They also have a Min and a Max.
//
// # Loops
//
// [Graph.Loop] repeats steps on the device, while a condition holds or for each row of some values. It carries state
// whose lengths may change, and can collect a value from each turn.
//
// # Errors
//
// No call returns an error or panics. A wrong type, shape or option is a build error: the graph keeps the
// first, with the caller's file and line, and compiling the graph returns it as an [*Error].
//
// What only the data can show, such as an index out of range, is a fault: the run returns it, with the
// name of the step. [Value.Named] gives a step a name.
//
// A graph must be built by one goroutine at a time.
package graph
