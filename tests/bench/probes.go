package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/elem"
)

// probe is a row of the survey's tables. It gives a workload for each type, named like sort.f64,
// whose inputs are the operands that its steps name.
type probe struct {
	name, steps string
	types       []elem.Type
	sizes       []size
	reads       func(arrays) int // as in a workload
}

// A narrow type and a wide one, or just one.
var (
	numbers  = []elem.Type{elem.U8, elem.F64}
	integers = []elem.Type{elem.U8, elem.I64}
	floats   = []elem.Type{elem.F32, elem.F64}
	payloads = []elem.Type{elem.F64, elem.I128}
	u8       = []elem.Type{elem.U8}
	i32      = []elem.Type{elem.I32}
	texts    = []elem.Type{elem.Str}
	instants = []elem.Type{elem.Time}
	f32      = []elem.Type{elem.F32}
)

// Every number of elements or of rows is prime.
var (
	large   = sizes("16000057")
	vectors = sizes("10007 16000057")
	lists   = sizes("10007_even 16000057_even")
	tables  = sizes("307x33 484853x33")
	widths  = sizes("5333353x3 484853x33 16001x1000")
)

func (p probe) workloads() (all []*workload) {
	for _, t := range p.types {
		all = append(all, &workload{
			name: p.name + "." + t.String(), sizes: p.sizes, steps: p.steps, reads: p.reads,
			inputs: func(s size) []input { return operandsOf(p.steps, t, s) },
		})
	}
	return all
}

func probeWorkloads() (all []*workload) {
	for _, p := range slices.Concat(elementProbes(), operationProbes, keyProbes(), axisProbes()) {
		all = append(all, p.workloads()...)
	}
	return all
}

// elementProbes has each element-wise operation on its own.
func elementProbes() (all []probe) {
	for _, op := range elem.Ops() {
		info := op.Info()
		if info.Doc == "" {
			continue
		}
		types, arguments := numbers, []string{"x", "y", "z"}[:info.Arity]
		switch {
		case info.Accepts == elem.Float:
			types = floats
		case !elem.F64.Is(info.Accepts):
			types = integers
		case op == elem.Where:
			arguments = []string{"mask", "x", "y"}
		}
		all = append(all, probe{info.Name, fmt.Sprintf("out: %v(%s)", op, strings.Join(arguments, ", ")), types, large, nil})
	}
	return append(all, []probe{
		{"and", "out: x and y", numbers, large, nil},
		{"or", "out: x or y", numbers, large, nil},
		{"not", "out: not x", numbers, large, nil},
		{"clip", "out: clip(x, y, z)", numbers, large, nil},
		{"isinf", "out: isinf(x)", floats, large, nil},
		{"isfinite", "out: isfinite(x)", floats, large, nil},
		{"sign", "out: sign(x)", numbers, large, nil},
		{"bitwise_count", "out: bitwise_count(x)", integers, large, nil},
		{"cast", "out: f64(x)", integers, large, nil},
	}...)
}

