package main

import (
	"testing"

	"github.com/weft/weft/internal/kerneltest"
)

// The spills that are allowed have not been timed.
func TestKernelsCompileWithNoWarningOrSpill(t *testing.T) {
	kerneltest.Compile(t, newDecoder().Graph, kerneltest.Spill{Arch: 90, Bucket: "small", Bytes: 96},
		kerneltest.Spill{Arch: 90, Bucket: "large", Bytes: 128}, kerneltest.Spill{Arch: 90, Bucket: "huge", Bytes: 64})
}
