package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The large jobs do not run to their end, since they lack memory or x[k] is a fault.
func TestAutoTakesAGPUOnlyForMuchWork(t *testing.T) {
	const head = "inputs: {x: 'f32[n]'}\nparams: {k: {type: i64, default: 4000}}\noutputs: [y]\nsteps:\n  r: iota(k) + i64(x[k])\n  "
	for name, c := range map[string]struct {
		step, flags string
		small       bool
	}{
		"a sum":               {"y: sum(r)", "", true},
		"a long sum":          {"y: sum(r)", "--set k=2000000000", false},
		"a sort":              {"y: sort(r)[::2]", "", true},
		"a longer sort":       {"y: sort(r)[::2]", "--set k=50000000", false},
		"few pairs":           {"y: sum(r[:, None] * r)", "", true},
		"many pairs":          {"y: sum(r[:, None] * r)", "--set k=40000", false},
		"a loop":              {"l: {state: {s: r}, while: any(s > 0), next: {s: s // 2}}\n  y: l.s", "", true},
		"a loop of more work": {"l: {state: {s: r}, while: any(s > 0), next: {s: s // 2}}\n  y: l.s", "--set k=20000000", false},
	} {
		t.Run(name, func(t *testing.T) {
			inScratch(t, map[string]string{"p.yaml": head + c.step})
			_, _, stderr := weft(t, "run p.yaml --device auto --in x=[1] --memory-limit 1MiB "+c.flags)
			assert.NotContains(t, stderr, "p.yaml:")
			assert.Equal(t, c.small, strings.Contains(stderr, "too small to repay"), stderr)
		})
	}
}

func TestProfileNeverPassesOverAGPU(t *testing.T) {
	inScratch(t, nil)
	status, _, stderr := weft(t, "profile examples/drawdown.yaml --size n=10")
	assert.Equal(t, exitDone, status)
	assert.NotContains(t, stderr, "too small to repay")
}
