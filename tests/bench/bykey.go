package main

import (
	"fmt"

	"github.com/weft/weft/internal/elem"
)

// keyCounts names the numbers of keys that sums are timed for.
var keyCounts = []struct {
	name  string
	count int
}{{"100", 100}, {"10k", 10_000}, {"1m", 1 << 20}}

// signed is uniform from -1 to 2, and uses all of a float's digits.
func signed(t elem.Type, shape ...int) recipe { return steps(t, -1, 3.0/(1<<32-1), 1<<32, shape...) }

// keysAnd returns the inputs keys[n], of some recipe, and x[n] of type t.
func keysAnd(t elem.Type, keys func(n int) recipe) func(size) []input {
	return func(s size) []input {
		return []input{array("keys[n]", keys(s.count())), array("x[n]", signed(t, s.count()))}
	}
}

func randomKeys(count int) func(int) recipe {
	return func(n int) recipe { return below(elem.I32, count, n) }
}

// sparseKeys are I64 keys that lie far apart.
func sparseKeys(count int) func(int) recipe {
	return func(n int) recipe { return steps(elem.I64, -1<<51, float64(1<<52/count+1), count, n) }
}

func sumByKeyJobs() (all []*workload) {
	for _, k := range keyCounts {
		all = append(all, &workload{
			name: "sum_by_key_" + k.name, sizes: sizes("2^26"), inputs: keysAnd(elem.F32, randomKeys(k.count)),
			steps: fmt.Sprintf("result: bincount(keys, %d, weights=x)", k.count),
		})
	}
	return withPeers(append(all, &workload{
		name: "group_sum", sizes: sizes("2^25"), inputs: keysAnd(elem.F64, sparseKeys(1000)),
		steps: "_keys, _group: group_by(x, keys); distinct: _keys; result: sum(_group, axis=-1)",
	}), "cub", "torch", "torch_compiled")
}

// byKeySurvey has sums by key for other types, numbers of keys and orders of keys.
func byKeySurvey() (all []*workload) {
	add := func(name, steps string, inputs func(size) []input, listed string) {
		all = append(all, &workload{name: "by_key_" + name, sizes: sizes(listed), inputs: inputs, steps: steps})
	}
	const long = "33554467"
	for _, k := range keyCounts {
		sum := func(keys string) string {
			return fmt.Sprintf("result: bincount(%s, %d, weights=x)", keys, k.count)
		}
		sorted := func(n int) recipe { return below(elem.I32, 1, n).rising(float64(k.count) / float64(n)) }
		equal := func(n int) recipe { return steps(elem.I32, float64(k.count-1), 0, 1, n) }
		uniform := func(n int) recipe { return random(elem.F32, n) }
		for _, t := range floats {
			suffix := fmt.Sprintf("_%s.%v", k.name, t)
			add("random"+suffix, sum("keys"), keysAnd(t, randomKeys(k.count)), long)
			add("sorted"+suffix, sum("keys"), keysAnd(t, sorted), long)
			add("equal"+suffix, sum("keys"), keysAnd(t, equal), long)
			add("skewed"+suffix, "_a: keys * keys * keys * keys; "+sum(fmt.Sprintf("i32(_a * _a * %d)", k.count)), keysAnd(t, uniform), long)
		}
		add("aggregates_"+k.name+".f64", "_keys, _g: group_by(x, keys); count: lengths(_g); avg: mean(_g, axis=-1); top: max(_g, axis=-1)",
			keysAnd(elem.F64, sparseKeys(k.count)), long)
	}
	for _, count := range []int{256, 1 << 16} {
		add(fmt.Sprintf("rows_%d.f32", count), `result: scatter(base, keys, x, op="add")`, func(s size) []input {
			base := array("base[k, d]", random(elem.F32, count, s.shape[1]))
			return []input{base, array("keys[n]", below(elem.I32, count, s.shape[0])), array("x[n, d]", signed(elem.F32, s.shape...))}
		}, "524288x64 16384x768")
	}
	return all
}
