package main

import (
	"testing"

	"github.com/weft/weft/internal/kerneltest"
)

func TestKernelsCompileWithNoWarningOrSpill(t *testing.T) { kerneltest.Compile(t, newDecoder().Graph) }
