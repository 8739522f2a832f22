package graph

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// variable is one value of a loop's state. Text goes round as its bytes.
type variable struct {
	// The steps that give its first value, and in the latest trace those at the start and the end of a turn.
	first, state, next *Node
	declared           DType // Str, Time or 0
	// extents holds one for each of its shape's parts.
	extents []*extent
	// loop is the latest trace, and plain its state as numbers.
	loop  *loop
	plain array
}

// extent is a length, or the offsets of a list, in the shapes of a loop's state. Variables whose lengths always agree
// share one, so that steps on them need no check and can share a kernel.
type extent struct {
	first   *ir.Node
	changes bool

	// The rest belongs to the latest trace.
	state    *ir.Node
	capacity *ir.Capacity // of a length
	carried  bool
}

// parts returns the lengths and offsets that make up s. The offsets of a level come after its number of rows.
func (s shape) parts() (parts []*ir.Node) {
	for i, level := range s.ragged() {
		if i == 0 {
			parts = append(parts, level.Count)
		}
		parts = append(parts, level.Offsets, level.Len)
	}
	if s.vectors {
		return append(parts, s.innermost().Width)
	}
	return append(parts, s.dims...)
}

// withParts returns a shape like s that is made of other parts.
func (l *lowering) withParts(s shape, parts []*ir.Node) shape {
	own, made := s.parts(), shape{dims: parts[len(parts)-len(s.dims):]}
	for i, level := range s.ragged() {
		if now := parts[2*i:][:3]; !slices.Equal(now, own[2*i:][:3]) {
			level = l.OffsetRows(now[2], now[0], now[1])
		}
		made.levels = append(made.levels, level)
	}
	if made.vectors = s.vectors; s.vectors {
		made.levels = append(made.levels, l.regularRows(made.innermost().Len, parts[len(parts)-1]))
	}
	return made
}

// plain records an operand of any type, and returns the numbers that stand for it.
func (l *lowering) plain(x *Node) array {
	if a := l.inspect(x); x.declared != Str {
		return a
	}
	return l.pack(x.typed).bytes()
}

// declaredAs undoes plain, and gives the result the type.
func (l *lowering) declaredAs(declared DType, a array) array {
	if l.result.declared = declared; declared != Str {
		return a
	}
	var text typed
	if a.isList() {
		text = l.packedText(a.outer(len(a.levels)-1), a.flat, a.innermost())
	} else {
		text = l.packedText(shape{}, a.flat, l.regularRows(l.Size(1), a.flat.Len))
	}
	l.result.logical = text.logical
	return text.array
}

// begin returns the first value. Known holds the extents of the loop's earlier variables.
func (v *variable) begin(l *lowering, first *Node, known map[*ir.Node]*extent) array {
	a := l.plain(first)
	v.declared = first.declared
	for _, part := range a.parts() {
		if known[part] == nil {
			known[part] = &extent{first: part}
		}
		v.extents = append(v.extents, known[part])
	}
	return a
}

// shape returns the shape of the variable. The function read gives the value of a State, with n elements if it is an array.
func (v *variable) shape(l *lowering, read func(state, n *ir.Node) *ir.Node) shape {
	parts := make([]*ir.Node, len(v.extents))
	for i, e := range v.extents {
		switch {
		case !e.changes:
			parts[i] = e.first
		case e.first.Scalar():
			parts[i] = l.Limit(read(e.enter(l, nil), nil), e.capacity.Param)
		default:
			n := l.Next(parts[i-1])
			parts[i] = read(e.enter(l, n), n)
		}
	}
	return l.withParts(v.first.shape, parts)
}

// enter returns the State of an extent that changes: a length, or n offsets.
func (e *extent) enter(l *lowering, n *ir.Node) *ir.Node {
	switch current := l.graph.loop; {
	case e.state != nil:
	case n == nil:
		e.state, e.capacity = l.State(current.Loop, I64, nil), l.newCapacity(l.Bound(e.first))
	default:
		e.state = l.State(current.Loop, e.first.Type, n)
	}
	return e.state
}

