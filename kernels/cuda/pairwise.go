package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/intmath"
)

// A kernel with a Pairwise instruction is a grid-stride loop over rows, in which a whole block steps from tile to
// tile together; see pairwise.cuh.

// pairTile is the results that a block computes at once, and how many steps of the depth it stages for them.
type pairTile struct{ rows, columns, depth int }

// pairPadding follows Padding in pairwise.cuh.
const pairPadding = 4

// pairBucket returns the bucket whose tiles cover the matrix soonest.
func pairBucket(e fusion.Extent, t Target) Bucket {
	time := func(b Bucket) int64 {
		rows, columns := int64(pairTiles[b].rows), int64(pairTiles[b].columns)
		tiles := intmath.CeilDiv(e.Rows, rows) * intmath.CeilDiv(e.Width, columns)
		return intmath.CeilDiv(tiles, int64(t.Multiprocessors)) * (rows*columns*pairCost + (rows+columns)*stagingCost + stepCost)
	}
	return slices.MinFunc([]Bucket{tiny, small, medium, large}, func(a, b Bucket) int { return cmp.Compare(time(a), time(b)) })
}

// fitPairTile shrinks the bucket's tile until it fits a thread's registers and code, and the block's shared memory.
func (c *config) fitPairTile(maxItems int, r resources) {
	in, t := c.pairwise, &c.pairTile
	*t = pairTiles[c.bucket]
	left, right := c.sideLayouts(in)
	accumulator := c.layoutOf(in.Type).registerBytes
	if in.SumsF32() {
		accumulator = 8
	}
	// Wide values and long terms need the registers, and a longer run of additions could break the bound on a sum's error.
	if max(c.sizeOf(in.Type), left.size, right.size) > 4 || operatorCost(in) > maxUnrolledTerm || slices.ContainsFunc(c.reductions, isF32Sum) {
		maxItems = min(maxItems, 16)
	}
	maxItems = min(maxItems, maxPairBytes/(r.itemBytes+accumulator), maxInstructions/(r.instructions+operatorCost(in)))
	for t.rows*t.columns > max(maxItems, minPairItems)*c.threads {
		t.rows /= 2
	}
	c.vector, c.rounds = 1, t.rows*t.columns/c.threads
	for (t.rows*left.registerBytes+t.columns*right.registerBytes)*t.depth > maxFetchedBytes*c.threads {
		t.depth /= 2
	}
}

// sideLayouts returns the structs that hold one element of each left matrix, and of each right one.
func (a *analysis) sideLayouts(in *fusion.Instr) (left, right layout) {
	of := func(matrices []*fusion.Instr) layout {
		var fields []layout
		for _, m := range matrices {
			fields = append(fields, a.layoutOf(m.Type))
		}
		return structOf(fields...)
	}
	lefts, rights := in.Sides()
	return of(lefts), of(rights)
}

func (c *config) pairwiseFootprint(in *fusion.Instr) footprint {
	t := c.pairTile
	lines := func(element layout, count, length int) int {
		return intmath.RoundUp(element.size*count*(length+pairPadding), 16)
	}
	left, right := c.sideLayouts(in)
	bytes := max(lines(left, t.depth, t.rows)+lines(right, t.depth, t.columns), lines(c.layoutOf(in.Type), t.rows, t.columns))
	return footprint{shared: []variable{{"PairMemory<Left, Right, " + typeName(in.Type) + ">", sharedName(in), "", bytes}}}
}

// sharePairs gives each block a tile's rows. If those are too few to fill the device, several blocks share them.
func (k *Kernel) sharePairs(l *Launch, wave int64) {
	t, group := k.pairTile, int64(k.threads/k.pairTile.rows)
	rowBlocks := max(intmath.CeilDiv(l.extent.Rows, int64(t.rows)), 1)
	l.groupShift = intmath.CeilLog2(group)
	l.splits = int(max(min(intmath.CeilDiv(l.extent.Width, int64(t.columns)), wave*pairWaves/rowBlocks, group*maxPartials), 1))
	l.Blocks = int(rowBlocks) * l.splits
}

func (g *generator) declarePairTile() {
	g.line("constexpr int PairRows = %d, PairDepth = %d;", g.pairTile.rows, g.pairTile.depth)
	g.line("constexpr bool PairsByRow = %t, UnrollsRuns = %t;", len(g.reductions) > 0, operatorCost(g.pairwise) <= maxUnrolledTerm)
}

// declareTerm declares the two sides of the Pairwise in, as left and right, and its term.
func (g *generator) declareTerm(in *fusion.Instr) {
	left, right := in.Sides()
	g.declareSide("Left", "PairRows", left)
	g.declareSide("Right", "PairColumns", right)
	g.open("const auto term = [=](Left left, Right right) {")
	for side, fields := range [][]*fusion.Instr{in.Operator.Left, in.Operator.Right} {
		for i, f := range fields {
			g.line("const %s %s = %s.f%d;", typeName(f.Type), f.Name(), [...]string{"left", "right"}[side], i)
		}
	}
	g.scalars(in.Operator.Body)
	g.line("return %s;", g.values(in.Operator.Result))
	g.close("};")
	g.declare(in)
}

func (g *generator) declareSide(typ, lines string, matrices []*fusion.Instr) {
	var fields, reads []string
	for i, m := range matrices {
		fields = append(fields, fmt.Sprintf("%s f%d;", typeName(m.Type), i))
		reads = append(reads, m.Name()+".at(line, k)")
	}
	alongDepth := slices.ContainsFunc(matrices, func(m *fusion.Instr) bool { return m.Args[0].Code != fusion.Const || m.Args[0].Value.Int() > 1 })
	g.line("struct %s { %s };", typ, strings.Join(fields, " "))
	g.line("const auto %s = sideOf<%s, %t>([=](idx line, idx k) { return %s{%s}; });", strings.ToLower(typ), lines, alongDepth, typ, strings.Join(reads, ", "))
}

// openPairLoop starts the loop over a block's tiles, and computes the items of the Pairwise in.
func (g *generator) openPairLoop(in *fusion.Instr) {
	g.open("for (idx column = idx(loop.split.part) * PairColumns; column < width; column += loop.step) {")
	g.line("const PairTile tile(loop, column, rowCount, width);")
	g.line("%s %s[ItemsPerThread];", typeName(in.Type), in.Name())
	g.line("reducePairs<%s>(%s, %s, tile, %s, left, right, term);",
		builtInOperator(in.Reduction, in.Operator.Result[0].Type), in.Name(), sharedName(in), g.value(in.Args[0]))
	g.line("const Items items = tile.items();")
	g.done[in] = true
}
