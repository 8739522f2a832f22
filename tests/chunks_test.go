package tests

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weft/weft/arrowio"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/planner/chunk"
	"github.com/weft/weft/tests/reference"
)

// cutRun runs a program on the pieces of some inputs, and all of the others.
type cutRun func(ctx context.Context, p *exec.Program, pieces []exec.Piece, whole []exec.Binding) (*exec.Result, error)

func inChunks(ctx context.Context, p *exec.Program, pieces []exec.Piece, whole []exec.Binding) (*exec.Result, error) {
	return p.RunInChunks(ctx, exec.Chunks{Source: sourceOf(pieces...)}, whole...)
}

func sourceOf(pieces ...exec.Piece) iter.Seq2[exec.Piece, error] {
	return func(yield func(exec.Piece, error) bool) {
		for _, piece := range pieces {
			if !yield(piece, nil) {
				return
			}
		}
	}
}

// inParts runs each piece as a part, the last first, and takes every partial through its Arrow form. A part's fault is
// that of its own rows, and inputs of different lengths make no part, so for those it gives what chunks do.
func inParts(ctx context.Context, p *exec.Program, pieces []exec.Piece, whole []exec.Binding) (*exec.Result, error) {
	split, err := p.Split(slices.Collect(maps.Keys(pieces[0]))...)
	if err != nil {
		return nil, err
	}
	parts := make([]*exec.Partial, len(pieces))
	for pass := range split.Passes() {
		if pass > 0 {
			if parts, err = split.Next(ctx, parts...); err != nil {
				return nil, err
			}
		}
		for i, piece := range slices.Backward(pieces) {
			if parts[i], err = split.Run(ctx, parts[i], exec.Chunks{Source: sourceOf(piece)}, whole...); err != nil {
				if _, inOrder := inChunks(ctx, p, pieces, whole); inOrder != nil {
					err = inOrder
				}
				return nil, err
			}
			if parts[i], err = throughArrow(parts[i]); err != nil {
				return nil, err
			}
		}
	}
	tail, err := split.Merge(ctx, parts[2:]...)
	if err != nil {
		return nil, err
	}
	all, err := split.Merge(ctx, parts[0], parts[1], tail)
	if err != nil {
		return nil, err
	}
	return split.Finish(ctx, all, whole...)
}

func throughArrow(p *exec.Partial) (*exec.Partial, error) {
	data, err := arrowio.MarshalPartial(p)
	if err != nil {
		return nil, err
	}
	return arrowio.UnmarshalPartial(data)
}

// compareInChunks is compare for runs in chunks and in parts.
func (p program) compareInChunks(builds []build, l layout) error {
	if err := p.compareCut(builds, l, inChunks); err != nil {
		return err
	}
	if err := p.compareCut(builds[:1], l, inParts); err != nil {
		return fmt.Errorf("in parts: %w", err)
	}
	return nil
}

// compareCut is compare for runs that cut the first group of inputs that they can.
func (p program) compareCut(builds []build, l layout, run cutRun) error {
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
				result, err = run(ctx, b.program, unevenPieces(cut, l.seed), whole)
				if _, refused := errors.AsType[*exec.ChunkError](err); !refused {
					break
				}
			}
			return result, err
		}
	}
	return p.compare(builds, l)
}

