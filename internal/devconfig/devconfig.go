// Package devconfig holds what the options of exec.Open set. Being internal, it lets Weft's own
// tests set more than users can.
package devconfig

import "github.com/weft/weft/internal/driver"

// Config configures a device. Zero fields take their defaults.
type Config struct {
	MemoryLimit int64
	// Driver stands in for the machine's GPU. The device closes it.
	Driver driver.Driver
	// Compiler stands in for NVRTC and the kernel cache.
	Compiler driver.Compiler
	// Bucket forces a size bucket on a GPU's kernels: see cuda.Target.ForcingBucket.
	Bucket string
	// Loops forces one way to run a GPU's loops, wherever it is possible.
	Loops LoopWay
}

// LoopWay is a way to run a loop on a GPU.
type LoopWay string

// The ways to run a loop.
const (
	ResidentLoops LoopWay = "resident"
	GraphLoops    LoopWay = "graph"
	HostLoops     LoopWay = "host"
)
