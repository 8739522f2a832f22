package tests

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/planner"
)

// queries is the grammar of graphs that filter, join, group and order the columns of two tables.
var queries = grammar{
	families: [][]string{
		{"%s[n]", "%s[n]", "%s[n]", "%s[k]", "%s[k]"},
		{"i64[n]", "str[n]", "%s[n]", "i64[k]", "str[k]", "%s[k]"},
	},
	forms: []form{
		{4, flat, "$x[$mask]"},
		{2, flat, "{$x + $like;i64($x) * 99991;$x $compare $like;cumsum($x);sum($x)}"},
		{6, flat, `join($x, {$flat;unique($flat);unique($flat)}{;;, how="left"})`},
		{2, flat, `join(($x, $like), ($flat, $flat){;, how="left"})`},
		{10, flat, "{$x[$index];$x[$index];take($x, $index, fill=0)}"},
		{3, flat, "{isin($x, $flat);$x[isin($like, $flat)];isin(($x, $like), ($like, $x))}"},
		{3, flat, "{unique($x);unique(($x, $like));unique_counts($x)}"},
		{4, flat, "group_by($x, $like)"},
		{6, lists, "{lengths($x);{sum;min;max;any}($x, axis=-1);flatten($x);$x[:, {0;-1}]}"},
		{3, flat, "argsort(($x, $like){;, descending=(True, False)}){;[:3]}"},
		{2, flat, "repeat($x, iota(len($x)) % {3;9})"},
	},
	loops: true,
}

func TestRandomQueries(t *testing.T) {
	t.Parallel()
	var tried, settled atomic.Int64
	t.Cleanup(func() {
		assert.True(t, t.Failed() || 10*settled.Load() >= 7*tried.Load(), "too few runs prove anything")
	})
	for shard := range uint64(shards / 2) {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			on := backends(t, exec.MemoryLimit(512<<20))
			rapid.Check(t, func(t *rapid.T) {
				g := shortRandomProgram(t, queries, shard)
				r := random(g.seed, "sizes")
				layouts := []layout{{n: r.IntN(9), k: r.IntN(9), seed: g.seed}, {n: 200 + r.IntN(900), k: r.IntN(40), seed: r.Uint64()}}
				tried.Add(int64(len(layouts)))
				settled.Add(int64(g.check(t, on, layouts, func(o *planner.Options) { o.Limits.BadHash = g.seed%4 == 0 }, asOnAGPU(g.seed%3 > 0))))
			})
		})
	}
}

// asOnAGPU has the CPU take a GPU's choices between more launches and more work, if wanted.
func asOnAGPU(wanted bool) exec.CompileOption {
	return func(o *planner.Options) { o.Limits.SlowLaunches = o.Limits.SlowLaunches || wanted }
}
