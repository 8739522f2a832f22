package main

import (
	"fmt"

	"github.com/weft/weft/internal/elem"
)

// sparseStep is the gap between keys that no direct table could span.
const sparseStep = 1_000_003

// joinInputs returns the inputs left[n], right[m] and x[m], where m is n over a ratio. The keys are multiples of a step.
// Those on the right are distinct, and a quarter of those on the left are among them.
func joinInputs(ratio int, step float64) func(size) []input {
	return func(s size) []input {
		n := s.count()
		m := max(n/ratio, 1)
		return []input{
			array("left[n]", steps(elem.I64, 0, step, 4*m, n)),
			array("right[m]", below(elem.I64, 1, m).rising(4*step)),
			array("x[m]", below(elem.F32, 8, m)),
		}
	}
}

const joinSum = "_i, _j: join(left, right); result: sum(x[_j])"

// joinJobs join 2^26 keys with 2^22, and with 2^16.
func joinJobs() []*workload {
	return withPeers([]*workload{
		{name: "join_sum_4m", sizes: sizes("2^26"), inputs: joinInputs(1<<4, sparseStep), steps: joinSum},
		{name: "join_sum_64k", sizes: sizes("2^26"), inputs: joinInputs(1<<10, sparseStep), steps: joinSum},
	}, "cub", "torch", "torch_compiled")
}

// joinSurvey has other joins, and joins and groupings by keys in patterns that could slow a hash table.
func joinSurvey() (all []*workload) {
	add := func(name, steps string, inputs func(size) []input) {
		all = append(all, &workload{name: "keys_" + name, sizes: sizes("16000057"), inputs: inputs, steps: steps})
	}
	const ratio = 256
	for _, pattern := range []struct {
		name string
		step float64
	}{{"sparse", sparseStep}, {"dense", 1}, {"multiples", 1 << 40}, {"equal", 0}} {
		inputs := joinInputs(ratio, pattern.step)
		add("isin_"+pattern.name, "result: count_nonzero(isin(left, right))", inputs)
		add("count_"+pattern.name, "distinct, count: unique_counts(left)", inputs)
		if pattern.step > 0 {
			add("join_"+pattern.name, joinSum, inputs)
		}
	}
	sparse := joinInputs(ratio, sparseStep)
	add("join_pairs", "i, j: join(left, right)", sparse)
	add("join_left", `_i, _j: join(left, right, how="left"); result: take(x, _j, fill=0)`, sparse)
	add("join_repeats", fmt.Sprintf("_i, _j: join(left, right // %d * %[1]d); result: sum(x[_j])", 16*sparseStep), sparse)
	add("join_one_key", "_i, _j: join(right[:3], left * 0); result: sum(_j)", sparse)
	add("join_two_fields", "_i, _j: join((left, left >> 9), (right, right >> 9)); result: sum(x[_j])", sparse)
	return all
}
