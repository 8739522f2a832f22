package main

// operation is one row of the table. It gives a row of YAML's table if it has an example, and a typed
// method if it has a method.
type operation struct {
	// signature is how YAML writes the call, where name= marks an argument that may be left out.
	// A method's first parameter is its receiver, and the names of the others give their types: see [parameters].
	signature string

	// At most one of these three says what the operation does. With none, it is a syntax of YAML's.
	method    string // a method of graph.Node
	primitive string // a function of package primitives, whose first parameter is like a receiver
	adapter   string // a function of package pipeline, for a call that does more than pass its arguments on

	result   result
	flattens bool   // axis=None flattens the first argument, as in NumPy
	meaning  string // what it returns
	example  string // an expression that needs no inputs
}

// result says what a method returns.
type result int

const (
	same    result = iota // elements of the receiver's type
	index                 // int64
	truth                 // bool
	sum                   // graph.SumType, which the typed method narrows to the receiver's type
	mean                  // graph.MeanType
	ranking               // elements of the receiver's type, and their int64 indices
	octet                 // uint8
	part                  // int32
	axes                  // int64 for each axis
	bits                  // uint8
	several               // several of the receiver's type
)

// parameter says how a typed method takes an argument, and how it passes that to the method of Node.
type parameter struct{ goType, argument string }

// parameters holds what each name stands for in any signature. In an argument, %s is the name.
var parameters = map[string]parameter{
	"k": integer, "n": integer, "width": integer, "counts": integer, "indices": integer, "bins": integer,
	"start": integer, "stop": integer, "step": integer,
	"dims": integers, "coordinates": integers,
	"offsets": untyped, "lengths": untyped, "keys": untyped,
	"mask": bools, "starts": bools, "ok": bools,
	"values": element, "lo": limit, "hi": limit,
	"decimals": constant, "members": constant, "axes": {"...int", "%s..."},
	"first": edge, "last": edge, "q": edge,
	"prefix": element, "suffix": element, "part": element,
	"reason": {"string", "%s"}, "period": {"string", "%s"},
}

var (
	integer  = parameter{"Int", "%s"}
	integers = parameter{"...Int", "%s..."}
	untyped  = parameter{"Expr", "%s"}
	bools    = parameter{"Value[bool]", "%s.node"}
	element  = parameter{"Operand", "x.node.operand(%s)"}
	limit    = parameter{"Operand", "%s"}
	constant = parameter{"int", "%s"}
	edge     = parameter{"Operand", "x.Graph().operand(F64, %s)"}
)

// options holds the graph.Option that each optional argument is in Go.
var options = map[string]string{
	"axis": "Axis", "keepdims": "KeepDims", "exclusive": "Exclusive", "reverse": "Reverse", "descending": "Descending",
	"initial": "Initial", "dtype": "As", "fill": "Fill", "side": "Right", "largest": "Smallest", "ddof": "DDof",
}

// methodNames holds the element-wise operations whose methods are not just their names with a capital.
// The operations themselves are the rows of internal/elem's table.
var methodNames = map[string]string{
	"subtract": "Sub", "multiply": "Mul", "divide": "Div", "floor_divide": "FloorDiv", "negative": "Neg",
	"bitwise_and": "And", "bitwise_or": "Or", "bitwise_xor": "Xor", "invert": "Not", "left_shift": "Shl", "right_shift": "Shr",
	"equal": "Eq", "not_equal": "Ne", "less": "Lt", "less_equal": "Le", "greater": "Gt", "greater_equal": "Ge", "isnan": "IsNaN",
	"logaddexp": "LogAddExp",
}

// The parameters that several operations share.
const (
	scanning = "(x, axis=, exclusive=False, reverse=False, initial=, dtype=)"
	reducing = "(x, axis=, keepdims=False, initial=, dtype=)"
	deciding = "(x, axis=, keepdims=False, initial=)"
	locating = "(x, axis=, keepdims=False)"
	weighing = "(x, axis=, keepdims=False, dtype=)"
	varying  = "(x, axis=, keepdims=False, dtype=, ddof=0)"
	sorting  = "(x, axis=-1, descending=False)"
)

// family is a group of related operations.
type family struct {
	name       string
	operations []operation
}

