// Package cuda turns tile programs into CUDA source, and says how to launch the result.
package cuda

import (
	"fmt"

	"github.com/weft/weft/fusion"
)

// Kernel is a program's CUDA source for one class.
type Kernel struct {
	Name   string // of the entry point
	Source string // complete: it includes nothing

	*shape
	target Target
}

// Generate writes the kernel of p for class c. The same arguments give the same source.
func Generate(p *fusion.Program, c Bucket, t Target) *Kernel {
	s := chooseShape(p, c, t.Arch)
	head := fmt.Sprintf(`extern "C" __global__ void __launch_bounds__(Threads, %d) %s(const Args a)`, s.blocksPerMultiprocessor, p.Name)
	return &Kernel{Name: p.Name, Source: source(s, "weft", head), shape: s, target: t}
}
