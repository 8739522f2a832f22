package chunk

import (
	"fmt"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// stream returns a chunk's share of the streamed array n.
func (s *splitter) stream(n *ir.Node) value {
	n = s.inOrder(n)
	if _, ok := s.values[n]; !ok {
		s.values[n] = s.rewrite(n)
	}
	return s.values[n]
}

func (s *splitter) rewrite(n *ir.Node) value {
	switch n.Kind {
	case ir.Input:
		if items := s.divides[n]; items != nil {
			return positions(s.chunk.copy(n), s.origin(items))
		}
		return value{node: s.chunk.copy(n)}
	case ir.Iota:
		return positions(s.with(n), s.origin(n.Len))
	case ir.Map, ir.Quot, ir.Interleave:
		return s.byElement(n)
	case ir.Search:
		s.table(n, n.Args[0])
		return s.byElement(n)
	case ir.ReadText:
		return s.readText(n)
	case ir.GroupID:
		return value{node: s.groupID(n.Args[0])}
	case ir.IsIn:
		return value{node: s.with(n, s.lookup(n.Args[0]))}
	case ir.JoinLeft, ir.JoinRight:
		return s.joined(n)
	case ir.Gather:
		return s.gather(n)
	case ir.Broadcast:
		return s.broadcast(n)
	case ir.Compact:
		x := s.operand(n, n.Args[0])
		return value{s.with(n, x.node, s.operand(n, n.Args[1]).node), x.origins}
	case ir.Segment:
		ends := s.operand(n, n.Args[0])
		return value{s.with(n, ends.node), ends.origins}
	case ir.PackedEnds:
		return positions(s.with(n, s.global(s.stream(n.Args[0])), s.local(s.packedLen(n))), s.origin(n.Args[1]))
	case ir.GroupBy:
		refuse(n.Step, "it needs the rows of each group together, as only sum, mean, var, min, max, any, all and lengths do not")
	case ir.Sort, ir.ArgSort, ir.TopK, ir.ArgTopK, ir.Select:
		if n.Rows != nil && !s.crossesChunks(n) {
			s.requireRowsInside(n)
			return s.byElement(n)
		}
	case ir.RowID:
		s.requireRowsInside(n)
		return positions(s.with(n), s.origin(n.Rows.Count))
	case ir.Count:
		s.requireRowsInside(n)
		return positions(s.byElement(n).node, s.soFar(s.kept(n.Args[0]))[0])
	case ir.Scan, ir.Reduce:
		return s.fold(n, 0)
	case ir.Field:
		return s.fold(n.Args[0], n.Field)
	}
	refuse(n.Step, movesElements)
	return value{}
}

const movesElements = "it moves elements to places that may lie in another chunk, as sorts and scatters do"

// with returns the chunk's node like n on the given operands.
func (s *splitter) with(n *ir.Node, args ...*ir.Node) *ir.Node { return s.chunk.Copy(n, args, s.local) }

// local returns the chunk's own counterpart of a whole node, a cut length or a streamed array.
func (s *splitter) local(n *ir.Node) *ir.Node {
	n = s.inOrder(n)
	switch {
	case s.bounds[n] != nil:
		return s.bounds[n]
	case s.isWhole(n), n.Kind == ir.Param:
		return s.chunk.copy(n)
	case !n.Scalar():
		return s.stream(n).node
	case n.Kind == ir.Join:
		return s.join(n)
	case n.Kind == ir.PackedLen:
		return s.with(n, s.global(s.stream(n.Args[0])), s.local(n.Args[1]))
	}
	return s.with(n, ir.Each(n.Args, s.local)...)
}

// packedLen returns the length that the rows of the PackedEnds n add up to. Each chunk must work it out for itself.
func (s *splitter) packedLen(n *ir.Node) *ir.Node {
	if n.Args[1].Kind != ir.PackedLen {
		refuse(n.Step, rowsSpanChunks)
	}
	return n.Args[1]
}

// operand returns what a chunk has of x, which user needs element by element.
func (s *splitter) operand(user, x *ir.Node) value {
	if s.isStreamed(x) {
		return s.stream(x)
	}
	return value{node: s.table(user, x)}
}

// table returns x, all of which user needs in every chunk.
func (s *splitter) table(user, x *ir.Node) *ir.Node {
	switch {
	case s.isWhole(x):
	case s.isStreamed(x):
		refuse(user.Step, readsElsewhere)
	case s.isCut(x), x.Type == elem.Index && x.Scalar() && user.Kind == ir.Map:
		// Only lowerings compute with those, as for a shift, and then read beyond the chunk.
		s.atEnd(x) // so that an earlier step in the way is named first
		refuse(user.Step, "it needs the full length of an array, or looks ahead, and only the last chunk can tell")
	}
	return s.inChunk(x)
}

// inChunk returns a whole or a final node as every chunk has it. The latter is an input, which an earlier pass makes known.
func (s *splitter) inChunk(x *ir.Node) *ir.Node {
	if s.isWhole(x) {
		return s.chunk.copy(x)
	}
	var length *ir.Node
	if !x.Scalar() {
		length = s.inChunk(x.Len)
	}
	return s.makeKnown(fmt.Sprintf("(known %d)", x.ID), s.atEnd(x), length)
}

// makeKnown returns the input through which a chunk gets a node of the final module, with the given length.
func (s *splitter) makeKnown(name string, final, length *ir.Node) *ir.Node {
	s.known[name] = s.final.output(name, final)
	return s.chunk.take(name, final.Type, length)
}

const readsElsewhere = "it reads an array at positions that may lie in another chunk"

// byElement rewrites a node that needs nothing from other chunks.
func (s *splitter) byElement(n *ir.Node) value {
	operands, args := make([]value, len(n.Args)), make([]*ir.Node, len(n.Args))
	for i, a := range n.Args {
		operands[i] = s.operand(n, a)
		args[i] = operands[i].node
	}
	if n.Kind == ir.Map || n.Kind == ir.Quot {
		if origins, ok := s.originsOf(n, operands); ok {
			return value{s.with(n, args...), origins}
		}
	}
	for i, operand := range operands {
		args[i] = s.global(operand)
	}
	return value{node: s.with(n, args...)}
}

// gather allows a read from a streamed array only at positions that count from the chunk's start.
// Lowerings move those only within their row, and do not use what they read beyond it.
func (s *splitter) gather(n *ir.Node) value {
	if !s.isStreamed(n.Args[0]) {
		return s.byElement(n)
	}
	x, at := s.stream(n.Args[0]), s.operand(n, n.Args[1])
	if n.Args[1].Kind != ir.Iota || s.isCut(n.Args[0].Len) {
		s.requireElements(n, n)
	}
	if !at.countsFrom(s.origin(n.Args[0].Len)) {
		refuse(n.Step, readsElsewhere)
	}
	return value{s.with(n, x.node, at.node), x.origins}
}

// broadcast allows what gather does. Where it can it keeps the node, from which the chunk's plan chooses a strategy.
func (s *splitter) broadcast(n *ir.Node) value {
	gathered := s.stream(s.gathers[n])
	switch x, r := n.Args[0], n.Rows; {
	case s.isStreamed(x) && s.isCut(r.Count) && s.allWhole(r.Width, r.Stride):
		return value{s.with(n, s.stream(x).node), gathered.origins}
	case r.Count == r.Stride && s.isWhole(r.Count) && !s.isStreamed(x):
		return value{node: s.with(n, s.inChunk(x))}
	}
	return gathered
}

// requireRowsInside refuses n unless each of its rows lies in one chunk.
func (s *splitter) requireRowsInside(n *ir.Node) {
	switch r := n.Rows; {
	case r.Offsets != nil:
		s.requireOwnRows(n, r.Offsets, r.Len)
	case r.Slabs != nil || !s.isCut(r.Count) || !s.allWhole(r.Width, r.Stride):
		refuse(n.Step, rowsSpanChunks)
	}
}

// requireOwnRows refuses user unless each chunk's offsets divide its own share of the length items.
func (s *splitter) requireOwnRows(user, offsets, items *ir.Node) {
	if !s.isStreamed(offsets) || !s.isCut(items) || !s.stream(offsets).countsFrom(s.origin(items)) {
		refuse(user.Step, rowsSpanChunks)
	}
}

const rowsSpanChunks = "its rows may start in one chunk and end in another"

// crossesChunks reports whether the scan or reduction n runs down the axis that is cut.
func (s *splitter) crossesChunks(n *ir.Node) bool {
	r := n.Rows
	return s.isStreamed(n.Args[0]) && (r == nil || r.Offsets == nil && r.Slabs == nil && r.Count == r.Stride && s.isWhole(r.Count))
}

// fold returns one field of a scan, or of a reduction of each row.
func (s *splitter) fold(n *ir.Node, field int) value {
	if s.crossesChunks(n) {
		return value{node: s.carriedScan(n)[field]}
	}
	s.requireRowsInside(n)
	b, folded := s.chunk, s.fieldsOf(n)[field]
	switch {
	case !n.Operator.Kind.Locates():
		return value{node: folded}
	case n.Rows.Offsets == nil:
		return positions(folded, s.origin(n.Rows.Len))
	}
	empty := b.Map(elem.Lt, folded, b.Size(0))
	return value{node: b.Map(elem.Where, empty, folded, s.global(positions(folded, s.origin(n.Rows.Len))))}
}

// fieldsOf returns the scan or reduction n, over the chunk alone.
func (s *splitter) fieldsOf(n *ir.Node) []*ir.Node {
	for _, captured := range n.Operator.Captured {
		if !s.isWhole(captured) {
			s.requireSetting(n, captured)
		}
	}
	return s.chunk.Fields(n.Operator.Arity(), s.byElement(n).node)
}

// carriedScan puts all that came before the chunk on the left of its own scan.
func (s *splitter) carriedScan(n *ir.Node) []*ir.Node {
	switch {
	case n.Reverse:
		refuse(n.Step, "a reverse scan needs the later chunks first")
	case n.Heads() != nil:
		refuse(n.Step, rowsSpanChunks)
	}
	b, own, carries := s.chunk, s.fieldsOf(n), (*partial)(nil)
	if n.Operator == ir.Sum && n.Type.Is(elem.Float) {
		own[0], carries = s.runningSum(n)
	} else {
		carries = s.reduction(n)
	}
	before := s.soFar(carries)
	for i := range own {
		if n.Rows != nil {
			before[i] = b.Gather(before[i], b.Rem(b.Iota(own[i].Len), before[i].Len))
		}
		own[i] = b.Cast(before[i].Type, own[i])
	}
	return narrow(b, n, b.Combine(b.CopyOperator(n.Operator, b.copy), before, own))
}

// runningSum returns a chunk's own running sum of floats, in F64, and the partial that carries it on. The partial
// is that sum's last value, not a reduction, which would round differently and could make the next chunk start lower.
func (s *splitter) runningSum(n *ir.Node) (own *ir.Node, carry *partial) {
	b := s.chunk
	x, rows := b.Cast(elem.F64, s.global(s.stream(n.Args[0]))), b.CopyRows(n.Rows, s.local)
	own = b.Scan(ir.Sum, ir.ScanOptions{Rows: rows, Exclusive: n.Exclusive}, x)[0]
	return own, s.partial("total", n, func(p *partial) {
		s.across(p, n)
		total, width := own, x.Len
		if n.Exclusive {
			total = b.Add(own, x)
		}
		if rows != nil {
			width = rows.Width
		}
		last := b.Equal(b.Next(b.Ranks(rows, x.Len)), width)
		p.combinedBy(ir.Sum, b.Reduce(ir.Sum, rows, b.Where(last, total, b.Zero(elem.F64)))...)
	})
}
