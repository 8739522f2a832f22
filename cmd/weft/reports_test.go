package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/cmd/weft/internal/report"
)

func TestExplainGivesStepsBytesAndCuts(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred})
	e := decoded[report.Explanation](t, output(t, "explain p.yaml --size n=4000 --json"))
	assert.Equal(t, []int{2, 1, 1}, []int{e.Launches, e.HostSyncs, e.Streams})
	assert.Greater(t, e.UnfusedLaunches, e.Launches)
	assert.Greater(t, e.UnfusedBytes, e.Bytes)
	require.Len(t, e.Kernels, 2)
	second := e.Kernels[1]
	assert.Equal(t, []string{"moved", "at"}, second.Steps)
	assert.ElementsMatch(t, []report.Value{{Name: "x", From: -1, Bytes: 16000}, {Name: "middle", Part: "the maximum", Bytes: 4}}, second.Reads)
	require.Len(t, second.Cuts, 1)
	assert.Contains(t, second.Cuts[0].Reason, "broadcast")

	text := output(t, "explain p.yaml --size n=1024")
	assert.Contains(t, text, "x (4.0 KiB)")
	assert.Contains(t, text, "at (up to 8.0 KiB)")
	assert.Contains(t, text, "the maximum in middle from kernel 0: "+second.Cuts[0].Reason)

	unfused := decoded[report.Explanation](t, output(t, "explain p.yaml --no-fuse --json"))
	assert.Equal(t, e.UnfusedLaunches, unfused.Launches)
	assert.Equal(t, 2, strings.Count(output(t, "explain p.yaml --cuda"), "// ==== kernel"))
}

func TestSizesThatAreNotGivenMakeEachInputLarge(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": `
inputs: {row: "f32[n]", grid: "f32[m, n]", points: "f32[k, 4]", rows: list<list<i8>>}
outputs: [row]`})
	sizes := decoded[report.Explanation](t, output(t, "explain p.yaml --json")).Sizes
	assert.Equal(t, report.Sizes{"m": 1 << 12, "n": 1 << 12, "k": 1 << 22, "rows": 1 << 24}, sizes)
	sizes = decoded[report.Explanation](t, output(t, "explain p.yaml --json --size n=8,rows=0")).Sizes
	assert.Equal(t, report.Sizes{"m": 1 << 21, "n": 8, "k": 1 << 22, "rows": 0}, sizes)
}

func TestDOTHasAClusterForEachKernelAndKeepsTextAsText(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred})
	text := output(t, "explain p.yaml --dot")
	assert.Equal(t, 2, strings.Count(text, "subgraph cluster_"))
	assert.Equal(t, 1, strings.Count(text, "tooltip="), "one cut")
	assert.Contains(t, text, `label="<b>\"centred\"</b>, for n`)
}

func TestAProfileCountsWhatThePlanSays(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": centred})
	p := decoded[report.Profile](t, output(t, "profile p.yaml --size n=4000 --json --trace t.json --html r.html"))
	assert.Equal(t, []int{p.Plan.Launches, p.Plan.UnfusedLaunches, p.Plan.HostSyncs}, []int{p.Launches, p.UnfusedLaunches, p.HostSyncs})
	assert.Equal(t, []string{"x"}, p.Random)
	assert.Len(t, p.Kernels, 2)
	assert.Positive(t, p.Time)

	phases := map[string]int{}
	for _, event := range decoded[struct{ TraceEvents []struct{ Ph string } }](t, contents(t, "t.json")).TraceEvents {
		phases[event.Ph]++
	}
	assert.Equal(t, map[string]int{"X": p.Launches + p.UnfusedLaunches, "M": 2 + p.Streams + p.Unfused.Streams}, phases)

	page := contents(t, "r.html")
	assert.Equal(t, p.Launches+p.UnfusedLaunches, strings.Count(page, `<g class="kernel"`))
	assert.Equal(t, p.Launches+p.UnfusedLaunches, strings.Count(page, `<div class="bar"`))
	assert.Contains(t, page, "fused: 2 launches")
	assert.Contains(t, page, "in middle from kernel 0")
	for _, unwanted := range []string{"<b>", "<script", "src=", "href=", "ZgotmplZ"} {
		assert.NotContains(t, page, unwanted)
	}
}

func TestAProfileOnTheCPUKeepsThePlanApartFromWhatItMeasured(t *testing.T) {
	inScratch(t, nil)
	text := output(t, "profile examples/drawdown.yaml --in examples/prices.csv --device cpu")
	assert.Regexp(t, `^drawdown, for n = 10\n\nGPU plan, not run here +fused +unfused\n  launches +1 +[2-9]\n`, text)
	assert.Regexp(t, `Measured on cpu +fused +unfused\n  kernels run +1 `, text)
}

func TestRandomListsOfVectorsHaveTheirDimension(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": "inputs: {x: 'list<f32[d]>'}\nsteps: {y: 'sum(x, axis=1)'}\noutputs: [y]", "x.json": "[[[1, 2, 3]], []]"})
	assert.Contains(t, output(t, "profile p.yaml --device cpu --size x=1000,d=7"), "for d = 7, x = 1,000, with random x")
	assert.Contains(t, output(t, "profile p.yaml --device cpu --in x=x.json"), "for d = 3, x = 1\n")
}

func TestRandomListsAreWellFormedAtAnySize(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": "inputs: {x: list<list<f16>>, k: i8}\nsteps: {y: 'sum(x, axis=-1) * k'}\noutputs: [y]"})
	for _, size := range []string{"0", "1", "5000"} {
		assert.Contains(t, output(t, "profile p.yaml --device cpu --size x="+size), "with random x, k")
	}
}
