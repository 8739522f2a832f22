package cpu

import (
	"math"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/kernels/cpu/internal/vec"
	"github.com/weft/weft/planner/lower"
)

// pairLimits asks for right operands whose columns are neighbours, so that a vector holds several pairs.
var pairLimits = lower.PairLimits{MinPairs: 256, TransposeAbove: 64}

// pairwise computes a Pairwise instruction for a tile, which is some whole rows or a part of one. Common terms have
// microkernels. Any other goes through the element-wise loops, a strip of pairs and one step of the depth at a time.
// The two give the same bits.
type pairwise struct {
	matrices []matrix
	depth    reg
	totals   reg // in the carried type

	microkernel vec.Pairs // or nil
	term        operator  // its left holds an element of each matrix
	reduction   *operator // of totals
	// An F32 sum adds some terms in run, and widens the result.
	sumsF32      bool
	add, widen   elem.Loop
	run, wideRun reg
	// To gather an operand, and spread it over its rows.
	indices, column, ends reg
}

// matrix is a Matrix instruction. One on the left repeats along the columns, and one on the right along the rows.
type matrix struct {
	buffer, size           int
	rowStride, depthStride reg
	isRight                bool
}

// region is some rows and columns of the result that lie next to each other in totals.
type region struct{ row, column, rows, columns, at int }

func (c *compiler) pairwise(in *fusion.Instr) reg {
	t, combiner := in.Operator.Result[0].Type, in.Reduction.Combiner()
	carried := vec.Carried(combiner, t)
	p := &pairwise{
		depth: c.value(in.Args[0]), totals: c.vector(carried), reduction: c.builtInOperator(combiner, carried),
		sumsF32: in.SumsF32(), add: vec.Map(elem.Add, elem.F32, elem.F32), widen: vec.Map(elem.Cast, elem.F64, elem.F32),
	}
	spare := c.strips(elem.F32, elem.F64, elem.Index, elem.I128, elem.I32)
	p.run, p.wideRun, p.indices, p.column, p.ends = spare[0], spare[1], spare[2], spare[3], spare[4]

	operands := map[*fusion.Instr]reg{}
	for i, field := range slices.Concat(in.Operator.Left, in.Operator.Right) {
		m := in.Args[1+i]
		isRight := i >= len(in.Operator.Left)
		p.matrices = append(p.matrices, matrix{c.buffers[m.Buffer], m.Type.Size(), c.value(m.Args[0]), c.value(m.Args[1]), isRight})
		operands[field] = c.strips(m.Type)[0]
		p.term.left, p.term.types = append(p.term.left, operands[field]), append(p.term.types, m.Type)
	}
	p.term.result = tuple{c.gates(&p.term, in.Operator.Body, operands)(in.Operator.Result[0])}
	if len(p.matrices) == 2 {
		p.microkernel = vec.PairsOf(combiner, termOf(in.Operator), t)
	}

	c.pairs = p
	c.emit(items, tuple{p.totals}, p.compute)
	return c.cast(items, p.totals, in.Type, carried)
}

// termOf returns what f computes of its one left and one right operand, or 0 if package vec has no name for that.
func termOf(f *fusion.Operator) vec.Term {
	ofBoth := func(in *fusion.Instr, op elem.Op) bool {
		return in.Op == op && slices.Contains(in.Args, f.Left[0]) && slices.Contains(in.Args, f.Right[0])
	}
	switch result := f.Result[0]; {
	case ofBoth(result, elem.Mul):
		return vec.Product
	case ofBoth(result, elem.Add):
		return vec.Sum
	case result.Op == elem.Mul && result.Args[0] == result.Args[1] && ofBoth(result.Args[0], elem.Sub):
		return vec.SquaredDifference
	case result.Op == elem.Abs && ofBoth(result.Args[0], elem.Sub):
		return vec.AbsoluteDifference
	}
	return 0
}

// The rows and the positions of a tile of pairs. More rows use each element on the right more often.
const (
	wantedPairRows = 4 * vec.PairRows
	// maxPairTile is passed only by a tile of a microkernel's rows.
	maxPairTile = 128 << 10
	// wantedPairTiles is enough to share among the workers.
	wantedPairTiles = 16
)

// plan fits the schedule's tile and cost to the matrix.
func (p *pairwise) plan(s *schedule, w *worker, columns int) {
	perTerm := 1
	if p.microkernel == nil {
		perTerm = p.term.cost() / 8
	}
	s.cost += perTerm * w.integer(p.depth)
	if 0 < columns && columns <= maxPairTile {
		rows := min(max(s.tile/columns, wantedPairRows), maxPairTile/columns, s.end.row/wantedPairTiles)
		s.tile = max(rows/vec.PairRows, 1) * vec.PairRows * columns
	}
}