// operationProbes has each of the other operations on its own, in the order of `weft ops`.
var operationProbes = []probe{
	{"len", "out: len(x)", u8, vectors, readsNothing},
	{"iota", "out: iota(len(x))", u8, vectors, readsNothing},
	{"full", "out: full(len(x), x[0])", numbers, vectors, readsNothing},
	{"random", "out: random(len(x), 7)", f32, vectors, readsNothing},
	{"reshape", "out: reshape(x, (n1, -1))", numbers, tables, nil},
	{"flatten", "out: flatten(x)", numbers, tables, nil},
	{"transpose", "out: transpose(x)", numbers, tables, nil},
	{"flip", "out: flip(rows, axis=-1)", numbers, lists, nil},
	{"windows", "out: windows(x, 3)", numbers, vectors, nil},
	{"slice_rows", `out: "rows[:, 1:-1]"`, numbers, lists, nil},
	{"concat", "out: concat(x, y)", numbers, vectors, nil},
	{"stack", "out: stack(x, y, axis=1)", numbers, vectors, nil},
	{"shift", "out: shift(x, 3)", numbers, vectors, nil},
	{"diff", "out: diff(x)", numbers, vectors, nil},
	{"slice", "out: x[1:-2:1]", numbers, vectors, nil},
	{"reverse", "out: x[::-1]", numbers, vectors, nil},

	{"cumsum", "out: cumsum(x)", numbers, vectors, nil},
	{"cumprod", "out: cumprod(factors)", numbers, vectors, nil},
	{"cummin", "out: cummin(x)", numbers, vectors, nil},
	{"cummax", "out: cummax(x)", numbers, vectors, nil},
	{"scan", `out: "scan(lambda a, b: where(b != 0, b, a), coins, identity=0)"`, numbers, vectors, nil},
	{"ema", "out: ema(x, 0.1)", floats, vectors, nil},

	{"sum", "out: sum(x)", numbers, vectors, nil},
	{"prod", "out: prod(factors)", numbers, vectors, nil},
	{"min", "out: min(x)", numbers, vectors, nil},
	{"max", "out: max(x)", numbers, vectors, nil},
	{"any", "out: any(zeros)", numbers, vectors, nil},
	{"all", "out: all(ones)", numbers, vectors, nil},
	{"count_nonzero", "out: count_nonzero(coins)", numbers, vectors, nil},
	{"mean", "out: mean(x)", numbers, vectors, nil},
	{"var", "out: var(x)", numbers, vectors, nil},
	{"std", "out: std(x, ddof=1)", numbers, vectors, nil},
	{"nansum", "out: nansum(x)", floats, vectors, nil},
	{"nanmean", "out: nanmean(x)", floats, vectors, nil},
	{"nanmin", "out: nanmin(x)", floats, vectors, nil},
	{"nanmax", "out: nanmax(x)", floats, vectors, nil},
	{"argmin", "out: argmin(x)", numbers, vectors, nil},
	{"argmax", "out: argmax(x)", numbers, vectors, nil},
	{"reduce", `out: "reduce(lambda a, b: a ^ b, x, identity=0)"`, integers, vectors, nil},
	{"logsumexp", "out: logsumexp(x)", floats, vectors, nil},
	{"softmax", "out: softmax(x)", floats, vectors, nil},
	{"log_softmax", "out: log_softmax(x)", floats, vectors, nil},

	{"filter", "out: x[mask]", numbers, vectors, nil},
	{"filter_few", "out: x[few]", payloads, vectors, readsKept},
	{"filter_few_rows", "out: x[few]", floats, tables, readsKept},
	{"filter_most", "out: x[most]", numbers, vectors, readsKept},
	{"flatnonzero", "out: flatnonzero(coins)", numbers, vectors, nil},
	{"argwhere", "out: argwhere(coins)", numbers, tables, nil},
	{"partition", "kept, rest: partition(x, mask)", numbers, vectors, nil},

	{"gather", "out: x[order]", numbers, vectors, nil},
	{"take", "out: take(x, order, fill=0)", numbers, tables, nil},
	{"at", `out: "x[order, 1]"`, numbers, tables, func(in arrays) int { return len(in[1].Values.Data) + len(in[0].Values.Data)/in[0].Shape[1] }},
	{"take_along_axis", "out: take_along_axis(x, picks)", numbers, tables, nil},
	{"searchsorted", "out: searchsorted(table, x)", numbers, vectors, nil},
	{"searchsorted_rows", "out: searchsorted(cummax(rows, axis=-1), rows)", numbers, lists, nil},

	{"ragged", "out: ragged(x, starts=starts)", numbers, vectors, nil},
	{"values", "out: values(rows)", numbers, lists, readsOnly(1)},
	{"offsets", "out: offsets(rows)", u8, lists, readsOnly(0)},
	{"lengths", "out: lengths(rows)", u8, lists, readsOnly(0)},
	{"row_ids", "out: row_ids(rows)", u8, lists, readsOnly(0)},
	{"ranks", "out: ranks(rows)", u8, lists, readsOnly(0)},
	{"expand", "out: expand(counts)", i32, vectors, nil},
	{"repeat", "out: repeat(x, counts)", numbers, vectors, nil},
	{"combinations", `first, second: "combinations(rows[:, :4], 2)"`, numbers, lists, nil},
	{"cartesian", `first, second: "cartesian(rows, rows[:, :2])"`, numbers, lists, nil},
	{"pad", "out: pad(rows, 33)", numbers, lists, nil},
	{"runs", "out: runs(x, sorted_keys)", numbers, vectors, nil},
	{"run_lengths", "value, length: run_lengths(coins)", numbers, vectors, nil},

	{"sort", "out: sort(x)", numbers, vectors, nil},
	{"argsort", "out: argsort(x)", numbers, vectors, nil},
	{"topk", "top, at: topk(x, 100)", numbers, vectors, nil},
	{"median", "out: median(x)", numbers, vectors, nil},
	{"quantile", "out: quantile(x, 0.99)", numbers, vectors, nil},
	{"unique_counts", "value, count: unique_counts(x)", numbers, vectors, nil},
	{"group_by", "key, group: group_by(x, random_keys)", numbers, vectors, nil},
	{"unique", "out: unique(random_keys)", i32, vectors, nil},
	{"isin", "out: isin(random_keys, table)", i32, vectors, nil},
	{"join", "i, j: join(random_keys, table)", i32, vectors, nil},
	{"scatter", "out: scatter(table, random_keys, x)", numbers, vectors, nil},
	{"bincount", "out: bincount(y, 8)", integers, vectors, nil},
	{"bincount_weights", "out: bincount(random_keys, " + keyLimit + ", weights=x)", numbers, vectors, nil},
	{"histogram", "out: histogram(x, 1009, 0, 1)", floats, vectors, nil},

	{"equal", `out: names == "PROMO PLATED TIN"`, texts, vectors, readsAll},
	{"less", `out: names < "PROMO PLATED TIN"`, texts, vectors, readsAll},
	{"filter", "out: names[mask]", texts, vectors, readsAll},
	{"gather", "out: names[order]", texts, vectors, readsAll},
	{"startswith", `out: startswith(names, "PROMO")`, texts, vectors, readsAll},
	{"endswith", `out: endswith(names, "BRASS")`, texts, vectors, readsAll},
	{"contains", `out: contains(names, "PLATED")`, texts, vectors, readsAll},
	{"bytes", "out: bytes(names)", texts, vectors, readsAll},

	{"year", "out: year(times)", instants, vectors, nil},
	{"month", "out: month(times)", instants, vectors, nil},
	{"day", "out: day(times)", instants, vectors, nil},
	{"weekday", "out: weekday(times)", instants, vectors, nil},
	{"hour", "out: hour(times)", instants, vectors, nil},
	{"minute", "out: minute(times)", instants, vectors, nil},
	{"floor_time", `out: floor_time(times, "15m")`, instants, vectors, nil},
	{"floor_month", `out: floor_time(times, "1mo")`, instants, vectors, nil},
}

