package exec_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
	"github.com/weft/weft/primitives"
)

var huge = flag.String("huge", "", "test 2^33 elements on this device, cpu or cuda, which needs 56 GiB")

const (
	hugeLen = 1 << 33
	// The input is zero but for these places.
	earlyOne  = 5
	lateOne   = 1<<32 + 7
	lateLeast = hugeLen - 3 // -2
)

// evaluate returns the output of a graph over one input, which stays on the device.
func evaluate(t testing.TB, dev *exec.Device, in *exec.Buffer, y func(x graph.Value[int8]) graph.Expr) *exec.Buffer {
	t.Helper()
	g := graph.New()
	graph.Output("y", y(graph.Input[int8](g, "x", "n")).Node())
	prog, err := dev.Compile(g)
	require.NoError(t, err)
	defer prog.Close()
	res, err := prog.Run(t.Context(), exec.BindBuffer("x", in))
	require.NoError(t, err)
	defer res.Close()
	out, err := res.Buffer("y")
	require.NoError(t, err)
	return out
}

func TestPositionsPast32Bits(t *testing.T) {
	if *huge == "" {
		t.Skip("needs -huge")
	}
	dev, err := exec.Open(*huge)
	require.NoError(t, err)
	defer dev.Close()
	data := make([]int8, hugeLen)
	data[earlyOne], data[lateOne], data[lateLeast] = 1, 1, -2
	in, err := dev.Upload(t.Context(), exec.ArrayOf(data))
	require.NoError(t, err)

	type vector = graph.Value[int8]
	lastAxis := graph.Axis(-1)
	// Each large result is checked whole, by the places where it changes or is not zero.
	changes := func(x vector) graph.Expr { return primitives.FlatNonzero(x.Diff()) }
	nonzero := func(x vector) graph.Expr { return primitives.FlatNonzero(x) }
	for _, c := range []struct {
		name    string
		y, then func(vector) graph.Expr
		want    []int64
	}{
		{"argmin", func(x vector) graph.Expr { return x.ArgMin() }, nil, []int64{lateLeast}},
		{"flatnonzero", nonzero, nil, []int64{earlyOne, lateOne, lateLeast}},
		{"argmin of one row", func(x vector) graph.Expr { return x.Reshape(1, -1).ArgMin(lastAxis) }, nil, []int64{lateLeast}},
		{"argmin of two rows", func(x vector) graph.Expr { return x.Reshape(2, -1).ArgMin(lastAxis) }, nil, []int64{0, lateLeast - hugeLen/2}},
		{"argmin of 2^32 rows", func(x vector) graph.Expr { return graph.Cast[int8](x.Reshape(-1, 2).ArgMin(lastAxis)) }, nonzero, []int64{lateLeast / 2}},
		{"sums of 2^33 rows", func(x vector) graph.Expr { return x.Reshape(-1, 1).Sum(lastAxis, graph.As(graph.I8)) }, nonzero, []int64{earlyOne, lateOne, lateLeast}},
		{"cumsum", func(x vector) graph.Expr { return x.CumSum(graph.As(graph.I8)) }, changes, []int64{earlyOne - 1, lateOne - 1, lateLeast - 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := evaluate(t, dev, in, c.y)
			defer out.Close()
			if c.then != nil {
				out = evaluate(t, dev, out, c.then)
				defer out.Close()
			}
			got, err := exec.Download[int64](out)
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}

// BenchmarkHugeArgMin shows what 64-bit positions cost.
func BenchmarkHugeArgMin(b *testing.B) {
	dev, g := testdevice.GPU(b), graph.New()
	graph.Output("y", graph.Input[int8](g, "x", "n").ArgMin())
	prog, err := dev.Compile(g)
	require.NoError(b, err)
	for name, n := range map[string]int{"2^28": 1 << 28, "2^33": hugeLen} {
		in, err := dev.Upload(b.Context(), exec.ArrayOf(make([]int8, n)))
		require.NoError(b, err)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(n))
			loop(b, prog, exec.BindBuffer("x", in))
		})
	}
}
