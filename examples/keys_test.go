package examples_test

import (
	"cmp"
	"embed"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/examples/internal/sample"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/exec/exectest"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/primitives"
)

//go:embed *.yaml
var pipelines embed.FS

// runPipeline also holds the pipeline to the launches that it states.
func runPipeline(t *testing.T, file string, inputs map[string]exec.Array) *exec.Result {
	text, err := pipelines.ReadFile(file)
	require.NoError(t, err)
	p, err := pipeline.Parse(file, text)
	require.NoError(t, err)
	if p.Expect.Launches != nil {
		exectest.Launches(t, p.Graph, *p.Expect.Launches)
	}
	return runGraph(t, p.Graph, inputs)
}

func runGraph(t *testing.T, g *graph.Graph, inputs map[string]exec.Array) *exec.Result {
	prog, err := sample.Device(t).Compile(g)
	require.NoError(t, err)
	var bindings []exec.Binding
	for name, a := range inputs {
		bindings = append(bindings, exec.BindArray(name, a))
	}
	res, err := prog.Run(t.Context(), bindings...)
	require.NoError(t, err)
	return res
}

func output[T graph.Element](t *testing.T, res *exec.Result, name string) []T {
	a, err := res.Array(name)
	require.NoError(t, err)
	elements, err := exec.Elements[T](a)
	require.NoError(t, err)
	return elements
}

// uniform returns n numbers from 0 up to limit.
func uniform[T uint8 | int32 | float32 | float64](seed uint64, n int, limit float64) []T {
	r, values := rand.New(rand.NewPCG(seed, 0)), make([]T, n)
	for i := range values {
		values[i] = T(r.Float64() * limit)
	}
	return values
}

// bestFirst returns the indices of scores, from the greatest down.
func bestFirst(scores []float32) []int {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	return order
}

// overlap returns the intersection of two boxes over their union.
func overlap(a, b []float32) float32 {
	shared := max(min(a[2], b[2])-max(a[0], b[0]), 0) * max(min(a[3], b[3])-max(a[1], b[1]), 0)
	return shared / ((a[2]-a[0])*(a[3]-a[1]) + (b[2]-b[0])*(b[3]-b[1]) - shared)
}

func TestDetection(t *testing.T) {
	const n, classes = 8400, 5
	boxes := uniform[float32](1, 4*n, 200)
	for box := range slices.Chunk(boxes, 4) {
		box[2], box[3] = box[0]+box[2]+100, box[1]+box[3]+100
	}
	for _, highest := range []float64{0.4, 0.5005, 1} { // no box passes, a few do, and most do
		scores := uniform[float32](2, classes*n, highest)
		var confidence, wantBoxes []float32
		for row := range slices.Chunk(scores, classes) {
			confidence = append(confidence, slices.Max(row))
		}
		wantScores, wantClasses := []float32{}, []int64{}
		for _, i := range bestFirst(confidence)[:1000] {
			box, class := boxes[4*i:][:4], int64(slices.Index(scores[classes*i:], confidence[i]))
			keep := confidence[i] > 0.5 && len(wantScores) < 100
			for k, other := range wantClasses {
				keep = keep && (other != class || overlap(box, wantBoxes[4*k:]) <= 0.45)
			}
			if keep {
				wantScores, wantClasses, wantBoxes = append(wantScores, confidence[i]), append(wantClasses, class), append(wantBoxes, box...)
			}
		}
		res := runPipeline(t, "detection.yaml", map[string]exec.Array{"boxes": exec.ArrayOf(boxes, n, 4), "scores": exec.ArrayOf(scores, n, classes)})
		assert.True(t, slices.Equal(wantScores, output[float32](t, res, "best_score")), "scores")
		assert.True(t, slices.Equal(wantClasses, output[int64](t, res, "best_class")), "classes")
		assert.True(t, slices.Equal(wantBoxes, output[float32](t, res, "best_box")), "boxes")
	}
}

