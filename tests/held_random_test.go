package tests

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/planner"
)

// rowChains makes graphs that stay within the rows of a matrix, but for a few steps that must end a kernel.
var rowChains = grammar{
	families: [][]string{
		{"%s[r, c]", "%s[r, c]", "%s[r, 1]", "%s[c]", "%s"},
		{"%s[r, c]", "%s[r, c]"},
		{"%s[r, 2, c]", "%s[r, 2, c]", "%s[r, 1, c]", "%s[c]"},
	},
	forms: []form{
		{6, shaped, "$x {+;-;*;>;==} {$like;$any;$array}"},
		{3, shaped, "{where($mask, $x, {$any;$array;$literal});$type($x);maximum($x, $array)}"},
		{1, integers, "$x {//;%} $array"},
		{8, shaped, "$x {-;+;>=} {max;min;sum;argmax;argmin;count_nonzero}($like" + perRow + ")"},
		{4, shaped, "{max;min;sum;prod;argmax;any}($x, axis=-1{;, keepdims=True;, keepdims=True})"},
		{2, shaped, "{softmax($x, axis=-1);logsumexp($x, axis=-1);var($x, axis=-1)}"},
		{6, shaped, "{cumsum;cummin;cummax;cumprod}($x, axis=-1{;;, exclusive=True}{;, reverse=True}{;;;, initial=$fill})"},
		{2, shaped, "scan($affine, (i32($x) | 1, i32($like)), identity=(1, 0), axis=-1{;, exclusive=True}{;, reverse=True})"},
		{1, shaped, "$x + reduce($keepLast, $like + False, identity=0" + perRow + ")"},
		{3, shaped, "shift($x, {1;2;-1;-3;33;$count}{;, fill=$fill})"},
		{1, shaped, "diff($x)"},
		{4, shaped, "take_along_axis($x, {argmax($like" + perRow + ");argsort($like);ranks($x) // 2;i64($like) % 3}{;;, fill=$fill})"},
		{2, shaped, "take($x, {0;-1;argmin($flat)}, axis=-1)"},
		{5, shaped, "{sort;argsort}($x{;, descending=True})"},
		{4, shaped, "topk($x, {1;3;40;300;$count})"},
		{3, shaped, "{sum($x);max($x, axis=0);cumsum($x, axis=0);$x[$mask];$x[$perRow $compare $literal];$x[::-1];flatten($x)}"},
	},
}

// ownerWidths lie on both sides of each width at which a back end changes how it holds a row, up to a block's.
var ownerWidths = append(around(1, 4, 8, 12, 16, 32, 96, 256, 512), 2048, 2049, 4096, 4097)

// limitedTo holds rows no wider than width, and moves elements only in those of half that. So small data reaches the plans
// for rows that are too long, and those that hold the rows of only some steps.
func limitedTo(width int64) exec.CompileOption {
	return func(o *planner.Options) {
		o.Limits.HeldWidth, o.Limits.SharedBytes = min(o.Limits.HeldWidth, width), min(o.Limits.SharedBytes, 4*width)
	}
}

func TestHeldRandomGraphs(t *testing.T) {
	t.Parallel()
	var tried, settled atomic.Int64
	t.Cleanup(func() {
		assert.True(t, t.Failed() || 10*settled.Load() >= 8*tried.Load(), "too few runs prove anything")
	})
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			on := backends(t, exec.MemoryLimit(512<<20))
			rapid.Check(t, func(t *rapid.T) {
				g := shortRandomProgram(t, rowChains, shard)
				r := random(g.seed, "widths")
				layouts := []layout{{r: r.IntN(6), c: r.IntN(20), seed: g.seed}}
				widths := ownerWidths
				if *large {
					widths = slices.Concat(widths, around(1<<14, 1<<16, 1<<17))
				}
				for range 2 {
					c := oneOf(r, widths...)
					layouts = append(layouts, layout{r: 1 + r.IntN(3+3000/max(c, 1)), c: c, seed: r.Uint64()})
				}
				tried.Add(int64(len(layouts)))
				settled.Add(int64(g.check(t, on, layouts, limitedTo(oneOf[int64](r, 32, 1<<30, 1<<30, 1<<30)))))
			})
		})
	}
}
