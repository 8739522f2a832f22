package cuda

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// schedule is how a kernel's blocks go through its positions.
type schedule int

const (
	gridStride schedule = iota // in any order; see gridstride.cuh
	tiled                      // a tile for each block, in order; see tile.cuh
	columns                    // likewise, but along strided rows; see columns.cuh
	selecting                  // in rounds, until one element of each row is found; see select.cuh
	heldRows                   // each row with its owner; see owner.cuh
)

func scheduleOf(p *fusion.Program) schedule {
	ordered := p.Reverse || isRagged(p)
	for in := range p.All() {
		ordered = ordered || looksBack(in) || in.Code == fusion.RadixRank || in.Code == fusion.Reduce && !in.Operator.Commutative
	}
	switch {
	case p.Selection() != nil:
		return selecting
	case p.Holds():
		return heldRows
	case !ordered:
		return gridStride
	case isStrided(p):
		return columns
	}
	return tiled
}

// analysis says which device code carries out each stage of a program.
type analysis struct {
	program  *fusion.Program
	bucket   Bucket // without its owner
	owner    owner  // of each held row
	schedule schedule
	depth    map[*fusion.Instr]int           // the rounds of scans that must be over before each instruction
	guards   map[*fusion.Instr]*fusion.Instr // the masks outside which loads need not read

	scans      []*fusion.Instr // the instructions that look back
	reductions []*fusion.Instr // those that leave partial results
	bins       []*fusion.Instr // and those that accumulate
	pairwise   *fusion.Instr
	radixRank  *fusion.Instr

	readPattern
	transposedWidth *fusion.Instr

	// finalInLastTile says that Final needs only totals that the last tile has from its look-back,
	// so no block has to collect from the others.
	finalInLastTile bool
}

func analyse(p *fusion.Program, b Bucket) analysis {
	a := analysis{program: p, bucket: b.size(), owner: b.owner(), schedule: scheduleOf(p), depth: depths(p), pairwise: p.Pairwise()}
	if a.schedule == heldRows { // no stage leaves its owner
		return a
	}
	a.finalInLastTile = len(p.Final) > 0 && !gathersOwnWrites(p) && !has(p, fusion.AtomicScatter) &&
		!slices.ContainsFunc(p.Final, a.mustBeCollected)
	for in := range p.All() {
		switch reduces := in.Code == fusion.Reduce; {
		case looksBack(in), reduces && in.Scope == fusion.InPerRow && a.schedule != gridStride, reduces && in.Scope == fusion.InFinal && a.finalInLastTile:
			a.scans = append(a.scans, in)
		case reduces, in.Code == fusion.Count && in.Scope == fusion.InFinal && !a.finalInLastTile:
			a.reductions = append(a.reductions, in)
		case in.Code == fusion.AtomicScatter:
			a.bins = append(a.bins, in)
		case in.Code == fusion.RadixRank:
			a.radixRank = in
		}
	}
	a.guards, a.readPattern = a.findGuards(), readPatternOf(p)
	a.transposedWidth = a.findTransposedWidth()
	return a
}

// mustBeCollected reports whether an instruction of Final needs a partial result from every block.
// In a small run, a reduction is faster if it looks back beside the first round of scans.
func (a *analysis) mustBeCollected(in *fusion.Instr) bool {
	if in.Code == fusion.Reduce {
		return a.schedule != tiled || a.bucket > small || a.depth[in] > 0 || !slices.ContainsFunc(a.program.Items, looksBack)
	}
	return in.Code == fusion.Count && in.Args == nil
}

func depths(p *fusion.Program) map[*fusion.Instr]int {
	depth := map[*fusion.Instr]int{}
	for in := range p.All() {
		for _, operand := range itemOperands(in) {
			if depth[in] = max(depth[in], depth[operand]); looksBack(operand) {
				depth[in] = max(depth[in], depth[operand]+1)
			}
		}
	}
	return depth
}

// itemOperands returns the per-item values that in needs.
func itemOperands(in *fusion.Instr) []*fusion.Instr {
	if in.Code == fusion.Count {
		return []*fusion.Instr{in.Mask}
	}
	return slices.DeleteFunc(in.Operands(), func(o *fusion.Instr) bool { return o.Scope != fusion.InItems })
}

