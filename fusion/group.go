package fusion

import (
	"cmp"
	"slices"

	"github.com/weft/weft/graph/ir"
)

// group is a set of nodes that becomes one kernel.
type group struct {
	id int
	// level orders the kernels: a group reads only from groups of lower levels, so no merge can
	// make a cycle.
	level    int
	region   int      // of its members
	root     *ir.Node // the length that it runs over, or nil if it holds only scalars
	schedule schedule

	domains map[*ir.Node]bool // root, and the lengths that its filters leave
	holds   map[*ir.Node]bool // its members and their cones
	// What is computed once at the end takes no registers from the rest, and so is weighed apart.
	weight, finalWeight int
	perRow              bool // it has results for each row
	read                bool // a node outside it has been added that reads one of its members
	selects             bool // it has a SelectInRow, and so no items
	staged              bool // it has a stage or a check

	checks []*ir.Node
	stores []*Buffer
}

// weightIn returns the weight that a node in some scope adds to.
func (g *group) weightIn(scope Scope) *int {
	if scope == InFinal {
		return &g.finalWeight
	}
	return &g.weight
}

// placement is where a node is computed.
//
// A node with no group is rematerialised: it is pure, and each kernel that needs it computes it again.
type placement struct {
	group *group
	scope Scope
	// ready is the lowest level at which any kernel can have the node, by reading or computing it.
	ready int
	// pure marks a node that was rematerialised before it got a group, and so can still be computed anywhere.
	pure bool
	view bool

	edges     []edge
	weight    int    // at least that of a rematerialised node's cone
	recompute int    // if not 0, later kernels compute the node again, at this weight
	lastUser  int    // the highest ID among the nodes that read it
	cut       string // why some reader is in a later kernel
	visit     int
	readers   []*ir.Node // of a State or an Update, so far
}

// grouper puts nodes into groups, greedily and in dependency order.
type grouper struct {
	unfused  bool
	loops    []*ir.Loop
	places   []placement // by node ID
	groups   []*group
	byDomain map[*ir.Node][]*group // the groups that can compute over each length
	visit    int
}

// maxCandidates limits the groups that are tried for a node, which keeps planning linear.
const maxCandidates = 8

func (s *grouper) of(n *ir.Node) *placement { return &s.places[n.ID] }

func (s *grouper) rematerialised(n *ir.Node) bool {
	return isPure(n) && !n.Host && s.of(n).group == nil
}

// newGrouper groups nodes, which are in order of ID and include the roots: outputs and checks.
func newGrouper(nodes, roots []*ir.Node, loops []*ir.Loop, unfused bool) *grouper {
	s := &grouper{unfused: unfused, loops: loops, byDomain: map[*ir.Node][]*group{}}
	if len(nodes) == 0 {
		return s
	}
	s.places = make([]placement, nodes[len(nodes)-1].ID+1)
	for _, n := range nodes {
		for _, operand := range n.Args {
			s.of(operand).lastUser = n.ID
		}
	}
	for _, n := range updatesLast(nodes) {
		// A count waits for its compaction, whose kernel gets it for nothing.
		if waits := n.Kind == ir.Count && n.Scalar() && !unfused; !isGiven(n) && !waits {
			s.add(n)
		}
	}
	// Schedule outputs that can be recomputed last, so that they join an existing kernel instead of starting one.
	roots = slices.Clone(roots)
	slices.SortStableFunc(roots, func(a, b *ir.Node) int { return s.of(b).ready - s.of(a).ready })
	for _, n := range s.scalarsLast(roots) {
		s.assign(n)
	}
	return s
}

