package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/primitives"
)

// Operation is one row of the table of what a step can do.
type Operation struct {
	// Signature is how the operation is written. In a call's, name= marks an argument that may be left out.
	Signature string
	Meaning   string // one line
	Example   string // an expression that needs no inputs

	apply func(*call) term // nil if the operation has a syntax of its own
}

// Name returns what an operation is called by, or else its whole signature.
func (op Operation) Name() string {
	name, _, _ := strings.Cut(op.Signature, "(")
	return name
}

// Family is a group of related operations.
type Family struct {
	Name       string
	Operations []Operation
}

// Families returns every operation.
func Families() []Family {
	return []Family{
		{"By element", slices.Concat(elementRows(), moreElementRows)},
		{"Shape", slices.Clone(shapeRows)},
		{"Scan", slices.Clone(scanRows)},
		{"Reduce", slices.Clone(reduceRows)},
		{"Compact", slices.Clone(compactRows)},
		{"Gather", slices.Clone(gatherRows)},
		{"Segment", slices.Clone(segmentRows)},
		{"Keys", slices.Clone(keysRows)},
	}
}

// callable holds the operations that are called by name.
var callable = func() map[string]*Operation {
	byName := map[string]*Operation{}
	for _, family := range Families() {
		for _, op := range family.Operations {
			if op.apply != nil {
				byName[op.Name()] = &op
			}
		}
	}
	for _, name := range typeNames() {
		byName[name] = byName["f64"]
	}
	return byName
}()

// elementRows makes a row of each element-wise operation that is meant for users.
func elementRows() []Operation {
	var rows []Operation
	for _, op := range elem.Ops() {
		if info := op.Info(); info.Doc != "" {
			names := []string{"a", "b", "c"}[:info.Arity]
			rows = append(rows, Operation{
				fmt.Sprintf("%v(%s)", op, strings.Join(names, ", ")), info.Doc, elementExample(op),
				func(c *call) term { return applyOp(op, each(names, c.value)...) },
			})
		}
	}
	return rows
}

func elementExample(op elem.Op) string {
	operands := []string{"[7, 0, 3]", "3", "1"}[:op.Info().Arity]
	if op.Info().Accepts == elem.Float {
		operands[0] = "[0.25, 2.5]"
	}
	for token, spelt := range binaryOps {
		if spelt == op {
			return strings.Join(operands, " "+token.String()+" ")
		}
	}
	for token, spelt := range unaryOps {
		if spelt == op {
			return token.String() + operands[0]
		}
	}
	return fmt.Sprintf("%v(%s)", op, strings.Join(operands, ", "))
}

// The options of the families.
const (
	scanning = "(x, axis=, exclusive=False, reverse=False, initial=, dtype=)"
	reducing = "(x, axis=, keepdims=False, initial=, dtype=)"
	deciding = "(x, axis=, keepdims=False, initial=)"
	locating = "(x, axis=, keepdims=False)"
	weighing = "(x, axis=, keepdims=False, dtype=)"
)

var moreElementRows = []Operation{
	{"a and b", "whether both are other than zero", "[7, 0, 3] and [1, 1, 0]", nil},
	{"a or b", "whether either is other than zero", "[7, 0, 0] or [1, 1, 0]", nil},
	{"not a", "whether a is zero", "not [7, 0, 3]", nil},
	{"clip(x, lo, hi)", "minimum(maximum(x, lo), hi)", "clip([7, 0, 3], 1, 5)", clip},
	{"f64(x)", "x as an f64; every type's name is such a cast", "u8([-1.5, 2.9, 300.0])", cast},
}

