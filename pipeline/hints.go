package pipeline

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
)

// numpyNames holds the functions and types of NumPy 2.
//
//go:embed numpy.txt
var numpyNames string

// synonyms holds what NumPy and others call some operations.
var synonyms = map[string]string{
	"absolute": "abs", "fabs": "abs", "acos": "arccos", "asin": "arcsin", "atan": "arctan", "atan2": "arctan2",
	"amax": "max", "amin": "min", "around": "round", "rint": "round", "power": "pow", "remainder": "mod", "true_divide": "divide",
	"bitwise_not": "invert", "bitwise_invert": "invert", "bitwise_left_shift": "left_shift", "bitwise_right_shift": "right_shift",
	"arange": "iota", "range": "iota", "concatenate": "concat", "ravel": "flatten", "permute_dims": "transpose", "gather": "take",
	"cumulative_sum": "cumsum", "cumulative_prod": "cumprod", "variance": "var", "unique_values": "unique", "in1d": "isin",
	"sliding_window_view": "windows",
}

// equivalents holds calls that NumPy or SciPy has, each with an expression that gives the same values.
// In them x, y and mask are vectors, m and w are matrices, and the other names are scalars.
var equivalents = map[string]string{
	"append(x, y)":          "concat(x, y)",
	"array([1, 2])":         "[1, 2]",
	"array_equal(x, y)":     "all(x == y); their lengths must agree",
	"astype(x, float32)":    "f32(x)",
	"average(x, weights=y)": "sum(x * y) / sum(y)",
	"column_stack((x, y))":  "stack(x, y, axis=1)",
	"compress(mask, x)":     "x[mask]",
	"deg2rad(x)":            "x * (pi / 180)",
	"degrees(x)":            "x * (180 / pi)",
	"digitize(x, sort(y))":  `searchsorted(sort(y), x, side="right")`,
	"dot(x, y)":             "sum(x * y)",
	"exp2(x)":               "pow(2.0, x)",
	"expand_dims(x, 1)":     "reshape(x, (-1, 1))",
	"expit(x)":              "1 / (1 + exp(-x))",
	"extract(mask, x)":      "x[mask]",
	"fmax(x, y)":            "where(isnan(y) or x > y, x, y)",
	"fmin(x, y)":            "where(isnan(y) or x < y, x, y)",
	"full_like(x, a)":       "full(len(x), a)",
	"hstack((x, y))":        "concat(x, y)",
	"inner(x, y)":           "sum(x * y)",
	"isclose(x, y)":         "x == y or isfinite(y) and abs(x - y) <= 1e-8 + 1e-5 * abs(y)",
	"isneginf(x)":           "x == -inf",
	"isposinf(x)":           "x == inf",
	"lexsort((y, x))":       "argsort((x, y))",
	"linspace(a, b, k)":     "a + iota(k) * ((b - a) / (k - 1))",
	"logical_and(x, y)":     "x and y",
	"logical_not(x)":        "not x",
	"logical_or(x, y)":      "x or y",
	"logical_xor(x, y)":     "bool(x) != bool(y)",
	"matmul(m, w)":          "sum(reshape(m, (len(m), -1, 1)) * w, axis=1)",
	"matvec(m, x)":          "sum(m * x, axis=-1)",
	"nan_to_num(x)":         "where(isnan(x), 0, x); that keeps infinities",
	"nancumsum(x)":          "cumsum(where(isnan(x), 0, x))",
	"nanmedian(x)":          "median(x[not isnan(x)])",
	"nanstd(x)":             "std(x[not isnan(x)])",
	"nanvar(x)":             "var(x[not isnan(x)])",
	"nonzero(x)[0]":         "flatnonzero(x)",
	"ones(k)":               "full(k, 1.0)",
	"outer(x, y)":           "reshape(x, (-1, 1)) * y",
	"percentile(x, a)":      "quantile(x, a / 100)",
	"ptp(x)":                "max(x) - min(x)",
	"rad2deg(x)":            "x * (180 / pi)",
	"radians(x)":            "x * (pi / 180)",
	"reciprocal(x)":         "1 / x; that gives floats",
	"roll(x, k)":            "x[(iota(len(x)) - k) % len(x)]",
	"setdiff1d(x, y)":       "unique(x[not isin(x, y)]); here NaN equals NaN",
	"intersect1d(x, y)":     "unique(x[isin(x, y)]); here NaN equals NaN",
	"size(m)":               "len(flatten(m))",
	"square(x)":             "x * x",
	"tile(x, k)":            "x[iota(k * len(x)) % len(x)]",
	"trunc(x)":              "where(x < 0, ceil(x), floor(x))",
	"union1d(x, y)":         "unique(concat(x, y))",
	"vecdot(x, y)":          "sum(x * y, axis=-1)",
	"vstack((x, y))":        "stack(x, y)",
	"zeros(k)":              "full(k, 0.0)",
}

const listAdvice = `; "weft ops" lists the operations`

// Hint returns advice for one who called an operation that does not exist, as the end of a sentence.
// It guesses at a misspelling only if the name is not NumPy's, since the nearest name then means something else.
func Hint(name string) string {
	if own := cmp.Or(synonyms[name], shortenType.Replace(name)); callable[own] != nil {
		return fmt.Sprintf("; did you mean %q?", own)
	}
	for call, expression := range equivalents {
		if strings.HasPrefix(call, name+"(") {
			return fmt.Sprintf("; write %s as %s", call, expression)
		}
	}
	if slices.Contains(strings.Fields(numpyNames), name) {
		return listAdvice
	}
	return cmp.Or(suggest.Hint(name, slices.Sorted(maps.Keys(callable))), listAdvice)
}
