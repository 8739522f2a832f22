// Package exectest helps to test graphs.
package exectest

import (
	"testing"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// Launches fails the test, and shows the plan, if a warm run of g on a GPU takes more launches than
// most. It needs no GPU and no data.
func Launches(t testing.TB, g *graph.Graph, most int) {
	t.Helper()
	plan, err := exec.Plan(g)
	if err != nil {
		t.Errorf("the graph does not compile: %v", err)
	} else if len(plan.Kernels) > most {
		t.Errorf("the graph takes %d launches, and should take at most %d:\n%v", len(plan.Kernels), most, plan)
	}
}
