// Package cuda turns tile programs into CUDA source, and says how to launch the result.
package cuda

import (
	"fmt"

	"github.com/weft/weft/fusion"
)

// Kernel is a program's CUDA source for one bucket.
type Kernel struct {
	Name   string // of the entry point
	Source string // complete: it includes nothing

	*config
	target Target
}

// Generate writes the kernel of p for bucket b. The same arguments give the same source.
func Generate(p *fusion.Program, b Bucket, t Target) *Kernel {
	c := chooseConfig(p, b, t.Arch)
	cluster := ""
	if c.owner == clusterOwner {
		cluster = "__cluster_dims__(ClusterBlocks, 1, 1) "
	}
	head := fmt.Sprintf(`extern "C" __global__ void %s__launch_bounds__(Threads, %d) %s(const Args a)`, cluster, c.blocksPerSM, p.Name)
	return &Kernel{Name: p.Name, Source: source(c, "weft", head), config: c, target: t}
}

// Config describes the kernel's launch configuration.
func (k *Kernel) Config() string {
	return fmt.Sprintf("%d threads of %d x %d items, %d blocks for each SM", k.threads, k.rounds, k.vector, k.blocksPerSM)
}
