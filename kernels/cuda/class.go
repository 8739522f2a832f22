package cuda

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// narrowLimit is what every Host scalar of type Index must stay below, in magnitude, for a run to
// use kernels with 32-bit positions.
const narrowLimit = 1 << 30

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
	case w == tiled && size <= mostTiny(p):
		return tiny
	case (w == tiled || p.Rows == nil) && size <= mostSmall(p, w):
		return small
	case e.Len*loadedBytes(p) <= cachedBytes:
		return medium
	}
	return large
}

func mostTiny(p *fusion.Program) int64 {
	switch {
	case has(p, fusion.Bucket):
		return tinySort
	case isLight(p):
		return tinyLightInput
	}
	return tinyInput
}

func mostSmall(p *fusion.Program, w walk) int64 {
	switch {
	case w == sweep && len(p.Final) > 0, has(p, fusion.Accumulate):
		return smallReduction
	case w == tiled && isLight(p):
		return smallLightInput
	}
	return smallInput
}

// isLight reports whether p does so little for each position that a tile's time is mostly its look-back.
func isLight(p *fusion.Program) bool {
	return p.Rows == nil && len(p.Lanes) <= lightInstructions && !has(p, fusion.Gather) && !has(p, fusion.Bucket)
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
