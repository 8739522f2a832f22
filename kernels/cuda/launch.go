package cuda

import (
	"math/bits"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// These follow the device code.
const (
	cacheLine        = 128
	runBytes         = 72
	tileAlignment    = 32
	stateHeaderBytes = 2 * cacheLine
)

// Launch is the grid of one launch, and the scratch memory that it needs.
type Launch struct {
	Blocks, Threads int
	// StateBytes must be zero before their first use. They then belong to this one Kernel, in one run
	// at a time, and need no clearing between runs of any size: only after MaxRuns of them, or after
	// a launch that did not finish.
	StateBytes int64

	extent     fusion.Extent
	groupShift int // a grid-stride loop gives each row 1<<groupShift threads
	splits     int // in each of this many blocks
}

// MaxRuns is the number of launches after which a kernel's state must be zeroed again.
const MaxRuns = 1 << 30

// Launch returns the launch for extent e.
func (k *Kernel) Launch(e fusion.Extent) Launch {
	l := Launch{Threads: k.threads, extent: e, splits: 1}
	wave := int64(k.target.Multiprocessors * k.blocksPerSM)
	switch p, tile := k.program, int64(k.tileSize()); {
	case k.schedule == columns:
		k.cutColumns(&l)
	case k.schedule == gridStride && p.Rows != nil:
		k.shareRows(&l, wave)
	case k.schedule == gridStride && k.collects() > 0:
		tiles := ceilDiv(e.Len, tile)
		waves := min(1+tiles/(wave*longLoopIterations), 2)
		l.Blocks = int(min(tiles, max(wave*waves, e.Len>>31)))
	case isRagged(p):
		l.Blocks = int(ceilDiv(e.Len+ceilDiv(e.Rows, int64(k.elementWeight)), tile-tileAlignment-int64(k.slack)))
	case p.Reverse:
		l.Blocks = int(ceilDiv(e.Len+int64(k.vector)-1, tile))
	default:
		l.Blocks = int(ceilDiv(e.Len, tile))
	}
	l.Blocks = max(l.Blocks, 1)
	l.StateBytes = k.stateBytes(l)
	return l
}

// stateBytes returns at least what the kernel's stages take from its Arena.
func (k *Kernel) stateBytes(l Launch) int64 {
	s, blocks, total := k.config, int64(l.Blocks), int64(stateHeaderBytes)
	take := func(count, size int64) { total += roundUp(count*size, cacheLine) }
	slot := func(size int64) int64 { return 2 * size } // half of each word is its tag
	indexSlot, split := slot(int64(s.sizeOf(elem.Index))), int64(min(l.splits-1, 1))

	chains, length := int64(1), blocks
	if s.schedule == columns {
		length = int64(l.splits)
		chains = split * blocks / length * int64(l.Threads/32)
	}
	for _, in := range s.scans {
		take(chains*length, roundUp(slot(stateSize(in)), cacheLine))
		take(chains*(length/32+1), roundUp(slot(stateSize(in)), cacheLine))
	}
	for _, in := range s.reductions {
		if in.Scope == fusion.InPerRow {
			take(split*blocks*int64(l.Threads>>l.groupShift), slot(stateSize(in)))
		} else {
			take(blocks, slot(stateSize(in)))
		}
	}
	for _, in := range s.bins {
		take(int64(in.Index), 8)
	}
	if s.radixRank != nil {
		take(blocks*ir.Radix, indexSlot)
	}
	if s.partitioned {
		take(blocks+1, 2*indexSlot)
	}
	return total
}

// shareRows gives each row as few threads as read memory well and keep the device busy: one, part of
// a warp, a block or several blocks.
func (k *Kernel) shareRows(l *Launch, wave int64) {
	e, s := l.extent, k.config
	threads := int64(s.threads)
	useful := ceilDiv(e.Width+int64(s.vector-1)*min(e.Width%int64(s.vector), 1), int64(s.items()))
	lower, upper := min(useful, 32), threads
	if k.program.Rows.Strided {
		lower, upper = 1, threads/min(int64(1)<<ceilLog2(e.Stride), 32)
	}
	wanted := min(useful, ceilDiv(wave*threads*rowWaves, max(e.Rows, 1)))
	l.groupShift = ceilLog2(min(max(wanted, lower), upper))
	l.splits = int(max(min(wanted, useful/minSplitIterations)>>l.groupShift, 1))
	l.Blocks = int(max(ceilDiv(e.Rows, threads>>l.groupShift), 1)) * l.splits
}

// cutColumns gives a row as many threads as it has work for. A long one gets a warp's worth, and more
// only if the rows are too few to fill a block.
func (k *Kernel) cutColumns(l *Launch) {
	e, threads := l.extent, int64(l.Threads)
	useful := ceilDiv(e.Width, int64(k.items()))
	l.groupShift = ceilLog2(min(useful, max(32, threads>>ceilLog2(e.Rows))))
	l.splits = int(max(ceilDiv(useful, 1<<l.groupShift), 1))
	l.Blocks = int(max(ceilDiv(e.Rows, threads>>l.groupShift), 1)) * l.splits
}

// stateSize returns at least the bytes that a scan or a reduction carries from tile to tile.
func stateSize(in *fusion.Instr) int64 {
	if in.Operator == nil {
		return 8
	}
	field := int64(8)
	for _, a := range in.Args {
		field = max(field, int64(a.Type.Size()))
	}
	fields := int64(len(in.Args))
	if in.Scope == fusion.InPerRow || in.ByRow || in.Heads != nil {
		fields++
	}
	return field * fields
}

func ceilDiv(n, d int64) int64 { return (n + d - 1) / d }

func roundUp(n, unit int64) int64 { return ceilDiv(n, unit) * unit }

func ceilLog2(n int64) int { return bits.Len64(uint64(max(n, 1) - 1)) }
