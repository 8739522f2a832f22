// Package cuda turns tile programs into CUDA source, and says how to launch the result.
package cuda

import "github.com/weft/weft/fusion"

// NarrowLimit is what every Host scalar of type Index must stay below, in magnitude, for a run to
// use kernels with 32-bit positions.
const NarrowLimit = 1 << 30

// Class is a range of sizes that one compiled kernel serves. Classes are comparable.
type Class struct {
	Wide  bool // positions are 64-bit
	small bool // few elements, or in a sweep over rows, few to a row
}

// Classify returns the class of a run of p.
func Classify(p *fusion.Program, e fusion.Extent, wide bool) Class {
	if p.Rows != nil && walkOf(p) == sweep {
		return Class{wide, e.Width <= narrowRow}
	}
	return Class{wide, e.Len+e.Rows <= smallInput}
}

// Classes returns every class that Classify can give for p.
func Classes(*fusion.Program) []Class {
	return []Class{{false, true}, {false, false}, {true, true}, {true, false}}
}

// Kernel is a program's CUDA source for one class.
type Kernel struct {
	Name   string // of the entry point
	Source string // complete: it includes nothing

	program *fusion.Program
	shape   shape
}

// Generate writes the kernel of p for class c. The same arguments give the same source.
func Generate(p *fusion.Program, c Class) *Kernel {
	s := chooseShape(p, c)
	return &Kernel{Name: p.Name, Source: source(p, s), program: p, shape: s}
}