// keyLimit is keyCount as an expression.
var keyLimit = fmt.Sprintf("n0 // %d + 1", repeats)

// keyProbes has the operations whose speed may depend on the order of their keys, with keys in each order.
func keyProbes() []probe {
	return vary(i32, large, "KEYS", [][2]string{
		{"random", "random_keys"}, {"sorted", "sorted_keys"}, {"reversed", "reversed_keys"}, {"equal", "equal_keys"},
	}, [][2]string{
		{"sort", "out: sort(KEYS)"},
		{"topk", "top, at: topk(KEYS, 100)"},
		{"median", "out: median(KEYS)"},
		{"bincount", "out: bincount(KEYS, " + keyLimit + ")"},
		{"scatter", "out: scatter(table, KEYS, x)"},
		{"scatter_add", `out: scatter(table, KEYS, y, op="add")`},
		{"searchsorted", "out: searchsorted(table, KEYS)"},
		{"run_lengths", "value, length: run_lengths(KEYS)"},
	})
}

// axisProbes has statistics along each axis of a matrix, some of which are broadcast back.
func axisProbes() []probe {
	return vary(f32, widths, "AXIS", [][2]string{{"rows", "1"}, {"columns", "0"}}, [][2]string{
		{"softmax", "out: softmax(x, axis=AXIS)"},
		{"mean", "out: mean(x, axis=AXIS)"},
		{"var", "out: var(coins, axis=AXIS)"},
		{"center", "out: coins - mean(coins, axis=AXIS, keepdims=True)"},
	})
}

// vary returns a probe for each named form, with each named variant in place of its blank.
func vary(types []elem.Type, sizes []size, blank string, variants, forms [][2]string) (all []probe) {
	for _, form := range forms {
		for _, variant := range variants {
			all = append(all, probe{form[0] + "_" + variant[0], strings.ReplaceAll(form[1], blank, variant[1]), types, sizes, nil})
		}
	}
	return all
}

func readsNothing(arrays) int { return 0 }

func readsOnly(i int) func(arrays) int {
	return func(in arrays) int { return len(in[i].Values.Data) }
}

// readsKept counts a filter's mask, and only those rows of its payload that it keeps.
func readsKept(in arrays) int {
	payload, mask := in[0].Values.Data, in[1].Values.Data
	return len(mask) + bytes.Count(mask, []byte{1})*(len(payload)/len(mask))
}