var shapeRows = []Operation{
	{"len(x)", "the length of the first axis", "len([7, 0, 3])",
		func(c *call) term { return value{node: c.node("x").Len(), weak: true} }},
	{"iota(n)", "the numbers 0 to n-1", "iota(4)",
		func(c *call) term { return termOf(c.graph.Iota(c.node("n"))) }},
	{"full(n, v)", "n copies of v; n may be a tuple of dimensions", "full(3, 1.5)",
		func(c *call) term { return termOf(graph.Full(c.node("v"), c.dimensions("n")...)) }},
	{"random(n, seed)", "n uniform f32 in [0, 1), each fixed by the seed and its position", "random(2, 42)",
		func(c *call) term { return termOf(primitives.Random(c.graph, c.node("n"), c.node("seed"))) }},
	{"reshape(x, shape)", "an array's elements in other dimensions, of which one may be -1", "reshape(iota(6), (2, -1))",
		func(c *call) term { return termOf(c.node("x").Reshape(c.dimensions("shape")...)) }},
	{"flatten(x)", "every element, in one dimension", "flatten([[1, 2], [3, 4]])", plain((*graph.Node).Flatten)},
	{"concat(a, b, ..., axis=0)", "the parts end to end; for lists, axis 1 joins row with row", "concat([1, 2], [3])",
		joining(graph.Concat)},
	{"stack(a, b, ..., axis=0)", "the parts along a new axis", "stack([1, 2], [3, 4], axis=1)", joining(graph.Stack)},
	{"shift(x, k, fill=0, axis=-1)", "the elements moved k places later, or earlier if k is negative", "shift([7, 0, 3], 1, fill=9)",
		withInteger("k", (*graph.Node).Shift)},
	{"diff(x, axis=-1)", "each element less the one before it", "diff([7, 0, 3])", withOptions((*graph.Node).Diff)},
	{"x[a:b:c]", "a slice of the first axis, as in Python", "iota(6)[1::2]", nil},
}

var scanRows = []Operation{
	{"cumsum" + scanning, "the running sum", "cumsum([2, 1, 3])", widening((*graph.Node).CumSum)},
	{"cumprod" + scanning, "the running product", "cumprod([2, 5, 3], exclusive=True)", widening((*graph.Node).CumProd)},
	{"cummin" + scanning, "the running minimum", "cummin([2, 1, 3], reverse=True)", withOptions((*graph.Node).CumMin)},
	{"cummax" + scanning, "the running maximum", "cummax([[2, 1], [0, 3]], axis=0)", withOptions((*graph.Node).CumMax)},
	{"scan(f, x, identity, axis=, exclusive=False, reverse=False)", "the running combination by an associative function",
		"scan(lambda a, b: where(b != 0, b, a), [7, 0, 3, 0], identity=0)", combining(graph.ScanTuple)},
	{"ema(x, alpha, axis=-1)", "the first value, and then (1 - alpha) * previous + alpha * x", "ema([4, 0, 8], 0.5)",
		func(c *call) term { return termOf(primitives.EMA(c.node("x"), c.node("alpha"), c.options(0)...)) }},
}

var reduceRows = []Operation{
	{"sum" + reducing, "the sum", "sum([[1, 2], [3, 4]], axis=-1)", widening((*graph.Node).Sum)},
	{"prod" + reducing, "the product", "prod([2, 5, 3])", widening((*graph.Node).Prod)},
	{"min" + reducing, "the least element", "min([2, 1, 3])", withOptions((*graph.Node).Min)},
	{"max" + reducing, "the greatest element", "max([2, 1, 3], initial=5)", withOptions((*graph.Node).Max)},
	{"any" + deciding, "whether any element is other than zero", "any([7, 0, 3])", inType(toBool, (*graph.Node).Any)},
	{"all" + deciding, "whether every element is other than zero", "all([7, 0, 3])", inType(toBool, (*graph.Node).All)},
	{"count_nonzero" + locating, "how many elements are other than zero", "count_nonzero([7, 0, 3])",
		withOptions(primitives.CountNonzero[*graph.Node])},
	{"mean" + weighing, "the mean", "mean([1, 2])", withOptions((*graph.Node).Mean)},
	{"var" + weighing, "the variance, dividing by the number of elements", "var([1, 2])", withOptions(primitives.Var[*graph.Node])},
	{"argmin" + locating, "the index of the first least element", "argmin([2, 1, 1])", withOptions((*graph.Node).ArgMin)},
	{"argmax" + locating, "the index of the first greatest element", "argmax([[2, 5], [4, 4]], axis=-1)",
		withOptions((*graph.Node).ArgMax)},
	{"reduce(f, x, identity, axis=, keepdims=False)", "the combination by an associative function",
		"reduce(lambda a, b: a ^ b, [7, 1, 2], identity=0)", combining(graph.ReduceTuple)},
	{"logsumexp" + weighing, "log(sum(exp(x))), with no overflow", "logsumexp([1000.0, 1000.0])",
		withOptions(primitives.LogSumExp[*graph.Node])},
	{"softmax(x, axis=, dtype=)", "exp(x) / sum(exp(x)), with no overflow, in the shape of x", "softmax([1000.0, 1000.0])",
		withOptions(primitives.Softmax[*graph.Node])},
}

