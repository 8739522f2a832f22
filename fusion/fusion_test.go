package fusion_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/plantest"
	"github.com/weft/weft/planner"
)

// fuse returns the verified kernels of steps, lowered for large inputs.
func fuse(t *testing.T, request fusion.Request, steps ...string) *fusion.Result {
	t.Helper()
	m := planner.New(plantest.Module(t, steps...), planner.Options{Unfused: request.Unfused}).Module
	request.Outputs, request.Checks, request.Builder = m.Outputs, m.Checks, ir.BuilderAfter(m.Nodes())
	result := fusion.Fuse(request)
	for _, p := range result.Programs {
		require.NoError(t, p.Verify())
	}
	return result
}

func programs(t *testing.T, steps ...string) []*fusion.Program {
	t.Helper()
	return fuse(t, fusion.Request{}, steps...).Programs
}

// count returns how many instructions of some code a program has.
func count(p *fusion.Program, code fusion.Code) (n int) {
	for in := range p.All() {
		if in.Code == code {
			n++
		}
	}
	return n
}

func TestUnfusedCompactionIsFlagScanAndScatter(t *testing.T) {
	var names []string
	for _, p := range fuse(t, fusion.Request{Unfused: true}, "result: argwhere(m > 0.5)").Programs {
		names = append(names, p.Name)
	}
	assert.Equal(t, []string{"weft_map", "weft_count", "weft_scatter"}, names)
}

func TestChainsAndSiblingsShareOneKernel(t *testing.T) {
	for name, steps := range map[string][]string{
		"filter to filter":      {"_kept: x[x > 0]", "result: _kept[_kept < 1]"},
		"scan to filter":        {"result: x[cumsum(x) > 1]"},
		"diff after a filter":   {"result: diff(x[x > 0])"},
		"shift after a scan":    {"result: shift(cumsum(x), 2)"},
		"last of a scan":        {"result: cumsum(x)[-1]"},
		"rows after a filter":   {"result: sum(rows[rows > 0], axis=-1)"},
		"argmax after a filter": {"result: argmax(rows[rows > 0], axis=-1)"},
		"rows after a scan":     {"result: max(cumsum(m, axis=0), axis=0)"},
		"siblings of any kind":  {"a: sum(x)", "b: cummax(y)", "c: x[y > 0]", "d: x * y", "e: histogram(x, 8, 0, 1)"},
	} {
		assert.Len(t, programs(t, steps...), 1, name)
	}
}

func TestOppositeScansTakeTwoKernelsWithAllThatFollows(t *testing.T) {
	assert.Len(t, programs(t, "result: sum(minimum(cummax(x), cummax(x, reverse=True)) - x)"), 2)
	assert.Len(t, programs(t, "result: sum(cumsum(x) * cumprod(y, reverse=True))"), 2)
	assert.Len(t, programs(t, "result: sum(exp(cumsum(x)) + 2 * cumsum(y, reverse=True))"), 2)
}

func TestEveryCutSaysWhy(t *testing.T) {
	for step, reason := range map[string]string{
		"x - mean(x)":                       "broadcast back",
		"m - max(m, axis=0)":                "broadcast back",
		"cumsum(x)[i]":                      "index before the scan",
		"shift(cumsum(x), -1)":              "a shift of 1 to 4",
		"searchsorted(cumsum(x), z)":        "searched",
		"cumsum(cumsum(x), reverse=True)":   "another direction",
		"cumsum(sum(rows, axis=-1))":        "each row",
		"iota(count_nonzero(x))":            "length of the next kernel",
		"bincount(i, len(x))":               "cleared",
		"sum(flatten(argwhere(m)) * 2) + 1": "only in memory",
		"sort(text)":                        "each pass of a sort",
		"sum(sort(text))":                   "a sort writes its result",
	} {
		kernels := programs(t, "result: "+step)
		assert.Contains(t, fmt.Sprint(kernels[len(kernels)-1].Cuts), reason, step)
	}
}

func TestCheapValuesAreComputedAgainAndExpensiveOnesStored(t *testing.T) {
	storesAnArray := func(value string) bool {
		buffers := fuse(t, fusion.Request{}, "_v: "+value, "result: _v / sum(_v)").Buffers
		return slices.ContainsFunc(buffers, func(b *fusion.Buffer) bool { return b.Role == fusion.Temporary && b.Bound != nil })
	}
	assert.False(t, storesAnArray("x * 2 + 1"))
	assert.True(t, storesAnArray("sin(x) * cos(y)"))
}

func TestAFilterTakesRanksOnlyToStore(t *testing.T) {
	assert.Zero(t, count(programs(t, "result: sum(x[x > 0])")[0], fusion.Rank))
	assert.Equal(t, 1, count(programs(t, "a: x[x > 0]", "b: y[x > 0]")[0], fusion.Rank))
}

func TestAPayloadIsReadOnlyWhereItIsKept(t *testing.T) {
	p := programs(t, "result: wide[x > 0]")[0]
	reads := func(in *fusion.Instr) bool {
		return in.Buffer != nil && in.Buffer.Role == fusion.Input && in.Type.Size() == 16
	}
	assert.False(t, slices.ContainsFunc(p.Items, reads))
	assert.True(t, slices.ContainsFunc(p.Compacted[0].Body, reads))
}

func TestASliceIsALoadAndAnIndexAGather(t *testing.T) {
	assert.Zero(t, count(programs(t, "result: x[3:] * 2")[0], fusion.Gather))
	assert.Equal(t, 1, count(programs(t, "result: x[i] * 2")[0], fusion.Gather))
}

func TestACheckUnderAFilterTakesRanksOnlyForAnExactPosition(t *testing.T) {
	const step = "result: sum(1 // i[i >= 0])"
	quick, exact := fuse(t, fusion.Request{}, step), fuse(t, fusion.Request{Exact: true}, step)
	assert.Zero(t, count(quick.Programs[0], fusion.Rank))
	assert.Equal(t, map[int]bool{0: true}, quick.Inexact)
	assert.Equal(t, 1, count(exact.Programs[0], fusion.Rank))
	assert.Empty(t, exact.Inexact)
}

func TestEmptyRowsAreSkippedOnlyIfNothingReadsTheirResults(t *testing.T) {
	skips := func(steps ...string) bool {
		steps = append([]string{"_top: max(rows, axis=-1, initial=0)", "gaps: rows - _top"}, steps...)
		return slices.ContainsFunc(programs(t, steps...), func(p *fusion.Program) bool { return p.Rows != nil && p.Rows.SkipEmpty })
	}
	assert.True(t, skips())
	assert.False(t, skips("tops: _top"))
	assert.False(t, skips("running: cumsum(_top)"))
}

func TestVerifyRefusesAValueOfAnotherScope(t *testing.T) {
	p := programs(t, "result: x * 2")[0]
	p.Final, p.Items = p.Items[len(p.Items)-1:], p.Items[:len(p.Items)-1]
	p.Final[0].Scope = fusion.InFinal
	assert.ErrorContains(t, p.Verify(), "another scope")
}
