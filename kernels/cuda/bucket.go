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

// Bucket is a range of sizes that one compiled kernel serves. Buckets are comparable.
type Bucket uint8

// What a bucket means depends on the schedule; see BucketOf. For pairs it is the shape of a tile; see pairTiles.
const (
	tiny   Bucket = iota // bound by the latency of one thread's instructions, so each thread takes one vector
	small                // too small to fill the device with full tiles; or, in a loop over rows, the rows are narrow
	medium               // the data fits in L2; or, in a scan of columns, the columns are few
	large                // bound by memory bandwidth
	huge                 // positions take 64 bits
)

// A kernel that holds its rows is large or huge, and has the kind of owner in its bucket's upper bits.
const ownerShift = 3

func (b Bucket) heldBy(o owner) Bucket { return b | Bucket(o)<<ownerShift }

func (b Bucket) size() Bucket { return b & (1<<ownerShift - 1) }

func (b Bucket) owner() owner { return owner(b >> ownerShift) }

// Wide reports whether a run with these Host scalars needs 64-bit positions.
func Wide(scalars []*ir.Node, value func(*ir.Node) int64) bool {
	return slices.ContainsFunc(scalars, func(n *ir.Node) bool {
		return n.Type == elem.Index && (value(n) >= narrowLimit || value(n) <= -narrowLimit)
	})
}

// BucketNames returns the names of the buckets, from the smallest.
func BucketNames() []string { return []string{"tiny", "small", "medium", "large", "huge"} }

func (b Bucket) String() string {
	if b.owner() != 0 {
		return BucketNames()[b.size()] + ", held by a " + owners[b.owner()].name
	}
	return BucketNames()[b]
}

// BucketOf returns the bucket of a run of p, which may be [Wide].
func BucketOf(p *fusion.Program, e fusion.Extent, wide bool, t Target) Bucket {
	switch w := scheduleOf(p); {
	case w == heldRows && (wide || t.forcedBucket == huge.String()):
		return huge.heldBy(ownerFor(p, e.Width, t))
	case w == heldRows:
		return large.heldBy(ownerFor(p, e.Width, t))
	case wide:
		return huge
	case t.forcedBucket != "":
		all := Buckets(p, t)
		next, _ := slices.BinarySearch(all, Bucket(slices.Index(BucketNames(), t.forcedBucket)))
		return all[next]
	case w == selecting:
		return large
	case p.Pairwise() != nil:
		return pairBucket(e, t)
	case w == tiled:
		return tiledBucket(p, e.Len+e.Rows)
	case p.Rows != nil && e.Width <= narrowRow, p.Rows == nil && e.Len <= maxSmallGridStride(p):
		return small
	case w == columns && e.Stride < fewColumns, w == gridStride && e.Len*int64(cmp.Or(loadedBytes(p), 4)) <= int64(t.L2Cache)*cachedPercent/100:
		return medium
	}
	return large
}

func tiledBucket(p *fusion.Program, size int64) Bucket {
	maxTiny, maxSmall := int64(tinyInput), int64(smallInput)
	switch {
	case has(p, fusion.RadixRank):
		maxTiny = tinySort
	case isLight(p):
		maxTiny, maxSmall = tinyLightInput, smallLightInput
	}
	switch {
	case size <= maxTiny:
		return tiny
	case size <= maxSmall:
		return small
	case size <= smallInput:
		return medium
	}
	return large
}

func maxSmallGridStride(p *fusion.Program) int64 {
	if len(p.Final) > 0 || has(p, fusion.AtomicScatter) {
		return smallReduction
	}
	return smallInput
}

// isLight reports whether p does so little for each position that a tile's time is mostly its look-back.
func isLight(p *fusion.Program) bool {
	return p.Rows == nil && len(p.Items) <= lightInstructions && !has(p, fusion.Gather) && !has(p, fusion.RadixRank)
}

// Buckets returns every bucket that BucketOf can give for p on t.
func Buckets(p *fusion.Program, t Target) (all []Bucket) {
	switch {
	case p.Pairwise() != nil:
		return []Bucket{tiny, small, medium, large, huge}
	case scheduleOf(p) == selecting:
		return []Bucket{large, huge}
	case p.Holds() && p.Rows.Width.Code == fusion.Const:
		o := ownerFor(p, p.Rows.Width.Value.Int(), t)
		return []Bucket{large.heldBy(o), huge.heldBy(o)}
	case p.Holds():
		for o := threadOwner; o <= widestOwner(p, t); o++ {
			all = append(all, large.heldBy(o), huge.heldBy(o))
		}
		return all
	case scheduleOf(p) != tiled:
		return []Bucket{small, medium, large, huge}
	case isLight(p):
		return []Bucket{tiny, small, medium, large, huge}
	}
	return []Bucket{tiny, small, large, huge}
}