// reducesRows reports whether in is a reduction by rows within tiles.
func (a *analysis) reducesRows(in *fusion.Instr) bool {
	return a.schedule == tiled && in.Scope == fusion.InPerRow && in.Code == fusion.Reduce
}

// stagesRows reports whether in reduces rows from shared memory, which takes the least work.
func (a *analysis) stagesRows(in *fusion.Instr) bool { return a.reducesRows(in) && a.bucket > small }

// scansRows reports whether in reduces rows by a scan, which takes the fewest steps.
func (a *analysis) scansRows(in *fusion.Instr) bool { return a.reducesRows(in) && a.bucket <= small }

// findsRowsEarly reports whether a tile can find its rows, and start its loads, before earlier kernels have ended.
func (a *analysis) findsRowsEarly() bool {
	p := a.program
	awaits := func(in *fusion.Instr) bool {
		return (in.Scope == fusion.InUniform && !in.HasEffect() || in.Scope == fusion.InItems && in.Code == fusion.Load) &&
			in.Buffer != nil && in.Buffer.Role != fusion.Input
	}
	return a.schedule == tiled && isRagged(p) && p.Rows.Offsets.Role == fusion.Input && !slices.ContainsFunc(slices.Concat(p.Uniform, p.Items), awaits)
}

// countsRows reports whether each row needs the number of items that the rank in selects from it.
func (a *analysis) countsRows(in *fusion.Instr) bool {
	return slices.ContainsFunc(a.program.PerRow, func(c *fusion.Instr) bool { return c.Code == fusion.Count && c.Args[0] == in })
}

// partitions reports whether the kernel's first tiles do the merge-path searches of all the others.
func (a *analysis) partitions() bool {
	return a.schedule == tiled && a.bucket >= large && isRagged(a.program)
}

// interleaves reports whether the kernel scans so few columns that its threads take turns along them.
func (a *analysis) interleaves() bool { return a.schedule == columns && a.bucket == medium }

// hasStridedGroups reports whether the threads that share the reduction in lie apart in their block.
func (a *analysis) hasStridedGroups(in *fusion.Instr) bool {
	return in.Scope == fusion.InPerRow && isStrided(a.program)
}

// collects returns the number of the kernel's reductions, histograms and tables of keys.
func (a *analysis) collects() int { return len(a.reductions) + len(a.bins) + len(a.insertions()) }

// reducesPlainly reports whether the kernel is a grid-stride loop with a few reductions, and no bins.
func (a *analysis) reducesPlainly() bool {
	return a.schedule == gridStride && len(a.bins) == 0 && len(a.reductions) > 0 && len(a.reductions) <= fewReductions
}

// sizeOf returns the bytes that an element of type t takes in registers.
func (a *analysis) sizeOf(t elem.Type) int {
	if t == elem.Index && a.bucket != huge {
		return 4
	}
	return t.Size()
}

func looksBack(in *fusion.Instr) bool { return in.Code == fusion.Scan || in.Code == fusion.Rank }

// has reports whether the items of p have an instruction of some code.
func has(p *fusion.Program, code fusion.Code) bool {
	return slices.ContainsFunc(p.Items, func(in *fusion.Instr) bool { return in.Code == code })
}

func isRagged(p *fusion.Program) bool {
	return p.Rows != nil && p.Rows.Offsets != nil && !p.Rows.Strided
}

func hasSlabs(p *fusion.Program) bool { return isStrided(p) && p.Rows.Offsets != nil }

func isStrided(p *fusion.Program) bool { return p.Rows != nil && p.Rows.Strided }

func gathersOwnWrites(p *fusion.Program) bool {
	return slices.ContainsFunc(p.Final, func(in *fusion.Instr) bool { return in.Code == fusion.Gather && p.Writes(in.Buffer) })
}

// gathersAtRandom reports whether some item of p gathers at an index that was loaded.
func gathersAtRandom(p *fusion.Program) bool {
	loaded := map[*fusion.Instr]bool{}
	for _, in := range p.Items {
		loaded[in] = in.Code == fusion.Load || slices.ContainsFunc(in.Args, func(a *fusion.Instr) bool { return loaded[a] })
		if in.Code == fusion.Gather && loaded[in] {
			return true
		}
	}
	return false
}
