package tests

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/planner/chunk"
	"github.com/weft/weft/tests/reference"
)

// compareInChunks is compare for runs that cut the first group of inputs that they can.
func (p program) compareInChunks(builds []build, l layout) error {
	data := l.data(p.inputs)
	builds = slices.Clone(builds)
	for i, b := range builds {
		builds[i].start = func(ctx context.Context, _ ...exec.Binding) (result *exec.Result, err error) {
			err = &exec.ChunkError{Step: "the inputs"}
			for _, names := range chunk.Groups(b.program.Plan().Source) {
				cut, whole := exec.Piece{}, []exec.Binding{}
				for _, in := range p.inputs {
					if a := toArray(data[in.name], l.seed%2 == 0); slices.Contains(names, in.name) {
						cut[in.name] = a
					} else {
						whole = append(whole, exec.BindArray(in.name, a))
					}
				}
				result, err = b.program.RunInChunks(ctx, exec.Chunks{Source: unevenPieces(cut)}, whole...)
				if _, refused := errors.AsType[*exec.ChunkError](err); !refused {
					break
				}
			}
			return result, err
		}
	}
	return p.compare(builds, l)
}

// unevenPieces gives pieces of no rows, one, a few and many. The last holds all that one input has over another.
func unevenPieces(data exec.Piece) iter.Seq2[exec.Piece, error] {
	var counts []int
	for _, a := range data {
		counts = append(counts, convert.Rows(a))
	}
	rows, few := slices.Min(counts), min(3, slices.Min(counts))
	edges := []int{0, 0, min(1, rows), few, few, max(few, rows/2), slices.Max(counts)}
	return func(yield func(exec.Piece, error) bool) {
		for i, end := range edges[1:] {
			piece := exec.Piece{}
			for name, a := range data {
				piece[name] = convert.Slice(a, edges[i], end)
			}
			if !yield(piece, nil) {
				return
			}
		}
	}
}

func TestRandomGraphsAgreeInChunksOrNameAStep(t *testing.T) {
	t.Parallel()
	var tried, agreed atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d of %d graphs ran in chunks", agreed.Load(), tried.Load())
		assert.True(t, t.Failed() || 5*agreed.Load() >= tried.Load(), "too few graphs ran in chunks")
	})
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			on := backends(t, exec.MemoryLimit(512<<20))
			rapid.Check(t, func(t *rapid.T) {
				g := shortRandomProgram(t, anyGraph, shard)
				t.Logf("%vwith %v", g.program, g.fills)
				builds := compile(t, on, g.load(t).Graph)
				tried.Add(1)
				for i, maxLen := range []int{40, 600} {
					l := randomLayout(g.seed+uint64(i), maxLen)
					err := g.compareInChunks(builds, l)
					if refusal, ok := errors.AsType[*exec.ChunkError](err); ok {
						require.NotEmpty(t, refusal.Step)
						return
					}
					if !errors.Is(err, reference.ErrOpen) {
						require.NoError(t, err, "on %v", l)
					}
				}
				agreed.Add(1)
			})
		})
	}
}

var (
	chunkedVectors = with(input{"x", "i32[n]", small}, input{"y", "f32[n]", small}, input{"table", "i32[7]", small})
	chunkedMatrix  = with(input{"x", "i32[r, c]", small}, input{"y", "f32[r]", small}, input{"table", "i32[c]", small})
	chunkedLists   = with(input{"x", "list<i32>", small}, input{"y", "f32[r]", small}, input{"z", "list<i32>", small})
	chunkedNested  = with(input{"x", "list<list<i32>>", small}, input{"y", "f32[r]", small})
)

