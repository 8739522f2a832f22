package exec_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/pipeline"
)

// splitOf returns the pipeline whose output is step, cut along x.
func splitOf(t *testing.T, dev *exec.Device, step string) *exec.Split {
	p, err := pipeline.Parse("test.yaml", []byte(`
inputs: {x: "i64[n]", table: "i64[m]"}
params: {k: {type: i64, default: 2}}
steps: {y: "`+step+`"}
outputs: [y]`))
	require.NoError(t, err)
	return must(must(dev.Compile(p.Graph)).Split("x"))
}

func table(data ...int64) exec.Binding { return exec.BindArray("table", exec.ArrayOf(data)) }

func k(value int64) exec.Binding { return exec.BindArray("k", exec.ScalarOf(value)) }

func TestAPassIsTakenOnlyWhereNeeded(t *testing.T) {
	for step, passes := range map[string]int{
		"x * 2": 1, "x[x > k]": 1, "mean(x)": 1, "argmax(x[x > 0])": 1, "topk(x, k)[1]": 1, "bincount(x, 9)": 1, "sum(table[x])": 1,
		"x - mean(x)": 2, "cumsum(x)": 2, "flatnonzero(x)": 2, "argmax(cummax(x) - x)": 2, "cumsum(x - max(x))": 3,
	} {
		assert.Equal(t, passes, splitOf(t, testdevice.CPU(t), step).Passes(), step)
	}
}

func TestPartsMayRunOnDifferentDevices(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		ctx, step := t.Context(), "topk(x * k, 3)[1]"
		here, there := splitOf(t, testdevice.CPU(t), step), splitOf(t, dev, step)
		first := must(here.Run(ctx, nil, exec.Chunks{}, x(5, 9, 1), table()))
		second := must(there.Run(ctx, nil, exec.Chunks{}, x(9, 0, 7, 2), table()))
		got, err := readY(here.Finish(ctx, must(there.Merge(ctx, first, second))))
		require.NoError(t, err)
		assert.Equal(t, []int64{1, 3, 5}, got)
	})
}

func TestPartialsThatDoNotBelongTogetherAreRefused(t *testing.T) {
	ctx, dev := t.Context(), testdevice.CPU(t)
	split := splitOf(t, dev, "sum(table[x]) * k")
	of := func(s *exec.Split, bindings ...exec.Binding) *exec.Partial {
		return must(s.Run(ctx, nil, exec.Chunks{}, append(bindings, x(0))...))
	}
	good := of(split, table(4))
	for reason, other := range map[string]*exec.Partial{
		"another pipeline":                       of(splitOf(t, dev, "sum(table[x]) + k"), table(4)),
		"made with k = 3, not 2":                 of(split, table(4), k(3)),
		"other data for the input table":         of(split, table(5)),
		"the length of axis 0 of table = 2, not": of(split, table(4, 4)),
		"nil":                                    nil,
	} {
		_, err := split.Merge(ctx, good, other)
		refusal, ok := errors.AsType[*exec.PartialError](err)
		require.True(t, ok, "%s: %v", reason, err)
		assert.Equal(t, 1, refusal.Index)
		assert.Contains(t, refusal.Reason, reason)
		assert.ErrorIs(t, err, exec.ErrInvalid)
	}
	_, err := split.Finish(ctx, good, k(3))
	assert.ErrorContains(t, err, "made with k = 2, not 3")
}

func TestALaterPassNeedsEachPartInItsPlace(t *testing.T) {
	ctx, split := t.Context(), splitOf(t, testdevice.CPU(t), "cumsum(x)")
	pass := func(start *exec.Partial, data ...int64) (*exec.Partial, error) {
		return split.Run(ctx, start, exec.Chunks{}, x(data...), table())
	}
	starts := must(split.Next(ctx, must(pass(nil, 1, 2)), must(pass(nil, 3))))
	first, second := must(pass(starts[0], 1, 2)), must(pass(starts[1], 3))
	assert.Equal(t, []int64{1, 3, 6}, must(readY(split.Finish(ctx, must(split.Merge(ctx, first, second))))))

	failure := func(_ any, err error) error { return err }
	for reason, err := range map[string]error{
		"for a part of 2 rows, and this has 1":  failure(pass(starts[0], 3)),
		"not the start of one":                  failure(pass(first, 1, 2)),
		"only starts a pass":                    failure(split.Merge(ctx, starts...)),
		"starts with part 1, but part 3 is due": failure(split.Merge(ctx, second, first)),
		"parts 1 to 1 of 2":                     failure(split.Finish(ctx, first)),
		"from pass 1, and the program takes 2":  failure(split.Finish(ctx, must(pass(nil, 1)))),
		"from pass 1, not pass 2":               failure(split.Merge(ctx, first, must(pass(nil, 1)))),
		"the partials are from the last pass":   failure(split.Next(ctx, first, second)),
		"whose earlier passes had other rows":   failure(split.Merge(ctx, first, must(pass(must(split.Next(ctx, must(pass(nil, 7))))[0], 7)))),
	} {
		assert.ErrorContains(t, err, reason)
	}
}

