package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExplainSaysWhatEachKernelDoes(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": `
inputs: {x: "f32[n]", rows: list<f32>}
steps: {sorted: sort(x), gaps: "rows - max(rows, axis=-1) + argmax(rows, axis=-1)"}
outputs: [sorted, gaps]`})
	text := output(t, "explain p.yaml")
	assert.Contains(t, text, "sort, pass 2 of 4")
	assert.Contains(t, text, "the row's maximum in gaps")
	assert.NotContains(t, text, "(0 B)")
	assert.NotContains(t, text, "index before")
	assert.Equal(t, 1, strings.Count(text, "each pass of a sort"))

	assert.NotContains(t, output(t, "explain p.yaml --size n=100"), "sort, pass", "a short vector needs no radix sort")
}

func TestExplainPrintsTheResultOfAPass(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": `{inputs: {x: "f32[n]"}, steps: {sorted: sort(x)}, outputs: [sorted]}`})
	assert.Regexp(t, `f32\[%\d+\] = sort %\d+ %\d+ +# "sorted"`, output(t, "explain p.yaml --after source"))
	assert.Equal(t, 4, strings.Count(output(t, "explain p.yaml --after sort"), "= radix_rank"))
	assert.Contains(t, output(t, "explain p.yaml --after streams"), "kernel 4 on stream 0 after [0 3]")
}
