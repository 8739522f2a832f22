package exec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
)

func TestParameterTakesItsDefaultUnlessGiven(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		prog := compile(t, dev, above)
		assert.Equal(t, []int64{2}, run(t, prog, x(0, 1, 5), exec.BindArray("limit", exec.ScalarOf[int64](1))))
		assert.Equal(t, []int64{1, 2}, run(t, prog, x(0, 1, 5)))
		assert.Empty(t, run(t, prog, x()))
	})
}

func TestBadBindingsSayWhatIsWrong(t *testing.T) {
	dev := testdevice.CPU(t)
	prog := compile(t, dev, above)
	for want, bindings := range map[string][]exec.Binding{
		"x: invalid argument: the input is missing": {},
		"given twice": {x(1), x(1)},
		`no input is named "z"; the inputs are: x, li`: {exec.BindArray("z", exec.ScalarOf(true))},
		`no output is named "z"`:                       {x(1), exec.Into("z", upload(t, dev, 1))},
		"the data is a 1-dimensional array of f32":     {exec.BindArray("x", exec.ArrayOf([]float32{1}))},
		"the data is a 2-dimensional array of i64":     {exec.BindArray("x", exec.ArrayOf([]int64{1}, 1, 1))},
		"the data is a 1-level list of i64":            {exec.BindArray("x", exec.ListOf([]int64{1}, []int32{0, 1}))},
		"the input is a scalar i64":                    {x(1), exec.BindBuffer("limit", upload(t, dev, 1))},
		"negative dimension":                           {exec.BindArray("x", exec.ArrayOf([]int64{1}, -1, -1))},
		"no whole elements":                            {exec.BindArray("x", exec.Array{})},
		"the buffer is nil":                            {exec.BindBuffer("x", nil)},
		"one stream":                                   {x(1), exec.On(nil)},
	} {
		_, err := prog.Run(t.Context(), bindings...)
		assert.ErrorIs(t, err, exec.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, []int64{0}, run(t, prog, x(1)))
}

func TestLengthsMustAgree(t *testing.T) {
	g := graph.New()
	a, b := graph.Input[int8](g, "a", "n"), graph.Input[int8](g, "b", "n", 2)
	graph.Output("y", a)
	prog, err := testdevice.CPU(t).Compile(g)
	require.NoError(t, err)
	for want, binding := range map[string]exec.Binding{
		"b: dimension n has length 2 here, but length 1 in a":   exec.Bind(b, make([]int8, 4), 2, 2),
		"b: axis 1 has length 3, but is declared as 2":          exec.Bind(b, make([]int8, 3), 1, 3),
		"b: the data has length 3, but the shape [1 2] needs 2": exec.Bind(b, make([]int8, 3), 1, 2),
	} {
		_, err := prog.Run(t.Context(), exec.Bind(a, []int8{1}), binding)
		var fault *exec.Fault
		require.ErrorAs(t, err, &fault)
		assert.Equal(t, exec.BadLength, fault.Cause)
		assert.EqualError(t, err, want)
	}
}

func TestBindInfersTheOneUnknownSize(t *testing.T) {
	g := graph.New()
	pairs, free := graph.Input[int8](g, "pairs", "n", 2), graph.Input[int8](g, "free", "r", "c")
	outs := []graph.Value[int8]{graph.Output("a", pairs), graph.Output("b", free)}
	prog, six := must(testdevice.CPU(t).Compile(g)), make([]int8, 6)
	good := []exec.Binding{exec.Bind(pairs, six), exec.Bind(free, six, 2, -1)}
	for _, res := range []*exec.Result{must(prog.Run(t.Context(), good...)), must(prog.RunInChunks(t.Context(), exec.Chunks{}, good...))} {
		assert.Equal(t, []int{3, 2}, must(exec.ShapeOf(res, outs[0])))
		assert.Equal(t, []int{2, 3}, must(exec.ShapeOf(res, outs[1])))
	}
	for want, binding := range map[string]exec.Binding{
		"needs a multiple of 2":        exec.Bind(pairs, six[:5]),
		"more than one size":           exec.Bind(free, six),
		"cannot tell the unknown size": exec.Bind(free, six[:0], 0, -1),
	} {
		_, err := prog.Run(t.Context(), binding)
		assert.ErrorContains(t, err, want)
	}
}

func TestOffsetsAreCheckedWhereTheyEnter(t *testing.T) {
	dev := testdevice.CPU(t)
	g := graph.New()
	list := graph.Output("y", graph.List[int64](g, "y", 2))
	prog, err := dev.Compile(g)
	require.NoError(t, err)
	values, inner := []int64{7, 8, 9}, []int64{0, 1, 3}
	for want, outer := range map[string][]int64{
		"the offsets lack their first 0":                           {},
		"the offsets start at 1, not at 0, at position 0":          {1, 2},
		"the offsets fall from 2 to 1, at position 2":              {0, 2, 1, 2},
		"the offsets end at 3, not at the length 2, at position 1": {0, 3},
	} {
		_, err := prog.Run(t.Context(), exec.BindList(list, values, outer, inner))
		assert.EqualError(t, err, "y: "+want)
		_, err = dev.Upload(t.Context(), exec.ListOf(values, outer, inner))
		assert.EqualError(t, err, want)
		_, err = dev.List(upload(t, dev, values...), upload(t, dev, outer...), upload(t, dev, inner...))
		assert.EqualError(t, err, want)
	}
}

func TestAnInputThatIsAnOutputDoesNotAliasTheCallersSlices(t *testing.T) {
	testdevice.Each(t, func(t *testing.T, dev *exec.Device) {
		g := graph.New()
		list := graph.Output("y", graph.List[int64](g, "y", 1))
		prog, err := dev.Compile(g)
		require.NoError(t, err)
		values, offsets := []int64{7, 8, 9}, []int32{0, 1, 3}
		res, err := prog.Run(t.Context(), exec.BindList(list, values, offsets))
		require.NoError(t, err)
		clear(values)
		clear(offsets)
		gotValues, gotOffsets, err := exec.ReadList(res, list)
		require.NoError(t, err)
		assert.Equal(t, []int64{7, 8, 9}, gotValues)
		assert.Equal(t, [][]int64{{0, 1, 3}}, gotOffsets)
	})
}

func TestReadingAsTheWrongKindIsAnError(t *testing.T) {
	g := graph.New()
	y := graph.Output("y", graph.Input[int64](g, "x", "n"))
	prog, err := testdevice.CPU(t).Compile(g)
	require.NoError(t, err)
	res, err := prog.Run(t.Context(), x(1))
	require.NoError(t, err)

	_, err = exec.ReadScalar(res, y)
	assert.ErrorIs(t, err, exec.ErrInvalid)
	_, _, err = exec.ReadList(res, y)
	assert.ErrorIs(t, err, exec.ErrInvalid)
	_, err = exec.Elements[float32](must(res.Array("y")))
	assert.ErrorIs(t, err, exec.ErrInvalid)
}