// add decides where n is computed, now that its operands are placed.
func (s *grouper) add(n *ir.Node) {
	p := s.of(n)
	s.enterRegion(n)
	p.view = s.unfused && s.isView(n)
	p.weight = weightOf(n)
	for _, e := range s.edges(n) {
		s.prepare(e)
		p.ready = max(p.ready, s.of(e.operand).ready)
		if s.rematerialised(e.operand) {
			p.weight += s.of(e.operand).weight
		} else {
			p.weight += min(weightOf(e.operand), 1)
		}
	}
	if n.Rows != nil {
		for _, e := range rowEdges(n.Rows) {
			s.prepare(e)
			s.markRead(e, nil)
		}
	}
	if n.Kind == ir.Field {
		first := s.of(n.Args[0])
		p.group, p.scope = first.group, first.scope
		p.group.holds[n] = true
		return
	}
	if s.follow(n) {
		return
	}
	if p.weight > maxPushedWeight {
		p.weight = s.coneOf(n, nil).weight // the sum above counts shared operands again
	}
	if cheap := (isPure(n) || isOneOf(n, ir.Check, ir.Update)) && (!s.unfused || p.view) && p.weight <= maxRematerialisedWeight; !cheap {
		s.assign(n)
	}
}

// prepare gives e's operand a group if it cannot be rematerialised.
func (s *grouper) prepare(e edge) {
	n := e.operand
	if !s.rematerialised(n) || e.access == whole || e.access == indexed && s.of(n).weight > maxPushedWeight {
		s.assign(n)
	}
}

// follow puts n in the kernel that has its operands in registers, and reports whether it could.
func (s *grouper) follow(n *ir.Node) bool {
	var latest *group
	for _, e := range s.edges(n) {
		g := s.of(e.operand).group
		if g != nil && (e.access == aligned || n.Scalar() || s.heldFor(g, n) != nil) && (latest == nil || g.level > latest.level) {
			latest = g
		}
	}
	why := cutFusionOff
	if latest != nil && (!s.unfused || s.of(n).view) {
		switch {
		case latest.region != n.Region: // a kernel cannot be put off past the start or the end of a loop
		case n.Kind == ir.Probe:
			s.awaitTable(latest, n)
		case latest.schedule.paired, !latest.staged && !latest.read:
			s.postpone(latest, n)
		}
		var f fit
		if f, why = s.admit(latest, n); why == cutOtherShape {
			latest, f, why = s.admitLater(latest, n)
		}
		if why == "" {
			s.join(latest, n, f)
		}
	}
	for _, e := range s.edges(n) {
		s.markRead(e, s.of(n).group)
		switch p := s.of(e.operand); {
		case p.group == nil || p.group == s.of(n).group || p.cut != "":
		case s.unfused:
			p.cut = cutFusionOff
		case e.access != aligned || isLayout(e.operand):
			p.cut = reasonFor(n, e)
		case p.group == latest && concernsKernel(why):
			p.cut = why
		default:
			p.cut = cutLater
		}
	}
	return why == ""
}

// markRead notes that the group reader, which may not be known yet, depends on the group of e's operand.
func (s *grouper) markRead(e edge, reader *group) {
	if g := s.of(e.operand).group; g != nil && g != reader {
		g.read = true
	}
}

// admitLater is admit for a node that reads two groups of one level, such as a forward and a backward scan. If nothing
// waits for one of them yet, that one runs after the other and takes the node, which saves a third kernel.
func (s *grouper) admitLater(latest *group, n *ir.Node) (*group, fit, string) {
	for _, e := range slices.Backward(s.edges(n)) {
		g := s.of(e.operand).group
		if g == nil || g.level != latest.level || g.read || g.perRow || len(g.domains) != 1 || !e.operand.Streamed {
			continue
		}
		s.raise(g, 1)
		if f, why := s.admit(g, n); why == "" {
			return g, f, ""
		}
		s.raise(g, -1)
	}
	return latest, fit{}, cutOtherShape
}

// raise moves g and its members some levels later.
func (s *grouper) raise(g *group, levels int) {
	g.level += levels
	for n := range g.holds {
		if s.of(n).group == g {
			s.of(n).ready += levels
		}
	}
}

// assign gives n a group if it has none: a sibling's where it can, or else a new one.
func (s *grouper) assign(n *ir.Node) {
	p := s.of(n)
	switch {
	case isGiven(n) || p.group != nil:
		return
	case n.Kind == ir.Count && p.weight == 0:
		s.add(n)
		return
	}
	p.pure = isPure(n)
	if !s.unfused || n.Kind == ir.Check {
		for _, g := range s.candidates(n) {
			if f, why := s.admit(g, n); why == "" {
				s.join(g, n, f)
				return
			}
		}
	}
	if s.coneOf(n, nil).weight > maxKernelWeight {
		for _, operand := range n.Args {
			s.assign(operand)
			p.ready = max(p.ready, s.of(operand).ready)
		}
	}
	g := s.open(n)
	f, why := s.admit(g, n)
	if why != "" {
		panic("fusion: a new kernel cannot hold a " + n.Kind.String() + ": " + why)
	}
	s.join(g, n, f)
}

