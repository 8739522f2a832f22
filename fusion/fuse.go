package fusion

import (
	"cmp"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Request says what to compute, and how.
type Request struct {
	Outputs []*ir.Port
	// Checks is a prefix of a module's checks. Those on Host scalars are left to the caller.
	Checks []*ir.Node
	// Loops are those of the module, and Keep the nodes that they need in memory.
	Loops []*ir.Loop
	Keep  []*ir.Node
	// Builder makes any further Host scalars that the kernels need.
	Builder *ir.Builder

	Unfused bool
	// Exact makes checks under a filter report their true position, at the cost of a scan.
	Exact bool
}

// Result is the kernels for a Request.
type Result struct {
	// Programs come after those that write what they read.
	Programs []*Program
	Buffers  []*Buffer
	// Results gives the buffer of each node of an output that is not a Host scalar.
	Results map[*ir.Node]*Buffer
	// Kept gives the buffer of each node that was to be kept.
	Kept map[*ir.Node]*Buffer
	// Inexact holds the places of the checks that report a position from before a filter.
	Inexact map[int]bool
}

// fuser holds what the kernels of one request share.
type fuser struct {
	Request
	Result
	*grouper
	checkIndex map[*ir.Node]int
	buffers    map[bufferKey]*Buffer
	ranks      map[*ir.Node]*Buffer // unfused: for each count, the ranks that its compactions read
	// spreadOver gives, for each buffer that is read, the rows over whose elements all its readers
	// spread it, or nil if some reader does anything else.
	spreadOver map[*Buffer]*ir.Rows
}

type bufferKey struct {
	node   *ir.Node
	report bool
}

// Fuse groups the nodes that the request needs into kernels, and lowers each to a tile program.
func Fuse(r Request) *Result {
	f := &fuser{
		Request:    r,
		Result:     Result{Kept: map[*ir.Node]*Buffer{}, Results: map[*ir.Node]*Buffer{}, Inexact: map[int]bool{}},
		checkIndex: map[*ir.Node]int{}, buffers: map[bufferKey]*Buffer{}, ranks: map[*ir.Node]*Buffer{},
		spreadOver: map[*Buffer]*ir.Rows{},
	}
	var results []*ir.Node
	for _, port := range r.Outputs {
		results = append(results, port.Nodes()...)
	}
	for i, check := range r.Checks {
		f.checkIndex[check] = i
	}
	roots := slices.Concat(results, r.Checks, r.Keep)
	nodes := slices.DeleteFunc(ir.Reachable(roots...), (*ir.Node).InOperator)
	f.grouper = newGrouper(nodes, roots, r.Loops, r.Unfused)
	for _, port := range r.Outputs {
		f.joinCopies(port)
	}
	for _, n := range results {
		if !n.Host {
			f.Results[n] = f.result(n)
		}
	}
	for _, n := range r.Keep {
		f.Kept[n] = f.source(n)
	}

	// Later kernels go first: what they read is what the earlier ones must store.
	slices.SortFunc(f.groups, func(a, b *group) int { return cmp.Or(a.level-b.level, a.id-b.id) })
	var programs []*Program
	copies := map[*Program][]*Program{}
	for _, g := range slices.Backward(f.groups) {
		if len(g.stores)+len(g.checks) > 0 {
			p := lower(f, g)
			p.Region, programs, copies[p] = g.region, append(programs, p), f.copies(p)
		}
	}
	slices.Reverse(programs)
	clearings := f.clearings(programs)
	for _, p := range programs {
		for _, own := range append(copies[p], clearings[p], p) {
			if own != nil {
				own.Region, f.Programs = p.Region, append(f.Programs, own)
			}
		}
	}
	return &f.Result
}

// joinCopies lets one kernel write a list's values and its offsets, if both are plain maps.
// It runs over the longer of the two, and the stores past the end of the shorter are dropped.
func (f *fuser) joinCopies(list *ir.Port) {
	plain := func(g *group) bool {
		return g != nil && !g.staged && g.root != nil && g.root.Host && g.schedule == schedule{} && g.weight+g.finalWeight <= maxKernelWeight/4
	}
	into := f.of(list.Values).group
	for _, offsets := range list.Offsets {
		from := f.of(offsets).group
		if f.unfused || from == into || !plain(from) || !plain(into) || from.level != into.level {
			continue
		}
		into.root = f.Builder.Bound(f.Builder.Map(elem.Max, into.root, from.root))
		into.weight += from.weight
		for n := range from.holds {
			if f.of(n).group == from {
				f.of(n).group, into.holds[n] = into, true
			}
		}
	}
}

// result returns the buffer that brings n to the caller.
func (f *fuser) result(n *ir.Node) *Buffer {
	b := f.buffer(bufferKey{n, n.Scalar()})
	if b.Role == Temporary {
		b.Role, b.Elastic = Output, !n.Len.Host
	}
	return b
}

// source returns the buffer from which a kernel reads n.
func (f *fuser) source(n *ir.Node) *Buffer {
	b := f.buffer(bufferKey{node: n})
	b.Elastic = false
	return b
}

// buffer returns the buffer for key, and has the node's kernel store to it.
func (f *fuser) buffer(key bufferKey) *Buffer {
	if b := f.buffers[key]; b != nil {
		return b
	}
	n := key.node
	b := f.newBuffer(n, n.Len)
	f.buffers[key] = b
	switch {
	case n.Kind == ir.Input:
		b.Role = Input
		return b
	case n.Kind == ir.State:
		return b
	case key.report:
		b.Role = Report
	}
	g := f.of(n).group
	g.stores = append(g.stores, b)
	return b
}

// ranksOf returns the buffer in which an unfused count leaves each position's rank.
func (f *fuser) ranksOf(count *ir.Node) *Buffer {
	if f.ranks[count] == nil {
		f.ranks[count] = f.newBuffer(count, domain(count))
		g := f.of(count).group
		g.stores = append(g.stores, f.ranks[count])
	}
	return f.ranks[count]
}

func (f *fuser) newBuffer(n, length *ir.Node) *Buffer {
	b := &Buffer{ID: len(f.Buffers), Role: Temporary, Node: n, Type: n.Type}
	if length != nil {
		b.Bound = length.Bound
	}
	f.Buffers = append(f.Buffers, b)
	return b
}
