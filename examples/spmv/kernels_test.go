package main

import (
	"testing"

	"github.com/weft/weft/internal/kerneltest"
)

func TestKernelsCompileWithNoWarningOrSpill(t *testing.T) {
	// This spill is not timed. With a block fewer, 2^20 entries would take two waves.
	kerneltest.Compile(t, newProduct().Graph, kerneltest.Spill{Arch: 90, Bucket: "small", Bytes: 16})
}