func TestTheseRunInChunks(t *testing.T) {
	for name, p := range map[string]program{
		"maps":       chunkedVectors.compute("x * 2 + y", "table[x % 7]", "searchsorted(cummax(table), x)", "iota(len(x))", "table + 1"),
		"filters":    chunkedVectors.compute("flatnonzero(x > 1)", "flatnonzero(y[x > 0] > 1)", "y[flatnonzero(x > 1)]", "stack(x, x, axis=1)"),
		"scans":      chunkedVectors.compute("cumsum(y)", "cummax(x[y > 0], exclusive=True)", "cumsum(cummin(x))", "ema(y, 0.5)"),
		"reductions": chunkedVectors.compute("mean(y)", "var(y)", "argmin(y)", "y[argmax(x)]", "any(x > 2)", "len(x[x > 0])", "max(cumsum(x))"),
		"neighbours": chunkedVectors.compute("shift(x, 3, fill=7)", "diff(diff(y))", "diff(x[x > 0])", "argmax(diff(x))",
			"stack(diff(x), diff(x) * 2, axis=1)"),
		"bins":    chunkedVectors.compute("cumsum(diff(bincount(x % 5, 300)))", "histogram(y, 4, 0, 3)", `scatter(table, x % 7, x, op="max")`),
		"repeats": chunkedVectors.compute("repeat(y, x % 3)", "expand(x % 4)"),
		"faults":  chunkedVectors.compute("1 // (cumsum(x * 0 + 1)[x > 0] - 200)", "min(x[x > 99])", "table[x]"),
		"dense rows": chunkedMatrix.compute("sum(x * table, axis=1) + y", "argmax(x, axis=1)", "x - max(x, axis=1, keepdims=True)",
			"cumsum(x, axis=1, reverse=True)", "argwhere(x > 1)", "x[y > 0]", "diff(x, axis=1)", "shift(x, -1)"),
		"columns": chunkedMatrix.compute("cumsum(x, axis=0)", "mean(x, axis=0)", "argmin(x, axis=0)", "shift(x, 1, axis=0)", "cumsum(x)"),
		"lists": chunkedLists.compute("sum(x * z, axis=-1) + y", "argmax(x, axis=-1)", "cumsum(x[x > 0], axis=-1)", "x[y > 0]", "row_ids(x)",
			"shift(x, -2)", "diff(x)", "cummax(x, axis=-1, reverse=True)", "pad(x, 3)", "cumsum(values(x))", "softmax(f32(x), axis=-1)"),
		"nested lists": chunkedNested.compute("sum(x, axis=-1)", "x[y > 0]", "x * y", "lengths(x)", "sum(x)"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			builds := compile(t, backends(t), p.load(t).Graph)
			for _, l := range []layout{{c: 2}, {n: 9, r: 7, c: 3, rows: "random"}, {n: 3000, r: 300, c: 5, rows: "random", seed: 1}} {
				require.NoError(t, p.compareInChunks(builds, l), "%v on %v", p, l)
			}
		})
	}
}

func TestAStepThatNeedsOtherChunksIsNamed(t *testing.T) {
	for step, reason := range map[string]string{
		"x - max(x)":                  "known only after the last chunk",
		"cumsum(x, reverse=True)":     "needs the later chunks first",
		"x[::-1]":                     "the full length",
		"shift(x, -1)":                "looks ahead",
		"x[x]":                        "the full length",
		"take(x, table)":              "may lie in another chunk",
		"sort(x)":                     "chunk",
		"sum(runs(y, x), axis=-1)":    "chunk",
		"reshape(x, (1, -1))":         "its first axis",
		"concat(full(1, i32(0)), x)":  "chunk",
		"cumsum(x / len(x), axis=-1)": "the full length",
	} {
		p := chunkedVectors.compute("fine: x + 1", "stuck: "+step)
		err := p.compareInChunks(compile(t, backends(t), p.load(t).Graph), layout{n: 5})
		refusal, ok := errors.AsType[*exec.ChunkError](err)
		if assert.True(t, ok, "%s gives %v", step, err) {
			assert.Contains(t, refusal.Step, "stuck", step)
			assert.Contains(t, refusal.Reason, reason, step)
		}
	}
}
