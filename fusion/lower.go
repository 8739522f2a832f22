package fusion

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// lowering turns one group into a Program. It starts from what the group must store or check, and
// computes each operand at the place where it is wanted.
type lowering struct {
	*fuser
	*emitter
	group  *group
	values map[valueKey]*Instr
	items  map[*ir.Node]place // by domain
	steps  map[*ir.Node]bool
}

// place says which element of an array is wanted.
type place struct {
	index *Instr
	mask  *Instr // in Items: the positions at which it is wanted
	// domain is set when index is the position's own number within that length, so that the
	// group's stages line up with it. It is nil under a gather.
	domain *ir.Node
}

type valueKey struct {
	node *ir.Node
	at   place
}

func lower(f *fuser, g *group) *Program {
	l := &lowering{
		fuser: f, emitter: newEmitter(), group: g,
		values: map[valueKey]*Instr{}, items: map[*ir.Node]place{}, steps: map[*ir.Node]bool{},
	}
	g.schedule.held = g.schedule.held || g.schedule.mayHold()
	l.describeSchedule()
	for _, check := range g.checks {
		l.check(check)
	}
	// Compacted arrays are stored last, so that they can keep values that the items have anyway.
	var compacted []*Buffer
	for i := 0; i < len(g.stores); i++ { // a gather in Final adds to the list
		if b := g.stores[i]; !l.unfused && l.isCompacted(b.Node) {
			compacted = append(compacted, b)
		} else {
			l.store(b)
		}
	}
	for _, b := range compacted {
		l.itemsOf(storedDomain(b.Node))
	}
	for _, b := range compacted {
		l.store(b)
	}
	l.stopAtCapacity()
	l.finish()
	l.program.findRowStart()
	l.skipEmptyRows()
	l.describe()
	return l.program
}

// describeSchedule gives the program its length, its rows and its direction.
func (l *lowering) describeSchedule() {
	p, g := l.program, l.group
	p.Reverse = g.schedule.direction < 0 && !g.schedule.held
	p.Len = l.index(0)
	if g.root != nil {
		p.Len, p.Bounds.Len = l.scalar(g.root), g.root.Bound
	}
	if g.schedule.held {
		l.useRows()
		p.Rows.Held = true
	}
}

// stopAtCapacity ends a kernel that only fills elastic outputs when one of them is full. The run
// will be made again or refused, and a length that no memory could hold must not take hours to learn that.
func (l *lowering) stopAtCapacity() {
	fills := func(b *Buffer) bool {
		return b.Elastic && b.Node.Len == l.group.root && l.of(b.Node).scope == InItems && !isLayout(b.Node)
	}
	if len(l.group.checks) > 0 || l.group.schedule.held || slices.ContainsFunc(l.group.stores, func(b *Buffer) bool { return !fills(b) }) {
		return
	}
	for _, b := range l.group.stores {
		l.program.Len = l.apply(elem.Min, elem.Index, l.program.Len, l.emit(Instr{Code: Capacity, Type: elem.Index, Buffer: b}))
	}
}

// useRows has the program follow the group's rows. It is called only by what needs them, since the
// stage that chose them may have turned out to be dead.
func (l *lowering) useRows() {
	p, rows := l.program, l.group.schedule.rows
	if p.Rows != nil {
		return
	}
	p.Rows, p.Bounds.Rows = &Rows{Count: l.scalar(rows.Count)}, rows.Count.Bound
	if rows.Offsets != nil {
		p.Rows.Offsets = l.source(rows.Offsets)
		return
	}
	if rows.Slabs != nil {
		p.Rows.Offsets = l.source(rows.Slabs)
	}
	p.Rows.Width, p.Rows.Stride, p.Rows.Strided = l.scalar(rows.Width), l.scalar(rows.Stride), rows.Strided()
	p.Bounds.Width, p.Bounds.Stride = rows.Width.Bound, rows.Stride.Bound
}

// isFiltered reports whether length is what one of the group's own filters leaves.
func (l *lowering) isFiltered(length *ir.Node) bool {
	return length != nil && length != l.group.root && length.Kind == ir.Count
}

func (l *lowering) isCompacted(n *ir.Node) bool {
	return l.of(n).scope == InItems && l.isFiltered(storedDomain(n)) && !isOneOf(n, ir.Update, ir.AtomicScatter, ir.Scatter, ir.Table)
}

