package cpu

import (
	"math"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// A tile's positions fall into segments by their rows, and also by each quotient of the position, as slices,
// broadcasts and takes of arrays have. What depends only on the segment is computed once for it, and a gather
// that moves with the position within a segment copies runs.

// The scopes of instructions that perSegment has moved out of Items.
const (
	inRows = fusion.InOperator + 1
	// inQuotients is for the segments of the compiler's first quotient. Those of the others follow.
	inQuotients = inRows + 1
)

// quotientEnds is the code of an instruction that gives the ends of the segments of its scope, and sets their domain.
// Its Args are those of the quotient, less the position.
const quotientEnds fusion.Code = math.MaxUint8

// quotient is a division of the position by a uniform value.
type quotient struct {
	ends   *fusion.Instr
	domain domain
}

// perSegment returns in as an instruction for each segment of a tile, if it is in Items and depends
// on the segment alone. Otherwise it returns nil.
func (c *compiler) perSegment(in *fusion.Instr) *fusion.Instr {
	moved, known := c.hoisted[in]
	if !known && in.Scope == fusion.InItems {
		moved = c.hoist(in)
		c.hoisted[in] = moved
	}
	return moved
}

func (c *compiler) hoist(in *fusion.Instr) *fusion.Instr {
	switch {
	case in.Code == fusion.RowID:
		return &fusion.Instr{Code: fusion.Position, Scope: inRows, Type: in.Type}
	case in.Code != fusion.Map && in.Code != fusion.Gather:
		return nil
	case dividesPosition(in) && len(c.quotients) <= math.MaxUint8-int(inQuotients):
		scope := inQuotients + fusion.Scope(len(c.quotients))
		c.quotients = append(c.quotients, quotient{&fusion.Instr{Code: quotientEnds, Scope: scope, Args: in.Args[1:]}, c.addDomain()})
		return &fusion.Instr{Code: fusion.Position, Scope: scope, Type: in.Type}
	}
	moved := *in
	moved.Mask, moved.Args = nil, slices.Clone(in.Args)
	for i, a := range in.Args {
		moved.Args[i] = c.operandPerSegment(a)
	}
	var ok bool
	if moved.Scope, ok = commonSegments(moved.Args...); !ok {
		return nil
	}
	if in.Code == fusion.Gather && moved.Args[0].Code == fusion.Position {
		moved.Code, moved.Args = fusion.Load, nil
	}
	return &moved
}

func dividesPosition(in *fusion.Instr) bool {
	return in.Code == fusion.Map && in.Op == elem.Quot && in.Args[0].Code == fusion.Position &&
		in.Args[1].Scope == fusion.InUniform && in.Args[2].Scope == fusion.InUniform
}

// operandPerSegment is perSegment, but returns a uniform instruction as it is.
func (c *compiler) operandPerSegment(in *fusion.Instr) *fusion.Instr {
	if in.Scope == fusion.InUniform {
		return in
	}
	return c.perSegment(in)
}

// commonSegments returns the one scope of the operands that are not uniform, if there is one and no operand is nil.
func commonSegments(operands ...*fusion.Instr) (scope fusion.Scope, ok bool) {
	for _, in := range operands {
		switch {
		case in == nil, ok && in.Scope != fusion.InUniform && in.Scope != scope:
			return 0, false
		case in.Scope != fusion.InUniform:
			scope, ok = in.Scope, true
		}
	}
	return scope, ok
}

// shiftPerSegment returns how far in lies past the position, if that depends on the segment alone. Otherwise it returns nil.
func (c *compiler) shiftPerSegment(in *fusion.Instr) *fusion.Instr {
	if in.Code != fusion.Map || in.Op != elem.Add && in.Op != elem.Sub || in.Scope != fusion.InItems {
		return nil
	}
	for i, moving := range in.Args {
		step := c.operandPerSegment(in.Args[1-i])
		if step == nil || in.Op == elem.Sub && i == 1 {
			continue
		}
		shift := integer(in.Type, 0)
		if moving.Code != fusion.Position {
			shift = c.shiftPerSegment(moving)
		}
		if scope, ok := commonSegments(shift, step); ok {
			return &fusion.Instr{Code: fusion.Map, Op: in.Op, Scope: scope, Type: in.Type, Args: []*fusion.Instr{shift, step}}
		}
	}
	return nil
}

// segmented is a register with a value for each segment of a tile.
type segmented struct {
	values    reg
	uses      tuple
	ends      func(*worker) []int32
	even      bool // all but the outer segments have one length
	scattered bool // the values are shifts that come from data, which no hardware can foresee
}

// ofRows returns a register as values for the segments that the tile's rows make.
func ofRows(values reg) segmented {
	return segmented{values: values, uses: tuple{values}, ends: func(w *worker) []int32 { return w.tile.ends }}
}

// ofSegments compiles an instruction that perSegment has made.
func (c *compiler) ofSegments(in *fusion.Instr) segmented {
	if in.Scope == inRows {
		return ofRows(c.value(in))
	}
	q := c.quotients[in.Scope-inQuotients]
	ends := c.value(q.ends)
	values := c.value(in)
	return segmented{
		values: values, uses: tuple{values, ends}, even: true,
		ends: func(w *worker) []int32 { return elements[int32](w, ends, w.over[q.domain].n) },
	}
}

func (c *compiler) quotientEnds(in *fusion.Instr) reg {
	d, magic, shift, dst := c.domainOf(in), c.value(in.Args[0]), c.value(in.Args[1]), c.vector(elem.I32)
	c.produce(items, dst, nil, func(w *worker) {
		divisor, tile := elem.QuotDivisor(uint64(w.integer(magic)), w.integer(shift)), w.over[items]
		first := tile.start / divisor
		w.over[d] = interval{first, (tile.start+max(tile.n, 1)-1)/divisor - first + 1}
		ends, end := elements[int32](w, dst, w.over[d].n), first*divisor-tile.start
		for i := range ends {
			end += divisor
			ends[i] = int32(min(end, tile.n))
		}
	})
	return dst
}

// gatherRuns compiles a Gather that reads a run of elements for each segment, with no vector of indices.
func (c *compiler) gatherRuns(in, shiftPerSegment *fusion.Instr) reg {
	shifts := c.ofSegments(shiftPerSegment)
	shifts.scattered = readsMemory(shiftPerSegment, map[*fusion.Instr]bool{})
	c.cost += 4 * in.Type.Size()
	return c.reader(in, c.vector(in.Type), shifts.uses, func(w *worker, to reg, from *span) { w.gatherRuns(to, from, shifts) })
}

// readsMemory reports whether a value of each segment depends on one that is read for it. It skips what it has seen.
func readsMemory(in *fusion.Instr, seen map[*fusion.Instr]bool) bool {
	if seen[in] || in.Scope == fusion.InUniform {
		return false
	}
	seen[in] = true
	return in.Buffer != nil || slices.ContainsFunc(in.Args, func(a *fusion.Instr) bool { return readsMemory(a, seen) })
}

// gatherRuns reads each position plus its segment's shift. If all segments read one run, as in a broadcast, it is read once and repeated.
func (w *worker) gatherRuns(to reg, from *span, s segmented) {
	over := w.over[items]
	if over.n == 0 {
		return
	}
	ends := s.ends(w)
	shifts, read := elements[int64](w, s.values, len(ends)), len(ends)
	if s.even && read > 2 && fallsBy(shifts, int64(ends[1]-ends[0])) {
		read = 2
	}
	if s.scattered {
		vec.PrefetchRuns(from.bytes(), from.size, over.start, shifts[:read], ends[:read])
	}
	vec.MoverOf(from.size).GatherRuns(w.at(to), from.data, from.len, over.start, shifts[:read], ends[:read])
	if read < len(ends) {
		vec.Repeat(bytesAt(w.at(to), over.n*from.size)[int(ends[0])*from.size:], int(ends[1]-ends[0])*from.size)
	}
}

// fallsBy reports whether each of x is step less than the one before.
func fallsBy(x []int64, step int64) bool {
	for i := 1; i < len(x); i++ {
		if x[i-1]-x[i] != step {
			return false
		}
	}
	return true
}

// spread gives each position the value of its segment.
func (c *compiler) spread(s segmented) reg {
	t := c.typeOf(s.values)
	dst, move := c.vector(t), vec.MoverOf(t.Size())
	c.produce(items, dst, s.uses, func(w *worker) {
		if w.over[items].n > 0 {
			move.Spread(w.at(dst), w.at(s.values), s.ends(w))
		}
	})
	return dst
}