// unevenPieces gives pieces of no rows, one, a few and a random number. The last holds all that one input has over another.
func unevenPieces(data exec.Piece, seed uint64) (pieces []exec.Piece) {
	var counts []int
	for _, a := range data {
		counts = append(counts, convert.Rows(a))
	}
	rows, few := slices.Min(counts), min(3, slices.Min(counts))
	edges := []int{0, 0, min(1, rows), few, few, few + rand.New(rand.NewPCG(seed, 0)).IntN(rows-few+1), slices.Max(counts)}
	for i, end := range edges[1:] {
		piece := exec.Piece{}
		for name, a := range data {
			piece[name] = convert.Slice(a, edges[i], end)
		}
		pieces = append(pieces, piece)
	}
	return pieces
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

// severalDevices opens the CPU three times or, if the tests use the GPU, that twice and the CPU.
func severalDevices(t *testing.T) backend {
	list := "cpu,cpu,cpu"
	if slices.ContainsFunc(backends(t), func(b backend) bool { return b.name == "gpu" }) {
		list = "cuda:0,cpu,cuda:0"
	}
	device, err := exec.Open(list)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return backend{list, device}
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
		"bins":  chunkedVectors.compute("cumsum(diff(bincount(x % 5, 300)))", "histogram(y, 4, 0, 3)", `scatter(table, x % 7, x, op="max")`),
		"top-k": chunkedVectors.compute("topk(x, 5)[0]", "topk(y[x > 0], 4, largest=False)[1]", "y[topk(x, 700)[1]]"),
		"two passes": chunkedVectors.compute("x - max(x, initial=0)", "cumsum(x * len(x))", "bincount(x % 5, 5)[x % 5]",
			"bincount(abs(x), max(abs(x), initial=0) + 1)", "sum(y[x > sum(x) // 1000])"),
		"three passes":         chunkedVectors.compute("centred: x - max(x, initial=0)", "cummax(cumsum(centred) - sum(centred))"),
		"faults in two passes": chunkedVectors.compute("table[x - min(x, initial=0)]", "1 // (x + sum(x) * 0)"),
		"repeats":              chunkedVectors.compute("repeat(y, x % 3)", "expand(x % 4)"),
		"faults":               chunkedVectors.compute("1 // (cumsum(x * 0 + 1)[x > 0] - 200)", "min(x[x > 99])", "table[x]"),
		"dense rows": chunkedMatrix.compute("sum(x * table, axis=1) + y", "argmax(x, axis=1)", "x - max(x, axis=1, keepdims=True)",
			"cumsum(x, axis=1, reverse=True)", "argwhere(x > 1)", "x[y > 0]", "diff(x, axis=1)", "shift(x, -1)"),
		"columns": chunkedMatrix.compute("cumsum(x, axis=0)", "mean(x, axis=0)", "argmin(x, axis=0)", "shift(x, 1, axis=0)", "cumsum(x)",
			"x - sum(x, axis=0)"),
		"lists": chunkedLists.compute("sum(x * z, axis=-1) + y", "argmax(x, axis=-1)", "cumsum(x[x > 0], axis=-1)", "x[y > 0]", "row_ids(x)",
			"shift(x, -2)", "diff(x)", "cummax(x, axis=-1, reverse=True)", "pad(x, 3)", "cumsum(values(x))", "softmax(f32(x), axis=-1)"),
		"nested lists": chunkedNested.compute("sum(x, axis=-1)", "x[y > 0]", "x * y", "lengths(x)", "sum(x)"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			builds := compile(t, append(backends(t), severalDevices(t)), p.load(t).Graph)
			for _, l := range []layout{{c: 2}, {n: 9, r: 7, c: 3, rows: "random"}, {n: 3000, r: 300, c: 5, rows: "random", seed: 1}} {
				require.NoError(t, p.compareInChunks(builds, l), "%v on %v", p, l)
			}
		})
	}
}

func TestAStepThatNeedsOtherChunksIsNamed(t *testing.T) {
	for step, reason := range map[string]string{
		"cumsum(x, reverse=True)":    "needs the later chunks first",
		"x[::-1]":                    "the full length",
		"shift(x, -1)":               "looks ahead",
		"x[x]":                       "the full length",
		"take(x, table)":             "may lie in another chunk",
		"sort(x)":                    "chunk",
		"sum(runs(y, x), axis=-1)":   "chunk",
		"reshape(x, (1, -1))":        "its first axis",
		"concat(full(1, i32(0)), x)": "chunk",
		"shift(x, max(x))":           "the full length",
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
