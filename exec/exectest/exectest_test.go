package exectest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weft/weft/exec/exectest"
	"github.com/weft/weft/graph"
)

type recorder struct {
	testing.TB
	message string
}

func (r *recorder) Errorf(format string, args ...any) { r.message = fmt.Sprintf(format, args...) }

func TestLaunchesFailsOnlyPastItsCount(t *testing.T) {
	g := graph.New()
	x := graph.Input[float32](g, "x", "n")
	graph.Output("shares", x.Div(x.Sum()))
	exectest.Launches(t, g, 2)

	r := &recorder{TB: t}
	exectest.Launches(r, g, 1)
	assert.Contains(t, r.message, "takes 2 launches")
	exectest.Launches(r, graph.New(), 1)
	assert.Contains(t, r.message, "does not compile")
}
