package main

import (
	"testing"

	"github.com/weft/weft/internal/kerneltest"
)

func TestKernelsCompileWithNoWarningOrSpill(t *testing.T) {
	// As in the benchmark's prune, the spill is faster than a block fewer.
	kerneltest.Compile(t, newPruning().Graph, kerneltest.Spill{Arch: 90, Bucket: "large", Bytes: 16})
}