var compactRows = []Operation{
	{"x[mask]", "the elements, or the whole rows, where the mask holds", "[7, 0, 3][[True, False, True]]", nil},
	{"flatnonzero(x)", "the flat positions of the elements that are not zero", "flatnonzero([7, 0, 3])",
		plain(primitives.FlatNonzero[*graph.Node])},
	{"argwhere(x)", "the coordinates of the elements that are not zero, one to a row", "argwhere([[0, 3], [4, 0]])",
		plain(primitives.Argwhere[*graph.Node])},
	{"partition(x, mask)", "two results: x[mask] and the rest", "partition([7, 0, 3], [True, False, True])",
		func(c *call) term {
			return termOf(primitives.Partition(c.node("x"), graph.Typed[bool](c.node("mask"))))
		}},
}

var gatherRows = []Operation{
	{"x[indices]", "the elements or rows at those indices of the first axis", "[7, 0, 3][[2, 2, 0]]", nil},
	{"take(x, indices, axis=0, fill=)", "x[indices] along any axis; fill stands in for an index out of range",
		"take([7, 0, 3], [2, 5], fill=-1)", withInteger("indices", (*graph.Node).Take)},
	{"take_along_axis(x, indices, axis=-1, fill=)", "picks within each row of x by the same row of indices",
		"take_along_axis([[1, 2], [3, 4]], [[1], [0]])", withInteger("indices", (*graph.Node).TakeAlongAxis)},
	{`searchsorted(sorted, x, side="left")`, `where each of x belongs in a rising array: before its equals, or with "right" after them`,
		"searchsorted([1, 2, 2, 5], [2, 9])", searchSorted},
}

var segmentRows = []Operation{
	{"ragged(values, offsets=, lengths=, starts=)", "a list, by its offsets, its rows' lengths, or a flag on each row's first value",
		"ragged([7, 0, 3], lengths=[2, 0, 1])", ragged},
	{"values(x)", "a list without its outer level", "values(expand([2, 0, 1]))", plain((*graph.Node).Values)},
	{"offsets(x)", "where each outer row starts, and then where the last ends", "offsets(expand([2, 0, 1]))",
		plain((*graph.Node).Offsets)},
	{"lengths(x)", "the length of each outer row", "lengths(expand([2, 0, 1]))", plain((*graph.Node).Lengths)},
	{"row_ids(x)", "the number of each element's innermost row, in the shape of x", "row_ids(expand([2, 0, 1]))",
		plain((*graph.Node).RowIDs)},
	{"ranks(x)", "each element's index in its innermost row, in the shape of x", "ranks(ragged([7, 0, 3], lengths=[2, 1]))",
		withOptions((*graph.Node).Ranks)},
	{"expand(counts)", "a row of the numbers 0 to n-1 for each count n", "expand([2, 0, 1])",
		func(c *call) term { return termOf(c.node("counts").Expand()) }},
	{"repeat(x, counts)", "each element, or each row of a list, so many times; it adds no level", "repeat([7, 0, 3], [2, 0, 1])",
		func(c *call) term { return termOf(c.node("x").Repeat(c.node("counts"))) }},
	{"pad(x, width, fill=0)", "a list as a matrix; longer rows are cut", "pad(expand([3, 0, 1]), 2, fill=-1)",
		withInteger("width", (*graph.Node).Pad)},
	{"runs(values, keys)", "a list with a new row wherever the key changes", "runs([7, 0, 3], [5, 5, 1])",
		func(c *call) term { return termOf(primitives.Runs(c.node("values"), c.node("keys"))) }},
	{"run_lengths(x)", "two results: the value and the length of each run of equal elements", "run_lengths([5, 5, 1])",
		func(c *call) term { return termOf(primitives.RunLengths(c.node("x"))) }},
}
