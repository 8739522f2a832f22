// Package cuda turns tile programs into CUDA source, and says how to launch the result.
package cuda

import (
	"cmp"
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
	tiny   Class = iota // the time is that of one thread's instructions, so each takes one vector
	small               // more blocks beat fuller ones; or if threads take rows, those are narrow
	medium              // it fills the device, but its data can stay in the cache; or if it scans columns, those are few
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
	size, w := e.Len+e.Rows, walkOf(p)
	switch {
	case wide:
		return huge
	case w != tiled && p.Rows != nil && e.Width <= narrowRow:
		return small
	case w == columns && e.Stride < fewColumns:
		return medium
	case w == columns:
		return large
	case w == tiled && (size <= tinyInput || size <= tinyIndirectInput && (isRagged(p) || has(p, fusion.Gather))):
		return tiny
	case (w == tiled || p.Rows == nil) && size <= mostSmall(p, w):
		return small
	case e.Len*loadedBytes(p) <= cachedBytes:
		return medium
	}
	return large
}

func mostSmall(p *fusion.Program, w walk) int64 {
	if w == sweep && len(p.Final) > 0 || has(p, fusion.Accumulate) {
		return smallReduction
	}
	return smallInput
}

// loadedBytes returns about how much p reads for each position.
func loadedBytes(p *fusion.Program) int64 {
	bytes := 0
	for _, in := range p.Lanes {
		if in.Code == fusion.Load {
			bytes += in.Type.Size()
		}
	}
	return int64(cmp.Or(bytes, 4))
}

// Classes returns every class that Classify can give for p.
func Classes(p *fusion.Program) []Class {
	if walkOf(p) != tiled {
		return []Class{small, medium, large, huge}
	}
	return []Class{tiny, small, medium, large, huge}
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
