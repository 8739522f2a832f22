package primitives_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/primitives"
)

func evaluate(t *testing.T, x graph.Value[float32], bindings ...exec.Binding) []float32 {
	out := graph.Output("result", x)
	program, err := testdevice.CPU(t).Compile(x.Graph())
	require.NoError(t, err)
	result, err := program.Run(t.Context(), bindings...)
	require.NoError(t, err)
	defer result.Close()
	values, err := exec.Read(result, out)
	require.NoError(t, err)
	return values
}

func TestSoftmaxStaysAccurateWhenEveryElementIsANewMaximum(t *testing.T) {
	const n = 200_000
	data, sum := make([]float32, n), 0.0
	for i := range data {
		data[i] = 3 * float32(i) / n
		sum += math.Exp(float64(data[i]))
	}
	x := graph.Input[float32](graph.New(), "x", "n")

	worst := 0.0
	for i, got := range evaluate(t, primitives.Softmax(x), exec.Bind(x, data)) {
		worst = max(worst, math.Abs(float64(got)*sum/math.Exp(float64(data[i]))-1))
	}
	assert.Less(t, worst, 1e-6)
}

func TestSoftmaxKeepsTinySharesWhereverTheElementsLie(t *testing.T) {
	for _, top := range []float32{-1e6, -95, -33, -31, 0, 31, 33, 97, 5000} {
		data, sum := make([]float32, 80), 0.0
		for i := range data {
			data[i] = top - float32(i*37%80)
			sum += math.Exp(float64(data[i] - top))
		}
		x := graph.Input[float32](graph.New(), "x", "n")
		for i, got := range evaluate(t, primitives.Softmax(x), exec.Bind(x, data)) {
			require.InEpsilon(t, math.Exp(float64(data[i]-top))/sum, got, 1e-6, "%v beside %v", data[i], top)
		}
	}
}

func TestRandomNumbersAreUniformAndFollowTheSeed(t *testing.T) {
	const n, bins = 100_000, 10
	values := evaluate(t, primitives.Random(graph.New(), n, 1))
	require.GreaterOrEqual(t, slices.Min(values), float32(0))
	require.Less(t, slices.Max(values), float32(1))

	var counts [bins]int
	for _, v := range values {
		counts[int(float64(v)*bins)]++
	}
	for _, count := range counts {
		assert.InEpsilon(t, n/bins, count, 0.05)
	}
	assert.Equal(t, values[:5], evaluate(t, primitives.Random(graph.New(), 5, 1)))
	assert.NotContains(t, values[:100], evaluate(t, primitives.Random(graph.New(), 1, 2))[0])
}

func TestEachRowOfRandomNumbersFollowsItsOwnSeed(t *testing.T) {
	g := graph.New()
	seeds := graph.Input[int32](g, "seeds", "rows")
	var want []float32
	for _, seed := range []int{4, -1, 4} {
		want = append(want, evaluate(t, primitives.Random(graph.New(), 5, seed))...)
	}
	assert.Equal(t, want, evaluate(t, primitives.Random(g, 5, seeds), exec.Bind(seeds, []int32{4, -1, 4})))
}