func TestTPCHQ1(t *testing.T) {
	const n, groups = 100_000, 6
	quantity, price := uniform[float64](1, n, 50), uniform[float64](2, n, 1e5)
	discount, tax := uniform[float64](3, n, 0.1), uniform[float64](4, n, 0.08)
	shipped, returned, status := uniform[int32](5, n, 2526), uniform[uint8](6, n, 3), uniform[uint8](7, n, 2)
	res := runPipeline(t, "tpch_q1.yaml", map[string]exec.Array{
		"quantity": exec.ArrayOf(quantity), "price": exec.ArrayOf(price), "discount": exec.ArrayOf(discount), "tax": exec.ArrayOf(tax),
		"shipped": exec.ArrayOf(shipped), "returned": exec.ArrayOf(returned), "status": exec.ArrayOf(status),
	})

	sums := func(term func(row, group int) float64) []float64 {
		sums := make([]float64, groups)
		for i := range n {
			if group := int(2*returned[i] + status[i]); shipped[i] <= 2436 {
				sums[group] += term(i, group)
			}
		}
		return sums
	}
	count := sums(func(int, int) float64 { return 1 })
	assert.InDeltaSlice(t, count, output[int64](t, res, "count"), 0)
	for name, term := range map[string]func(i, group int) float64{
		"sum_quantity":   func(i, _ int) float64 { return quantity[i] },
		"sum_price":      func(i, _ int) float64 { return price[i] },
		"sum_discounted": func(i, _ int) float64 { return price[i] * (1 - discount[i]) },
		"sum_charge":     func(i, _ int) float64 { return price[i] * (1 - discount[i]) * (1 + tax[i]) },
		"mean_quantity":  func(i, group int) float64 { return quantity[i] / count[group] },
		"mean_price":     func(i, group int) float64 { return price[i] / count[group] },
		"mean_discount":  func(i, group int) float64 { return discount[i] / count[group] },
	} {
		assert.InEpsilonSlice(t, sums(term), output[float64](t, res, name), 1e-10, name)
	}
}

func TestTopP(t *testing.T) {
	const batch, vocabulary, p, rounding = 40, 3000, 0.9, 1e-5
	g := graph.New()
	graph.Output("draws", primitives.Random(g, batch, 0))
	draws := output[float32](t, runGraph(t, g, nil), "draws")

	logits := uniform[float32](1, batch*vocabulary, 200)
	tokens := output[int64](t, runPipeline(t, "top_p.yaml", map[string]exec.Array{"logits": exec.ArrayOf(logits, batch, vocabulary)}), "token")
	require.Len(t, tokens, batch)
	for i, token := range tokens {
		row := logits[i*vocabulary:][:vocabulary]
		order, running := bestFirst(row), []float64{0}
		for k, j := range order {
			running = append(running, running[k]+math.Exp(float64(row[j]-row[order[0]])))
		}
		total := running[vocabulary]
		size, _ := slices.BinarySearch(running, p*total)
		rank, draw := slices.Index(order, int(token)), float64(draws[i])*running[size]
		assert.LessOrEqual(t, running[rank], draw+rounding*total)
		assert.Greater(t, running[rank+1], draw-rounding*total)
	}
}

func TestExperts(t *testing.T) {
	const tokens, experts = 5000, 8
	logits := uniform[float32](1, tokens*experts, 4)
	routed, weights := make([][]int64, experts), make([][]float32, experts)
	for token := range int64(tokens) {
		row := logits[token*experts:][:experts]
		best := bestFirst(row)
		for k, expert := range best[:2] {
			routed[expert] = append(routed[expert], token)
			weights[expert] = append(weights[expert], float32(1/(1+math.Exp(float64(row[best[1-k]]-row[expert])))))
		}
	}
	offsets := []int64{0}
	for expert, own := range routed {
		offsets = append(offsets, offsets[expert]+int64(len(own)))
	}

	res := runPipeline(t, "experts.yaml", map[string]exec.Array{"logits": exec.ArrayOf(logits, tokens, experts)})
	got, err := res.Array("token")
	require.NoError(t, err)
	assert.Equal(t, exec.ListOf(slices.Concat(routed...), offsets), got)
	assert.InEpsilonSlice(t, slices.Concat(weights...), output[float32](t, res, "weight"), 1e-5)
}