func TestAFaultInAPartNamesItsRowBehindAFilter(t *testing.T) {
	data := sawtooth()
	data[20_001] = 9
	split := splitOf(t, testdevice.CPU(t, exec.MemoryLimit(tightLimit)), "sum(table[x[x > 0]])")
	_, err := split.Run(t.Context(), nil, exec.Chunks{}, x(data...), table(1, 2, 3, 4))
	fault, ok := errors.AsType[*exec.PartFault](err)
	require.True(t, ok, err)
	assert.EqualValues(t, 20_001, fault.Row)
	assert.EqualValues(t, 15_000, fault.Position)
	assert.EqualError(t, err, "row 20001: y: the index 9 is out of range for a length of 4")
}

func TestASourceThatCannotStartAgainIsNoticed(t *testing.T) {
	centred := func(x graph.Value[int64]) graph.Value[int64] { return x.Sub(x.Max()) }
	rows := 3
	_, err := compile(t, testdevice.CPU(t), centred).RunInChunks(t.Context(), exec.Chunks{Source: func(yield func(exec.Piece, error) bool) {
		yield(exec.Piece{"x": exec.ArrayOf(filled(rows, 1))}, nil)
		rows = 0
	}})
	assert.ErrorContains(t, err, "the source gave 3 rows, and then 0")
}

func TestSeveralDevicesShareOutWhatCanBeCut(t *testing.T) {
	dev := must(exec.Open("cpu, cpu"))
	defer dev.Close()
	assert.Equal(t, "cpu,cpu", dev.String())
	var sizes []int
	count := func(rows exec.Piece) error {
		sizes = append(sizes, rows["y"].Values.Len())
		return nil
	}
	require.NoError(t, must(compile(t, dev, cumsum).RunInChunks(t.Context(), exec.Chunks{Sink: count}, x(1, 2, 3, 4, 5))).Close())
	assert.Equal(t, []int{3, 2}, sizes)
	assert.Equal(t, []int64{1, 3, 6}, must(readY(compile(t, dev, cumsum).Start(t.Context(), x(1, 2, 3)).Wait())))
	assert.Equal(t, []int64{1, 2, 3}, run(t, compile(t, dev, func(x graph.Value[int64]) graph.Value[int64] { return x.Sort() }), x(3, 1, 2)))

	for _, name := range []string{"cpu,", "cpu,all", "cpu,gpu"} {
		_, err := exec.Open(name)
		assert.ErrorIs(t, err, exec.ErrInvalid, name)
	}
}

func ExampleSplit() {
	g := graph.New()
	price := graph.Input[float32](g, "price", "n")
	day := graph.Output("day", price.CumMax().Sub(price).ArgMax())

	ctx := context.Background()
	device, _ := exec.Open("auto")
	defer device.Close()
	program, _ := device.Compile(g)
	split, _ := program.Split("price")

	parts := slices.Collect(slices.Chunk([]float32{3, 9, 7, 8, 2, 6, 10, 5}, 3))
	partials := make([]*exec.Partial, len(parts))
	for pass := range split.Passes() {
		if pass > 0 { // Each part learns the peak before it.
			partials, _ = split.Next(ctx, partials...)
		}
		for i, part := range parts { // In any order, anywhere.
			partials[i], _ = split.Run(ctx, partials[i], exec.Chunks{}, exec.Bind(price, part))
		}
	}
	whole, _ := split.Merge(ctx, partials...)
	result, err := split.Finish(ctx, whole)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer result.Close()
	fmt.Println(exec.ReadScalar(result, day))
	// Output: 4 <nil>
}