// newCapacity returns a capacity that starts as guess.
func (l *lowering) newCapacity(guess *ir.Node) *ir.Capacity {
	return &ir.Capacity{Param: l.Bound(l.Param(elem.Index)), Guess: guess}
}

// checkCapacity asks for a run with more room if the I64 scalar need is above a capacity.
func (l *lowering) checkCapacity(c *ir.Capacity, need *ir.Node) {
	fault := ir.CapacityFault("", c.Param)
	tooSmall := l.failsWhere(l.Less(l.Cast(I64, c.Param), need), fault.Cause, fault.Format, need)
	tooSmall.grow = c
	l.addCheck(tooSmall)
}

// enter returns the value at the start of a turn.
func (v *variable) enter(l *lowering) array {
	l.use(v.first)
	v.loop = l.graph.loop
	s := v.shape(l, func(state, _ *ir.Node) *ir.Node { return state })
	v.plain = array{s, l.State(v.loop.Loop, v.first.flat.Type, l.size(s))}
	return l.declaredAs(v.declared, v.plain)
}

// accept returns the value for the next turn.
func (v *variable) accept(l *lowering, next *Node) array {
	a, state := l.plain(next), v.state
	alike := next.Type() == state.Type() && len(next.dims) == len(state.dims) && len(next.levels) == len(state.levels) &&
		(a.vectors || !v.plain.vectors)
	require(alike, "a loop's state keeps its type and rank, but %v becomes %v: cast its first value or its next", state, next)
	a.vectors = v.plain.vectors
	return a
}

// refineExtents reports whether the trace changed an extent that it took to be fixed, or parted two that it took to
// agree. If so, it readies the extents for another trace.
func (b *loopBuilder) refineExtents() (refined bool) {
	type outcome struct {
		*extent
		next *ir.Node
	}
	parted, seen, lists := map[outcome]*extent{}, map[*extent]bool{}, map[*variable][]*extent{}
	for _, v := range b.variables {
		before, after := v.plain.parts(), v.next.parts()
		for i, e := range v.extents {
			key, changes := outcome{e, after[i]}, e.changes || after[i] != before[i]
			if parted[key] == nil {
				refined = refined || changes != e.changes || seen[e]
				parted[key], seen[e] = &extent{first: e.first, changes: changes}, true
			}
			lists[v] = append(lists[v], parted[key])
		}
	}
	if refined {
		for v, extents := range lists {
			v.extents = extents
		}
	}
	return refined
}

// leave carries the extents that change to the next turn, and returns the value for that turn.
func (v *variable) leave(l *lowering) array {
	a := l.use(v.next)
	for i, next := range a.parts() {
		e := v.extents[i]
		if !e.changes {
			continue
		}
		first := e.first
		if next.Scalar() {
			first, next = l.Cast(I64, first), l.Cast(I64, next)
			l.checkCapacity(e.capacity, next)
		}
		if !e.carried {
			e.carried = true
			v.loop.carry(e.state, first, next)
		}
	}
	return a
}

// last returns the value after the loop.
func (v *variable) last(l *lowering) array {
	l.result.operands = append(l.result.operands, v.state)
	last := func(state, n *ir.Node) *ir.Node { return l.Last(v.loop.Loop, state, n) }
	s := v.shape(l, last)
	return l.declaredAs(v.declared, array{s, last(v.plain.flat, l.size(s))})
}

// rowInTurn returns one row of a list, or none if skip holds. Its bound is the longest row that the turns have taken, and
// not all the list's values, so that a turn costs only its own row.
func (l *lowering) rowInTurn(a array, row, skip *ir.Node) *ir.Node {
	only := func(x *ir.Node) *ir.Node { return l.Gather(l.Fill(x, l.Size(1)), l.Size(0)) }
	rows, row, skip := a.innermost(), only(row), only(skip)
	start, end := l.Bounds(rows, row)
	width, room := l.Cast(I64, l.Where(skip, l.Size(0), l.Sub(end, start))), l.newCapacity(l.likelySize(rows, l.Size(1)))
	l.checkCapacity(room, width)
	return l.Gather(a.flat, l.Add(l.Iota(l.Limit(width, room.Param)), start))
}