var table = []family{
	{"By element", []operation{
		{signature: "a and b", meaning: "whether both are other than zero", example: "[7, 0, 3] and [1, 1, 0]"},
		{signature: "a or b", meaning: "whether either is other than zero", example: "[7, 0, 0] or [1, 1, 0]"},
		{signature: "not a", meaning: "whether a is zero", example: "not [7, 0, 3]"},
		{signature: "clip(x, lo=, hi=)", adapter: "clip", meaning: "minimum(maximum(x, lo), hi); None sets no limit", example: "clip([7, 0, 3], 1, 5)"},
		{signature: "(x, lo, hi)", method: "Clip", meaning: "x limited to the range from lo to hi; nil sets no limit"},
		{signature: "round(a, decimals=0)", adapter: "round",
			meaning: "a rounded to so many decimal places, ties to even", example: "round([0.25, 2.5], 1)"},
		{signature: "(x, decimals)", method: "RoundTo", meaning: "x rounded to so many decimal places, ties to even"},
		{signature: "isinf(x)", method: "IsInf", result: truth, meaning: "whether x is an infinity", example: "isinf([1, -inf, nan])"},
		{signature: "isfinite(x)", method: "IsFinite", result: truth,
			meaning: "whether x is neither an infinity nor NaN", example: "isfinite([1, -inf, nan])"},
		{signature: "sign(x)", method: "Sign", meaning: "-1, 0 or 1, by the sign of x", example: "sign([7, 0, -3])"},
		{signature: "bitwise_count(x)", method: "BitwiseCount", result: bits,
			meaning: "how many bits are set in the magnitude of x, as a u8", example: "bitwise_count([7, 0, -3])"},
		{signature: "f64(x)", adapter: "cast", meaning: "x as an f64; every type's name is such a cast", example: "u8([-1.5, 2.9, 300.0])"},
		{signature: "(x, ok, reason)", method: "Check", meaning: "x, and faults with the reason wherever ok is false"},
	}},
	{"Shape", []operation{
		{signature: "len(x)", adapter: "length", meaning: "the length of the first axis", example: "len([7, 0, 3])"},
		{signature: "(x)", method: "Len", result: index, meaning: "the length of the first axis"},
		{signature: "iota(n)", adapter: "count", meaning: "the numbers 0 to n-1", example: "iota(4)"},
		{signature: "full(n, v)", adapter: "full", meaning: "n copies of v; n may be a tuple of dimensions", example: "full(3, 1.5)"},
		{signature: "random(n, seed)", adapter: "random",
			meaning: "n uniform f32 in [0, 1), each fixed by the seed and its position; with a vector of seeds, a row for each", example: "random(2, 42)"},
		{signature: "reshape(x, shape)", adapter: "reshape",
			meaning: "an array's elements in other dimensions, of which one may be -1", example: "reshape(iota(6), (2, -1))"},
		{signature: "(x, dims)", method: "Reshape", meaning: "an array's elements in other dimensions, of which one may be -1"},
		{signature: "flatten(x, axis=)", method: "Flatten",
			meaning: "every element, in one dimension; or x with one axis joined to the one before it", example: "flatten([[1, 2], [3, 4]])"},
		{signature: "transpose(x, axes=)", adapter: "transpose",
			meaning: "an array with its axes in that order, or else in reverse", example: "transpose([[1, 2], [3, 4]])"},
		{signature: "(x, axes)", method: "Transpose", meaning: "an array with its axes in that order, or with none given in reverse"},
		{signature: "flip(x, axis=)", method: "Flip", meaning: "x in reverse along the axis, or else along all", example: "flip([[1, 2], [3, 4]], axis=1)"},
		{signature: "windows(x, width, axis=-1)", method: "Windows",
			meaning: "every run of width neighbours, along a new last axis", example: "mean(windows([7, 0, 3, 5], 2), axis=-1)"},
		{signature: "concat(a, b, ..., axis=0)", adapter: "concat", flattens: true,
			meaning: "the parts end to end; for lists, axis 1 joins corresponding rows", example: "concat([1, 2], [3])"},
		{signature: "stack(a, b, ..., axis=0)", adapter: "stack", meaning: "the parts along a new axis", example: "stack([1, 2], [3, 4], axis=1)"},
		{signature: "shift(x, k, fill=0, axis=-1)", method: "Shift",
			meaning: "the elements moved k places later, or earlier if k is negative", example: "shift([7, 0, 3], 1, fill=9)"},
		{signature: "diff(x, axis=-1)", method: "Diff", meaning: "each element minus the one before it", example: "diff([7, 0, 3])"},
		{signature: "x[a:b:c]", meaning: "a slice of the first axis, as in Python", example: "iota(6)[1::2]"},
		{signature: "(x, start, stop, step, axis=0)", method: "Slice", meaning: "x[start:stop:step] as in Python; nil leaves a part out"},
	}},
	{"Scan", []operation{
		{signature: "cumsum" + scanning, method: "CumSum", result: sum, meaning: "the running sum", example: "cumsum([2, 1, 3])"},
		{signature: "cumprod" + scanning, method: "CumProd", result: sum,
			meaning: "the running product", example: "cumprod([2, 5, 3], exclusive=True)"},
		{signature: "cummin" + scanning, method: "CumMin", meaning: "the running minimum", example: "cummin([2, 1, 3], reverse=True)"},
		{signature: "cummax" + scanning, method: "CumMax", meaning: "the running maximum", example: "cummax([[2, 1], [0, 3]], axis=0)"},
		{signature: "scan(f, x, identity, axis=, exclusive=False, reverse=False)", adapter: "combining(graph.ScanTuple)",
			meaning: "the running combination by an associative function",
			example: "scan(lambda a, b: where(b != 0, b, a), [7, 0, 3, 0], identity=0)"},
		{signature: "ema(x, alpha, axis=-1)", primitive: "EMA",
			meaning: "the first value, and then (1 - alpha) * previous + alpha * x, for an alpha from 0 to 1", example: "ema([4, 0, 8], 0.5)"},
	}},
	{"Reduce", []operation{
		{signature: "sum" + reducing, method: "Sum", result: sum, meaning: "the sum", example: "sum([[1, 2], [3, 4]], axis=-1)"},
		{signature: "prod" + reducing, method: "Prod", result: sum, meaning: "the product", example: "prod([2, 5, 3])"},
		{signature: "min" + reducing, method: "Min", meaning: "the least element", example: "min([2, 1, 3])"},
		{signature: "max" + reducing, method: "Max", meaning: "the greatest element", example: "max([2, 1, 3], initial=5)"},
		{signature: "any" + deciding, method: "Any", result: truth, meaning: "whether any element is other than zero", example: "any([7, 0, 3])"},
		{signature: "all" + deciding, method: "All", result: truth, meaning: "whether every element is other than zero", example: "all([7, 0, 3])"},
		{signature: "count_nonzero" + locating, primitive: "CountNonzero",
			meaning: "how many elements are other than zero", example: "count_nonzero([7, 0, 3])"},
		{signature: "mean" + weighing, method: "Mean", result: mean, meaning: "the mean", example: "mean([1, 2])"},
		{signature: "var" + varying, primitive: "Var", meaning: "the variance, dividing by the number of elements less ddof", example: "var([1, 2])"},
		{signature: "std" + varying, primitive: "Std", meaning: "the square root of the variance", example: "std([1, 2, 3], ddof=1)"},
		{signature: "nansum" + reducing, primitive: "NanSum", result: sum, meaning: "the sum of all but NaN", example: "nansum([1, nan, 5])"},
		{signature: "nanmean" + locating, primitive: "NanMean", meaning: "the mean of all but NaN", example: "nanmean([1, nan, 5])"},
		{signature: "nanmin" + locating, primitive: "NanMin", meaning: "the least of all but NaN", example: "nanmin([1, nan, 5])"},
		{signature: "nanmax" + locating, primitive: "NanMax", meaning: "the greatest of all but NaN", example: "nanmax([1, nan, 5])"},
		{signature: "median" + locating, method: "Median", result: mean,
			meaning: "the middle element, or the mean of the middle two; NaN if any is NaN", example: "median([7, 0, 3, 4])"},
		{signature: "quantile(x, q, axis=, keepdims=False)", method: "Quantile", result: mean,
			meaning: "the value at the share q of the way through the sorted elements, interpolated linearly", example: "quantile([7, 0, 3], 0.75)"},
		{signature: "argmin" + locating, method: "ArgMin", result: index, meaning: "the index of the first least element", example: "argmin([2, 1, 1])"},
		{signature: "argmax" + locating, method: "ArgMax", result: index,
			meaning: "the index of the first greatest element", example: "argmax([[2, 5], [4, 4]], axis=-1)"},
		{signature: "reduce(f, x, identity, axis=, keepdims=False)", adapter: "combining(graph.ReduceTuple)",
			meaning: "the combination by an associative function", example: "reduce(lambda a, b: a ^ b, [7, 1, 2], identity=0)"},
		{signature: "logsumexp" + weighing, primitive: "LogSumExp", meaning: "log(sum(exp(x))), with no overflow", example: "logsumexp([1000.0, 1000.0])"},
		{signature: "softmax(x, axis=, dtype=)", primitive: "Softmax",
			meaning: "exp(x) / sum(exp(x)), with no overflow, in the shape of x", example: "softmax([1000.0, 1000.0])"},
		{signature: "log_softmax(x, axis=, dtype=)", primitive: "LogSoftmax",
			meaning: "log(softmax(x)), which stays accurate where softmax underflows", example: "log_softmax([1000.0, 0.0])"},
	}},
	{"Compact", []operation{
		{signature: "x[mask]", meaning: "the elements, or the whole rows, where the mask holds", example: "[7, 0, 3][[True, False, True]]"},
		{signature: "(x, mask)", method: "Filter", meaning: "x[mask]: the elements, or the whole rows, where the mask holds"},
		{signature: "(x)", method: "Nonzero", result: axes, meaning: "the coordinates, on each axis, of the elements that are not zero"},
		{signature: "flatnonzero(x)", primitive: "FlatNonzero",
			meaning: "the flat positions of the elements that are not zero", example: "flatnonzero([7, 0, 3])"},
		{signature: "argwhere(x)", primitive: "Argwhere",
			meaning: "the coordinates of the elements that are not zero, one to a row", example: "argwhere([[0, 3], [4, 0]])"},
		{signature: "partition(x, mask)", adapter: "partition",
			meaning: "two results: x[mask] and the rest", example: "partition([7, 0, 3], [True, False, True])"},
	}},
	{"Gather", []operation{
		{signature: "x[indices]", meaning: "the elements or rows at those indices of the first axis", example: "[7, 0, 3][[2, 2, 0]]"},
		{signature: "x[i, j]", meaning: "the elements at one index, or array of indices, for each axis", example: "[[1, 2], [3, 4]][[1, 0], -1]"},
		{signature: "x[a:b, ..., None]", meaning: "the same with slices, an ellipsis and new axes", example: "[[1, 2], [3, 4]][::-1, 0, None]"},
		{signature: "(x, coordinates)", method: "At", meaning: "x[i, a:b, ...], with each index checked against its own axis"},
		{signature: "take(x, indices, axis=0, fill=)", method: "Take", flattens: true,
			meaning: "x[indices] along any axis; fill stands in for an index out of range", example: "take([7, 0, 3], [2, 5], fill=-1)"},
		{signature: "take_along_axis(x, indices, axis=-1, fill=)", method: "TakeAlongAxis", flattens: true,
			meaning: "from each row of x, the elements at the same row of indices", example: "take_along_axis([[1, 2], [3, 4]], [[1], [0]])"},
		{signature: `searchsorted(sorted, x, side="left")`, adapter: "searchSorted",
			meaning: `where each of x belongs in an ascending array, or in its own row of one: before its equals, or with "right" after them`,
			example: "searchsorted([1, 2, 2, 5], [2, 9])"},
		{signature: "(x, values, side=)", method: "SearchSorted", result: index, meaning: "where each of values belongs in the ascending vector x"},
	}},
	{"Segment", []operation{
		{signature: "ragged(values, offsets=, lengths=, starts=)", adapter: "ragged",
			meaning: "a list, by its offsets, its rows' lengths, or a flag on each row's first value",
			example: "ragged([7, 0, 3], lengths=[2, 0, 1])"},
		{signature: "(x, offsets)", method: "SplitAt", meaning: "x as a list whose rows start at the offsets"},
		{signature: "(x, lengths)", method: "SplitByLengths", meaning: "x as a list whose rows have the given lengths"},
		{signature: "(x, starts)", method: "SplitWhere", meaning: "x as a list with a new row wherever starts holds"},
		{signature: "values(x)", method: "Values", meaning: "a list without its outer level", example: "values(expand([2, 0, 1]))"},
		{signature: "offsets(x)", method: "Offsets", result: index,
			meaning: "where each outer row starts, and then where the last ends", example: "offsets(expand([2, 0, 1]))"},
		{signature: "lengths(x)", method: "Lengths", result: index, meaning: "the length of each outer row", example: "lengths(expand([2, 0, 1]))"},
		{signature: "row_ids(x)", method: "RowIDs", result: index,
			meaning: "the number of each element's innermost row, in the shape of x", example: "row_ids(expand([2, 0, 1]))"},
		{signature: "ranks(x, axis=-1)", method: "Ranks", result: index,
			meaning: "each element's index in its row, in the shape of x", example: "ranks(ragged([7, 0, 3], lengths=[2, 1]))"},
		{signature: "expand(counts)", method: "Expand", result: index,
			meaning: "a row of the numbers 0 to n-1 for each count n", example: "expand([2, 0, 1])"},
		{signature: "repeat(x, counts, axis=)", method: "Repeat",
			meaning: "each element, or each row of a list, repeated by its count; it adds no level", example: "repeat([7, 0, 3], [2, 0, 1])"},
		{signature: "combinations(x, k)", adapter: "combinations",
			meaning: "two results, or k: the members of every choice of k items from each row", example: "combinations([7, 0, 3], 2)"},
		{signature: "(x, members)", method: "Combinations", result: several, meaning: "the members of every choice of so many items from each row"},
		{signature: "cartesian(a, b)", adapter: "cartesian",
			meaning: "two results: the members of every pair from a row of a and the same row of b", example: "cartesian([1, 2], [7, 0])"},
		{signature: "pad(x, width, fill=0)", adapter: "pad",
			meaning: "a list as a matrix; longer rows are cut", example: "pad(expand([3, 0, 1]), 2, fill=-1)"},
		{signature: "(x, width, fill=0)", method: "Pad", meaning: "a list as a matrix; longer rows are cut"},
		{signature: "runs(values, keys)", primitive: "Runs",
			meaning: "a list with a new row wherever the key changes", example: "runs([7, 0, 3], [5, 5, 1])"},
		{signature: "run_lengths(x)", primitive: "RunLengths",
			meaning: "two results: the value and the length of each run of equal elements", example: "run_lengths([5, 5, 1])"},
	}},
	{"Keys", []operation{
		{signature: "sort" + sorting, method: "Sort", flattens: true,
			meaning: "each row in order, with NaN as the greatest", example: "sort([7, 0, 3])"},
		{signature: "argsort" + sorting, adapter: "argSort", flattens: true,
			meaning: "the indices that sort each row, equal elements in their order; x may be a key, and descending then a tuple",
			example: "argsort(([7, 0, 7], [1, 2, 3]), descending=(False, True))"},
		{signature: sorting, method: "ArgSort", result: index, meaning: "the indices that sort each row, equal elements in their order"},
		{signature: "topk(x, k, axis=-1, largest=True)", method: "TopK", result: ranking,
			meaning: "two results: the k greatest of each row, or the k least, in that order, and their indices", example: "topk([7, 0, 3], 2)"},
		{signature: "unique(x, axis=)", adapter: "unique",
			meaning: "the distinct elements in order, or with the last axis of a list those of each row; for a key, a result for each field", example: "unique([5, 1, 5])"},
		{signature: "unique_counts(x)", adapter: "uniqueCounts",
			meaning: "two results: the distinct elements in order, and how often each occurs; for a key, a result for each field first", example: "unique_counts([5, 1, 5])"},
		{signature: "group_by(values, keys, n=)", adapter: "groupBy",
			meaning: "two results: the distinct keys in order, or with n 0 to n-1, and a row of values for each; a tuple gives a result for each field",
			example: "group_by([7, 0, 3], [5, 1, 5])"},
		{signature: `join(left, right, how="inner")`, adapter: "join",
			meaning: `two results: the positions of each pair of equal keys, by the left and then the right; with "left", -1 where none is equal`,
			example: "join([5, 1, 9], [5, 7, 1, 5])"},
		{signature: "isin(key, among)", adapter: "isIn", meaning: "whether each key occurs in among", example: "isin([3, 4, 5], [5, 3, 3])"},
		{signature: "(x, keys, n)", method: "GroupInto", meaning: "a row of the elements for each key from 0 to n-1"},
		{signature: `scatter(base, indices, values, op="set")`, adapter: "scatter",
			meaning: `base with values set at indices, the last winning; or combined by "add", "min" or "max"`,
			example: `scatter([1, 1, 1], [0, 2, 0], [7, 8, 9], op="add")`},
		{signature: "(x, indices, values)", method: "Scatter", meaning: "x with values set at indices, the last winning"},
		{signature: "(x, indices, values)", method: "ScatterAdd", meaning: "x with values added at indices"},
		{signature: "(x, indices, values)", method: "ScatterMin", meaning: "x with the least of itself and the values at indices"},
		{signature: "(x, indices, values)", method: "ScatterMax", meaning: "x with the greatest of itself and the values at indices"},
		{signature: "bincount(x, n, weights=)", adapter: "binCount",
			meaning: "how often each of 0 to n-1 occurs, or the sum of its weights", example: "bincount([2, 0, 2], 4)"},
		{signature: "(x, n)", method: "BinCount", result: index, meaning: "how often each of 0 to n-1 occurs"},
		{signature: "(x, keys, n)", method: "SumBy", result: sum, meaning: "the sum of the elements for each key from 0 to n-1"},
		{signature: "histogram(x, bins, lo, hi)", adapter: "histogram",
			meaning: "the count in each equal bin from lo to hi; the last bin includes hi", example: "histogram([0.1, 0.5, 1.0, 3.0], 2, 0, 1)"},
		{signature: "(x, bins, first, last)", method: "Histogram", result: index,
			meaning: "the count in each equal bin; first and last are the outer edges"},
	}},
	{"Text", []operation{
		{signature: "startswith(x, prefix)", method: "StartsWith", result: truth,
			meaning: "whether each string begins with prefix", example: `startswith(["Bern", "Oslo"], "Be")`},
		{signature: "endswith(x, suffix)", method: "EndsWith", result: truth,
			meaning: "whether each string ends with suffix", example: `endswith(["Bern", "Oslo"], "lo")`},
		{signature: "contains(x, part)", method: "Contains", result: truth,
			meaning: "whether part, which is no pattern, occurs in each string", example: `contains(["Bern", "Oslo"], "er")`},
		{signature: "bytes(x)", method: "Bytes", result: octet, meaning: "a row of the UTF-8 bytes of each string", example: `bytes(["ab", "", "é"])`},
	}},
	{"Time", []operation{
		{signature: "year(t)", method: "Year", result: part, meaning: "the year of each time, in UTC", example: `year(time(1709315100000000))`},
		{signature: "month(t)", method: "Month", result: part, meaning: "the month, from 1 to 12", example: `month(time(1709315100000000))`},
		{signature: "day(t)", method: "Day", result: part, meaning: "the day of the month, from 1", example: `day(time(1709315100000000))`},
		{signature: "weekday(t)", method: "Weekday", result: part, meaning: "the day of the week, from 0 for Monday", example: `weekday(time(1709315100000000))`},
		{signature: "hour(t)", method: "Hour", result: part, meaning: "the hour, from 0 to 23", example: `hour(time(1709315100000000))`},
		{signature: "minute(t)", method: "Minute", result: part, meaning: "the minute of the hour", example: `minute(time(1709315100000000))`},
		{signature: "floor_time(t, period)", adapter: "floorTime",
			meaning: "each time rounded down to a period, in us, ms, s, m, h, d, w, mo, q or y", example: `hour(floor_time(time(1709315100000000), "6h"))`},
		{signature: "(t, period)", method: "FloorTime", meaning: `each time rounded down to a period, such as "15m" or "1mo"`},
	}},
}