// itemsOf returns the place of the items within a domain. A filter moves no data: it only narrows
// the mask, and the index becomes a rank, which costs a scan if anything uses it.
func (l *lowering) itemsOf(length *ir.Node) place {
	at, ok := l.items[length]
	switch {
	case ok:
		return at
	case l.isFiltered(length):
		at.mask = l.narrow(length.Args[0])
		if l.unfused && l.of(length).group != l.group {
			at.index = l.emit(Instr{Code: Load, Scope: InItems, Type: elem.Index, Buffer: l.ranksOf(length)})
		} else {
			at.index = l.rank(at.mask)
		}
	default:
		at.index = l.position(InItems, nil)
	}
	at.domain = length
	l.items[length] = at
	return at
}

// narrow returns the mask of the items that are live in mask's domain and where it is true.
func (l *lowering) narrow(mask *ir.Node) *Instr {
	outer := l.itemsOf(mask.Len)
	return l.both(outer.mask, l.spread(l.value(mask, outer), outer.index))
}

// both returns the items of the mask outer, which may be nil, at which keep holds.
func (l *lowering) both(outer, keep *Instr) *Instr {
	if outer == nil {
		return keep
	}
	return l.apply(elem.And, elem.Bool, outer, keep)
}

// home returns the place at which the member n is computed.
func (l *lowering) home(n *ir.Node) place {
	switch l.of(n).scope {
	case InFinal:
		return place{index: l.index(0)}
	case InPerRow:
		l.useRows()
		return place{index: l.position(InPerRow, nil), domain: storedDomain(n)}
	default:
		return l.itemsOf(storedDomain(n))
	}
}

// inMemory reports whether n must be read, not computed, at a place.
func (l *lowering) inMemory(n *ir.Node, at place) bool {
	switch p := l.of(n); {
	case isGiven(n):
		return true
	case p.group == l.group:
		return !n.Scalar() && at.domain == nil && !p.pure
	default:
		return p.group != nil && p.group.level < l.group.level && p.recompute == 0
	}
}

func (l *lowering) scalar(n *ir.Node) *Instr { return l.value(n, place{}) }

// value returns the instruction that gives n at a place.
func (l *lowering) value(n *ir.Node, at place) *Instr {
	if n.Scalar() {
		at = place{}
	}
	key := valueKey{n, at}
	if l.values[key] == nil {
		l.values[key] = l.compute(n, at)
	}
	return l.values[key]
}

func (l *lowering) compute(n *ir.Node, at place) *Instr {
	switch {
	case n.Kind == ir.Const:
		return l.constant(n.Value)
	case n.Host:
		return l.arg(n)
	case l.isInItems(n, at):
		return l.compact(l.value(n, l.itemsOf(n.Len)), at.index)
	case l.inMemory(n, at):
		return l.read(n, at)
	}
	l.steps[n] = true
	switch n.Kind {
	case ir.Iota:
		return l.cast(elem.Index, at.index)
	case ir.Map:
		return l.apply(n.Op, n.Type, l.operands(n.Args, at)...)
	case ir.Carry:
		return l.value(n.Args[0], at)
	case ir.Gather, ir.Pick:
		return l.gather(n, at)
	case ir.SortRow:
		return l.reorder(n, SortRow)
	case ir.RankInRow:
		return l.reorder(n, RankInRow)
	case ir.Pairwise:
		return l.pairwise(n)
	case ir.SelectInRow:
		return l.selectInRow(n)
	case ir.Search:
		return l.search(n.Op, n.Args[0], l.value(n.Args[1], at), l.operands(n.Args[2:], at)...)
	case ir.ReadText:
		return l.readText(n, at)
	case ir.Probe:
		return l.probe(n, at)
	case ir.MergeText:
		return l.mergeText(n, at)
	case ir.RankSort:
		return l.rankSort(n, at)
	case ir.Round:
		return l.round(n, at)
	case ir.RadixRank:
		return l.radixRank(n)
	case ir.RowID:
		if n.Rows.Held {
			return l.rowOrComputed(n, at)
		}
		return l.rowID(n.Rows, at)
	case ir.Coordinate:
		return l.coordinate(n, at)
	case ir.Compact:
		return l.value(n.Args[0], l.beforeFilter(n, at))
	case ir.Field:
		first := l.value(n.Args[0], at)
		return l.emit(Instr{Code: Field, Scope: first.Scope, Type: n.Type, Args: []*Instr{first}, Index: n.Field})
	case ir.Count:
		return l.count(n)
	default:
		return l.combine(n)
	}
}

