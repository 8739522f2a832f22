package tests

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/tests/reference"
)

var graphs = flag.Int("graphs", 160, "how many random graphs to try on each back end")

// shards is how many random graphs are tried at once. It is fixed, so that a seed means the same on any machine.
const shards = 16

func TestMain(m *testing.M) {
	setFlag("rapid.seed", "1")
	setFlag("rapid.nofailfile", "true")
	flag.Parse()
	setFlag("rapid.checks", strconv.Itoa((*graphs+shards-1)/shards))
	os.Exit(m.Run())
}

func setFlag(name, value string) {
	if err := flag.Set(name, value); err != nil {
		panic(err)
	}
}

func TestRandomGraphs(t *testing.T) {
	t.Parallel()
	var tried, settled atomic.Int64
	t.Cleanup(func() {
		if t.Failed() {
			return // shrinking has swamped the counts
		}
		t.Logf("%d of %d runs had one right answer, and were compared", settled.Load(), tried.Load())
		assert.GreaterOrEqual(t, 10*settled.Load(), 9*tried.Load(), "too few runs prove anything")
	})
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			on := backends(t, exec.MemoryLimit(512<<20)) // far more than any result that is compared
			rapid.Check(t, func(t *rapid.T) {
				// Every shard starts from the same seed. Each goes its own way by drawing more.
				for range shard {
					rapid.Uint64().Draw(t, "skip")
				}
				g, layouts := randomCase(t, shard)
				tried.Add(int64(len(layouts)))
				settled.Add(int64(g.check(t, on, layouts, tileAllPairs, tabulateAll)))
			})
		})
	}
}

// Under a tight limit a run is cut into chunks, or gives its outputs less memory at first. It must still
// be right, or say that memory ran out.
func TestRandomGraphsUnderMemoryLimits(t *testing.T) {
	t.Parallel()
	var tried, agreed atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d of %d runs fitted, whole or in chunks", agreed.Load(), tried.Load())
		assert.True(t, t.Failed() || 2*agreed.Load() >= tried.Load(), "too few runs fitted")
	})
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			on := backends(t, exec.MemoryLimit(16<<10<<(shard%4)))
			rapid.Check(t, func(t *rapid.T) {
				g := shortRandomProgram(t, anyGraph, shard)
				layouts := []layout{randomLayout(g.seed, 3000), randomLayout(g.seed+1, 12_000)}
				tried.Add(int64(len(layouts)))
				agreed.Add(int64(g.check(t, on, layouts)))
			})
		})
	}
}

// shortRandomProgram has few steps: the longer a graph, the likelier that one cannot run in chunks.
func shortRandomProgram(t *rapid.T, language grammar, shard uint64) *generator {
	genes := rapid.SliceOfNDistinct(rapid.Uint32Range(0, 0xfff), 1, 6, rapid.ID).Draw(t, "genes")
	return language.randomProgram(random(shard, rapid.SliceOfN(rapid.Uint16(), 3, 3).Draw(t, "seeds")).Uint64(), genes)
}

func randomCase(t *rapid.T, shard uint64) (*generator, []layout) {
	genes := rapid.SliceOfNDistinct(rapid.Uint32Range(0, 0xfff), 1, 14, rapid.ID).Draw(t, "genes")
	// rapid favours small numbers, so one alone would often repeat.
	seeds := rapid.SliceOfN(rapid.Uint16(), 3, 3).Draw(t, "seeds")
	seed := random(shard, seeds).Uint64()
	layouts := []layout{}
	for i, maxLen := range []int{40, 2100, 20_000} {
		if shrink := rapid.Float64Range(0, 1).Draw(t, "size"); i == 0 || shrink > 0 {
			layouts = append(layouts, randomLayout(seed+uint64(i), maxLen))
		}
	}
	// The smallest comes last too, since a run must not depend on what a larger one left behind.
	return anyGraph.randomProgram(seed, genes), append(layouts, layouts[0])
}

// randomLayout returns a layout of about maxLen elements or fewer, often at a boundary, and sometimes
// with one axis empty however long the others are.
func randomLayout(seed uint64, maxLen int) layout {
	r := random(seed, "layout")
	size := func(maxLen int) int {
		boundaries := slices.DeleteFunc(slices.Clone(tileSizes), func(n int) bool { return n > maxLen })
		return oneOf(r, r.IntN(maxLen+1), r.IntN(maxLen+1), oneOf(r, boundaries...))
	}
	l := layout{n: size(maxLen), r: size(oneOf(r, 9, maxLen/16, maxLen/2)), rows: oneOf(r, slices.Sorted(maps.Keys(rowShapes))...), seed: seed}
	l.c, l.k = size(maxLen/max(l.r, 1)), size(min(maxLen, 300))
	if r.IntN(6) == 0 {
		*oneOf(r, &l.n, &l.r, &l.c, &l.k) = 0
	}
	return l
}

// check compares the program with the reference on each layout, and returns on how many that was possible.
func (g *generator) check(t cleaner, on []backend, layouts []layout, options ...exec.CompileOption) (settled int) {
	t.Logf("%vwith %v", g.program, g.fills)
	builds := compile(t, on, g.load(t).Graph, options...)
	for _, l := range layouts {
		// Memory is set aside by bounds, which for a broadcast against a filter can be far too high.
		if err := g.compare(builds, l); !errors.Is(err, reference.ErrOpen) && !errors.Is(err, exec.ErrOutOfMemory) {
			require.NoError(t, err, "on %v", l)
			settled++
		}
	}
	return settled
}