// candidates returns groups that n might join, the best first: those that already read its
// operands, and then the earliest.
func (s *grouper) candidates(n *ir.Node) []*group {
	if length := domain(n); length != nil && !s.rematerialised(length) {
		s.assign(length)
	}
	groups := s.groups
	if domain(n) != nil {
		groups = s.byDomain[domain(n)]
	}
	var found []*group
	for _, g := range slices.Backward(groups[max(0, len(groups)-8*maxCandidates):]) {
		if g.level >= s.of(n).ready && g.region == n.Region && len(found) < maxCandidates {
			found = append(found, g)
		}
	}
	fresh := map[*group]int{}
	for _, g := range found {
		if !isStage(n) { // delaying a stage would delay all that follows it
			fresh[g] = s.coneOf(n, g).weight
		}
	}
	slices.SortFunc(found, func(a, b *group) int { return cmp.Or(fresh[a]-fresh[b], a.level-b.level, a.id-b.id) })
	return found
}

// open returns a new group for n, as early as its operands allow.
func (s *grouper) open(n *ir.Node) *group {
	g := &group{
		id: len(s.groups), level: s.of(n).ready, region: n.Region, root: domain(n),
		domains: map[*ir.Node]bool{}, holds: map[*ir.Node]bool{},
	}
	needs := s.edges(n) // an operand may have got a group since n was added
	if g.root != nil {
		needs = append(needs, edge{g.root, broadcast})
		s.addDomain(g, g.root)
	}
	if n.Rows != nil {
		needs = append(needs, rowEdges(n.Rows)...)
	}
	for _, e := range needs {
		s.prepare(e)
		s.markRead(e, g)
		g.level = max(g.level, s.of(e.operand).ready)
	}
	s.groups = append(s.groups, g)
	return g
}

func (s *grouper) addDomain(g *group, length *ir.Node) {
	if !g.domains[length] {
		g.domains[length] = true
		s.byDomain[length] = append(s.byDomain[length], g)
	}
}

// join makes n a member of g.
func (s *grouper) join(g *group, n *ir.Node, f fit) {
	g.schedule = f.schedule
	*g.weightIn(f.scope) += f.cone.weight
	g.selects = g.selects || n.Kind == ir.SelectInRow
	g.staged = g.staged || !isPure(n) && n.Kind != ir.Segment
	for _, m := range slices.Backward(f.cone.nodes) {
		g.holds[m] = true
		if m != n && s.rematerialised(m) && m.Region == g.region && m.Len == domain(n) && s.of(m).lastUser > n.ID && !s.unfused && s.worthStoring(m) {
			s.of(m).pure = true
			s.place(m, g, f.scope)
		}
	}
	s.place(n, g, f.scope)
	s.of(n).recompute = s.recomputeWeight(g, n)

	switch {
	case n.Kind == ir.Check:
		g.checks = append(g.checks, n)
	case n.Kind == ir.Compact:
		s.addDomain(g, n.Len)
		if s.of(n.Len).group == nil && n.Len.Region == g.region {
			g.weight += weightOf(n.Len)
			s.place(n.Len, g, InFinal)
		}
	case !isOneOf(n, ir.Reduce, ir.Count, ir.SelectInRow) && (n.Kind != ir.Pick || f.scope != InPerRow):
	case n.Scalar():
		s.of(n).scope = InFinal
	default:
		s.of(n).scope = InPerRow
		if !g.perRow {
			g.perRow = true
			s.byDomain[n.Len] = append(s.byDomain[n.Len], g)
		}
	}
}

func (s *grouper) place(n *ir.Node, g *group, scope Scope) {
	p := s.of(n)
	p.group, p.scope, p.ready = g, scope, g.level+1
}
