package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/ir"
)

func module(t testing.TB, result ints) *ir.Module {
	m, err := graph.Output("result", result).Graph().Module()
	require.NoError(t, err)
	return m
}

func TestChecksComeInDependencyOrderUnderTheirStepsNames(t *testing.T) {
	x := graph.Input[int64](graph.New(), "x", "n")
	m := module(t, x.Take(x.FloorDiv(x).Named("ratio")))

	require.Len(t, m.Checks, 2)
	assert.Equal(t, "ratio", m.Checks[0].Fault.Step)
	assert.Regexp(t, `^Take at module_test\.go:\d+$`, m.Checks[1].Fault.Step)
}

func TestNamingAStepLeavesItsInputsAlone(t *testing.T) {
	x := graph.Input[int64](graph.New(), "x", "n")
	for _, name := range []string{"first", "second"} {
		x = x.FloorDiv(x).Named(name)
	}
	m := module(t, x)
	assert.Equal(t, "first", m.Checks[0].Fault.Step)
	assert.Equal(t, "second", m.Checks[1].Fault.Step)
}

func TestChecksThatCannotFailAreDropped(t *testing.T) {
	x := graph.Input[int64](graph.New(), "x", 3)
	assert.Empty(t, module(t, x.FloorDiv(x.Const(2)).Add(x.Max()).Take(-1)).Checks)
}

func TestAGraphCanGrowAfterItsModuleIsMade(t *testing.T) {
	x := graph.Input[int64](graph.New(), "x", "n")
	first := module(t, x.Expand())
	graph.Output("again", x.Expand())
	second, err := x.Graph().Module()
	require.NoError(t, err)

	assert.Len(t, first.Outputs, 1)
	assert.Len(t, second.Outputs, 2)
	assert.Equal(t, first.Capacities, second.Capacities)
}

// guardedChain returns a chain in which every step can fault, under the guards of all later steps.
func guardedChain(steps int) ints {
	x := graph.Input[int64](graph.New(), "x", "n")
	y := x
	for i := range int64(steps / 3) {
		y = graph.Where(above(x, i), x.FloorDiv(y), x)
	}
	return y
}

func TestGuardsGrowLinearly(t *testing.T) {
	const steps = 9000
	m := module(t, guardedChain(steps))
	assert.Len(t, m.Checks, steps/3)
	assert.Less(t, len(ir.Reachable(m.Checks...)), 4*steps)
}

func BenchmarkTenThousandSteps(b *testing.B) {
	for b.Loop() {
		module(b, guardedChain(10_000))
	}
}
