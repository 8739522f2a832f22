// Package cuda turns tile programs into CUDA source, and says how to launch the result.
package cuda

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// narrowLimit is what every Host scalar of type Index must stay below, in magnitude, for a run to
// use kernels with 32-bit positions.
const narrowLimit = 1 << 30

// EarlyLaunchArch is the compute capability from which a kernel waits for the one before it by itself.
const EarlyLaunchArch = 90

// Class is a range of sizes that one compiled kernel serves. Classes are comparable.
type Class uint8

const (
	tiny  Class = iota // the time is that of one thread's instructions, so each takes one vector
	small              // more blocks beat fuller ones; or if threads take rows, those are narrow
	large
	huge // positions take 64 bits
)

// Wide reports whether a run with these Host scalars needs 64-bit positions.
func Wide(scalars []*ir.Node, value func(*ir.Node) int64) bool {
	return slices.ContainsFunc(scalars, func(n *ir.Node) bool {
		return n.Type == elem.Index && (value(n) >= narrowLimit || value(n) <= -narrowLimit)
	})
}

// Classify returns the class of a run of p, which may be [Wide].
func Classify(p *fusion.Program, e fusion.Extent, wide bool) Class {
	size, most := e.Len+e.Rows, int64(smallInput)
	switch sweeps := walkOf(p) == sweep; {
	case wide:
		return huge
	case sweeps && p.Rows != nil, isStrided(p):
		size, most = e.Width, narrowRow
	case !sweeps && size <= tinyInput, isRagged(p) && size <= tinyRaggedInput:
		return tiny
	case sweeps && len(p.Final) > 0, has(p, fusion.Accumulate):
		most = smallReduction
	}
	if size <= most {
		return small
	}
	return large
}

// Classes returns every class that Classify can give for p.
func Classes(p *fusion.Program) []Class {
	if walkOf(p) != tiled {
		return []Class{small, large, huge}
	}
	return []Class{tiny, small, large, huge}
}

// Kernel is a program's CUDA source for one class.
type Kernel struct {
	Name   string // of the entry point
	Source string // complete: it includes nothing

	*shape
}

// Generate writes the kernel of p for class c. The same arguments give the same source.
func Generate(p *fusion.Program, c Class) *Kernel {
	s := chooseShape(p, c)
	head := fmt.Sprintf(`extern "C" __global__ void __launch_bounds__(Threads, %d) %s(const Args a)`, s.blocksPerMultiprocessor, p.Name)
	return &Kernel{Name: p.Name, Source: source(s, "weft", head), shape: s}
}