func (l *lowering) operands(args []*ir.Node, at place) []*Instr {
	values := make([]*Instr, len(args))
	for i, a := range args {
		values[i] = l.value(a, at)
	}
	return values
}

// isInItems reports whether compacted code should take n from the items. All else it computes for
// itself, so that a filter never reads the payload of what it drops.
func (l *lowering) isInItems(n *ir.Node, at place) bool {
	switch {
	case at.domain == nil || at.index.Scope != InCompacted || n.Kind == ir.Iota:
		return false
	case l.values[valueKey{n, l.itemsOf(n.Len)}] != nil:
		return true
	case l.inMemory(n, at):
		return false
	}
	return isOneOf(n, ir.Scan, ir.AllReduce, ir.Field, ir.RowID, ir.RadixRank)
}

// beforeFilter returns where the element of the compaction n that is wanted at a place came from.
func (l *lowering) beforeFilter(n *ir.Node, at place) place {
	outer := l.itemsOf(domain(n))
	if at.index.Scope == InCompacted {
		return place{index: l.compact(outer.index, at.index), domain: outer.domain}
	}
	return outer
}

// read returns n from its buffer, by a Load if the index is the position plus a scalar.
func (l *lowering) read(n *ir.Node, at place) *Instr {
	in := Instr{Code: Gather, Type: n.Type, Buffer: l.source(n)}
	index := at.index
	if n.Scalar() {
		index = l.index(0)
	}
	if l.of(n).group == l.group {
		index = l.spread(index, &Instr{Scope: InFinal})
	}
	in.Scope = index.Scope
	if own, offset := l.offsetFromOwnIndex(index); own != nil {
		in.Code, in.Args, in.ByRow = Load, offset, own.Code == Coordinate
	} else if in.Args = []*Instr{index}; in.Scope == InItems {
		in.Mask = at.mask
	}
	return l.emitBeside(in, index)
}

// offsetFromOwnIndex returns the position or the column to which index adds an offset that is the same for a whole tile or row,
// and that offset if there is one. For any other index it returns nil.
func (l *lowering) offsetFromOwnIndex(index *Instr) (own *Instr, offset []*Instr) {
	if index.Code == Position || index.Code == Coordinate && !l.program.Rows.Strided {
		return index, nil
	}
	if index.Op != elem.Add && index.Op != elem.Sub {
		return nil, nil
	}
	base, by := index.Args[0], index.Args[1]
	if index.Op == elem.Add && encloses(base.Scope, by.Scope) {
		base, by = by, base
	}
	if own, offset = l.offsetFromOwnIndex(base); own == nil || !encloses(by.Scope, base.Scope) {
		return nil, nil
	}
	if offset == nil {
		offset = []*Instr{l.index(0)}
	}
	if sum := l.apply(index.Op, elem.Index, offset[0], by); sum != l.index(0) {
		return own, []*Instr{sum}
	}
	return own, nil
}

// search lowers a search of all of sorted, or of the part between a start and an end.
func (l *lowering) search(op elem.Op, sorted *ir.Node, x *Instr, part ...*Instr) *Instr {
	args := []*Instr{x, l.scalar(sorted.Len)}
	if len(part) > 0 {
		inner := innermost(x, part[0], part[1])
		x = l.spread(x, inner)
		args = []*Instr{x, l.spread(part[0], inner), l.spread(part[1], inner)}
	}
	return l.emitBeside(Instr{
		Code: Search, Scope: x.Scope, Type: elem.Index, Op: op,
		Buffer: l.source(sorted), Args: args,
	}, x)
}

// rowID comes from the schedule if that follows these rows, and from a search if not.
func (l *lowering) rowID(rows *ir.Rows, at place) *Instr {
	if at.index == l.position(InItems, nil) && rows == l.group.schedule.rows {
		l.useRows()
		return l.emit(Instr{Code: RowID, Scope: InItems, Type: elem.Index})
	}
	started := l.search(elem.Le, rows.Offsets, l.cast(elem.Index, at.index))
	return l.apply(elem.Sub, elem.Index, started, l.index(1))
}
