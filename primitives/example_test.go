package primitives_test

import (
	"fmt"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/primitives"
)

// Primitives fuse with the steps around them: this finds the longest run of frosty days in one launch.
func ExampleRunLengths() {
	g := graph.New()
	celsius := graph.Input[float32](g, "celsius", "days")
	frosty, days := primitives.RunLengths(celsius.Lt(0))
	graph.Output("longest", days.Filter(frosty).Max(graph.Initial(0)))

	if plan, err := exec.Plan(g); err != nil {
		fmt.Println(err)
	} else {
		fmt.Println("launches:", len(plan.Kernels))
	}
	// Output: launches: 1
}
