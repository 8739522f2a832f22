package main

import (
	"fmt"

	"github.com/weft/weft/internal/elem"
)

func rolling(reduction string, width int) string {
	return fmt.Sprintf("result: %s(windows(x, %d), axis=-1)", reduction, width)
}

// listJobs has the jobs on windows and on lists of vectors.
func listJobs() []*workload {
	return withPeers([]*workload{{
		name: "rolling_mean", sizes: sizes("2^20 2^26"), inputs: randomX(elem.F64), steps: rolling("mean", 100),
	}, {
		// The size counts the indices, into a table of 2^20 vectors.
		name: "embedding_bag", sizes: sizes("2^16_even 2^22_even 2^22_skewed"),
		inputs: func(s size) []input {
			const rows, width = 1 << 20, 64
			return []input{array("table[v, d]", random(elem.F32, rows, width)), list("ids", below(elem.I32, rows, s.count()), rowsOf(s))}
		},
		steps: "result: sum(table[ids], axis=1)",
		reads: func(in arrays) int { return min(in[2].Values.Len(), in[0].Shape[0]) * in[0].Shape[1] * elem.F32.Size() },
	}}, "torch", "torch_compiled")
}

// windowSurvey has reductions of windows at widths that suit each kind of owner, and at one that none holds.
func windowSurvey() (all []*workload) {
	add := func(reduction string, t elem.Type, widths ...int) {
		for _, width := range widths {
			all = append(all, &workload{
				name: fmt.Sprintf("rolling_%s_%d.%v", reduction, width, t), sizes: sizes("33554467"), inputs: randomX(t), steps: rolling(reduction, width),
			})
		}
	}
	add("mean", elem.F64, 3, 7, 20, 33, 129, 365, 1000, 10007, 200003)
	add("mean", elem.F32, 5, 20, 100, 1000)
	add("max", elem.F32, 7, 100, 1000)
	add("sum", elem.I32, 100)
	add("std", elem.F64, 20, 100)
	add("argmax", elem.F32, 100)
	return all
}