func (p *pairwise) compute(w *worker) {
	width, over := w.run.schedule.whole.lines, w.over[items]
	if over.n == 0 {
		return
	}
	tile := region{row: over.start / width, column: over.start % width, rows: w.tile.slabs, columns: w.tile.lines}
	switch depth := w.integer(p.depth); {
	case depth <= 0 || !p.inBounds(w, tile):
		p.reduction.reset(w, over.n, tuple{p.totals}.start())
		return
	case p.microkernel != nil:
		if w.pairs == nil {
			w.pairs = new(vec.PairScratch)
		}
		p.microkernel(w.at(p.totals), tile.rows, tile.columns, depth, p.matrices[0].in(w, tile), p.matrices[1].in(w, tile), w.pairs)
	default:
		p.interpret(w, tile, vec.PairRun)
	}
	if p.sumsF32 {
		p.redoOverflows(w, tile)
	}
}

// inBounds reports whether the buffers hold all that r needs, which only a fault can prevent.
func (p *pairwise) inBounds(w *worker, r region) bool {
	return !slices.ContainsFunc(p.matrices, func(m matrix) bool {
		last := r.row + r.rows - 1
		if m.isRight {
			last = r.column + r.columns - 1
		}
		return !w.run.buffers[m.buffer].holds(last*w.integer(m.rowStride)+(w.integer(p.depth)-1)*w.integer(m.depthStride), 1)
	})
}

// in returns the part of m that r reads.
func (m *matrix) in(w *worker, r region) vec.Matrix {
	first := r.row
	if m.isRight {
		first = r.column
	}
	stride := w.integer(m.rowStride)
	return vec.Matrix{Data: w.run.buffers[m.buffer].at(first * stride), RowStep: stride * m.size, DepthStep: w.integer(m.depthStride) * m.size}
}

// redoOverflows adds the terms of each sum that is not finite again, all in F64.
func (p *pairwise) redoOverflows(w *worker, tile region) {
	totals := elements[float64](w, p.totals, tile.rows*tile.columns)
	isFinite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	vec.FolderOf(elem.Add, elem.F64).Reduce(w.at(p.wideRun), w.at(p.totals), w.oneRow(len(totals)))
	if isFinite(elements[float64](w, p.wideRun, 1)[0]) {
		return
	}
	for at := 0; at < len(totals); at++ {
		bad := region{row: tile.row + at/tile.columns, column: tile.column + at%tile.columns, rows: 1, at: at}
		for end := at - at%tile.columns + tile.columns; at+bad.columns < end && !isFinite(totals[at+bad.columns]); {
			bad.columns++
		}
		if bad.columns > 0 {
			p.interpret(w, bad, 1)
			at += bad.columns - 1
		}
	}
}

// interpret computes r a strip at a time. An F32 sum adds run terms before it widens them.
func (p *pairwise) interpret(w *worker, r region, run int) {
	columns := intmath.CeilDiv(r.columns, intmath.CeilDiv(r.columns, strip))
	rows := 1
	if columns == r.columns {
		rows = strip / columns
	}
	for i := 0; i < r.rows; i += rows {
		for j := 0; j < r.columns; j += columns {
			p.interpretStrip(w, region{r.row + i, r.column + j, min(rows, r.rows-i), min(columns, r.columns-j), r.at + i*r.columns + j}, run)
		}
	}
}

func (p *pairwise) interpretStrip(w *worker, r region, run int) {
	n, depth, totals := r.rows*r.columns, w.integer(p.depth), tuple{p.totals}.start().plus(r.at)
	p.reduction.reset(w, n, totals)
	ends := elements[int32](w, p.ends, r.rows)
	for i := range ends {
		ends[i] = int32((i + 1) * r.columns)
	}
	for k := range depth {
		for f := range p.matrices {
			p.fill(w, f, r, k, ends)
		}
		p.term.run(w, n)
		term := p.term.result
		if p.sumsF32 {
			if k%run == 0 {
				clear(elements[float32](w, p.run, n))
			}
			w.apply(p.add, n, w.at(p.run), w.regs[p.run], w.regs[term[0]])
			if (k+1)%run != 0 && k+1 != depth {
				continue
			}
			w.apply(p.widen, n, w.at(p.wideRun), w.regs[p.run], w.regs[p.run])
			term = tuple{p.wideRun}
		}
		p.reduction.combine(w, n, totals, totals, term.start())
	}
}

// fill gives the term, for each pair of r, the element of matrix f at step k of the depth.
func (p *pairwise) fill(w *worker, f int, r region, k int, ends []int32) {
	m, to := &p.matrices[f], p.term.left[f]
	from, stride := m.in(w, r).At(0, k), w.integer(m.rowStride)
	move, count := vec.MoverOf(m.size), r.rows
	if m.isRight {
		count = r.columns
	}
	if stride != 1 {
		indices := elements[int64](w, p.indices, count)
		for i := range indices {
			indices[i] = int64(i * stride)
		}
		move.Gather(w.at(p.column), from, (count-1)*stride+1, indices)
		from = w.at(p.column)
	}
	if !m.isRight {
		move.Spread(w.at(to), from, ends)
		return
	}
	all := bytesAt(w.at(to), r.rows*r.columns*m.size)
	vec.Repeat(all, copy(all, bytesAt(from, count*m.size)))
}
