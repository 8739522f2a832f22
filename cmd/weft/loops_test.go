package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const halving = `
inputs: {x: "f32[n]"}
steps:
  halve: {state: {y: x}, while: turn < 7, next: {y: y / 2}}
  y: halve.y
outputs: [y]`

func TestExplainShowsALoopsBodyAndItsLaunches(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": halving})
	large := output(t, "explain p.yaml")
	assert.Contains(t, large, "loop halve\n  body     kernels 1\n  launches 2 a turn, under a CUDA graph's while node")
	assert.Contains(t, large, "in each turn of halve")
	assert.Contains(t, output(t, "explain p.yaml --size n=100"), "one resident kernel")
	assert.Contains(t, output(t, "explain p.yaml --size n=100 --cuda"), "weft_loop(")
	assert.Contains(t, output(t, "explain p.yaml --dot"), "digraph")
}

func TestProfileCountsALoopsTurns(t *testing.T) {
	inScratch(t, map[string]string{"p.yaml": halving})
	text := output(t, "profile p.yaml --size n=100 --device cpu")
	assert.Contains(t, text, "7 calls in halve")
	assert.Regexp(t, `halve +7 +1\n`, text)
}
