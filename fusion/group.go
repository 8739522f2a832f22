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
	level int
	root  *ir.Node // the length that it walks, or nil if it holds only scalars
	walk  walk

	domains map[*ir.Node]bool // root, and the lengths that its filters leave
	holds   map[*ir.Node]bool // its members and their cones
	weight  int
	perRow  bool // it has results for each row
	staged  bool // it has a stage or a check

	checks []*ir.Node
	stores []*Buffer
}

// placement is where a node is computed.
//
// A node with no group is loose: it is pure, and each kernel that needs it computes it afresh.
type placement struct {
	group *group
	scope Scope
	// ready is the lowest level at which any kernel can have the node, by reading or computing it.
	ready int
	// pinned marks a node that was loose before it got a group, and so can still be computed anywhere.
	pinned bool
	view   bool

	edges    []edge
	weight   int    // at least that of a loose node's cone
	lastUser int    // the highest ID among the nodes that read it
	cut      string // why some reader is in a later kernel
	visit    int
}

// schedule puts nodes into groups, greedily and in dependency order.
type schedule struct {
	unfused  bool
	places   []placement // by node ID
	groups   []*group
	byDomain map[*ir.Node][]*group // the groups that can compute over each length
	visit    int
}

// mostCandidates limits the groups that are tried for a node, which keeps planning linear.
const mostCandidates = 8

func (s *schedule) of(n *ir.Node) *placement { return &s.places[n.ID] }

func (s *schedule) loose(n *ir.Node) bool { return isPure(n) && !n.Host && s.of(n).group == nil }

// newSchedule groups nodes, which are in order of ID and include the roots: outputs and checks.
func newSchedule(nodes, roots []*ir.Node, unfused bool) *schedule {
	s := &schedule{unfused: unfused, byDomain: map[*ir.Node][]*group{}}
	if len(nodes) == 0 {
		return s
	}
	s.places = make([]placement, nodes[len(nodes)-1].ID+1)
	for _, n := range nodes {
		for _, operand := range n.Args {
			s.of(operand).lastUser = n.ID
		}
	}
	for _, n := range nodes {
		// A count waits for its compaction, whose kernel gets it for nothing.
		if waits := n.Kind == ir.Count && n.Scalar() && !unfused; !isGiven(n) && !waits {
			s.add(n)
		}
	}
	// Loose roots go last, and the latest first, so that they ride in kernels that are there anyway.
	roots = slices.Clone(roots)
	slices.SortStableFunc(roots, func(a, b *ir.Node) int { return s.of(b).ready - s.of(a).ready })
	for _, n := range roots {
		s.settle(n)
	}
	return s
}

// add decides where n is computed, now that its operands are placed.
func (s *schedule) add(n *ir.Node) {
	p := s.of(n)
	p.view = s.unfused && s.isView(n)
	p.weight = weightOf(n)
	for _, e := range s.edges(n) {
		s.prepare(e)
		p.ready = max(p.ready, s.of(e.operand).ready)
		if s.loose(e.operand) {
			p.weight += s.of(e.operand).weight
		} else {
			p.weight += min(weightOf(e.operand), 1)
		}
	}
	if n.Rows != nil {
		for _, e := range rowEdges(n.Rows) {
			s.prepare(e)
		}
	}
	if n.Kind == ir.Field {
		first := s.of(n.Args[0])
		p.group, p.scope = first.group, first.scope
		return
	}
	if s.follow(n) {
		return
	}
	if p.weight > maxPushedWeight {
		p.weight = s.coneOf(n, nil).weight // the sum above counts shared operands again
	}
	if staysLoose := (isPure(n) || n.Kind == ir.Check) && (!s.unfused || p.view) && p.weight <= maxLooseWeight; !staysLoose {
		s.settle(n)
	}
}

// prepare gives e's operand a group if it cannot stay loose.
func (s *schedule) prepare(e edge) {
	n := e.operand
	if !s.loose(n) || e.access == whole || e.access == indexed && s.of(n).weight > maxPushedWeight {
		s.settle(n)
	}
}

// follow puts n in the kernel that has its operands in registers, and reports whether it could.
func (s *schedule) follow(n *ir.Node) bool {
	var latest *group
	for _, e := range s.edges(n) {
		g := s.of(e.operand).group
		if g != nil && (e.access == aligned || n.Scalar()) && (latest == nil || g.level > latest.level) {
			latest = g
		}
	}
	why := cutFusionOff
	if latest != nil && (!s.unfused || s.of(n).view) {
		var f fit
		if f, why = s.admit(latest, n); why == "" {
			s.join(latest, n, f)
		}
	}
	for _, e := range s.edges(n) {
		switch p := s.of(e.operand); {
		case p.group == nil || p.group == s.of(n).group || p.cut != "":
		case s.unfused:
			p.cut = cutFusionOff
		case e.access != aligned || isLayout(e.operand):
			p.cut = reasonFor(e)
		case p.group == latest && why != cutBroadcast && why != cutIndexed && why != cutWhole:
			p.cut = why
		default:
			p.cut = cutLater
		}
	}
	return why == ""
}

// settle gives n a group if it has none: a sibling's where it can, or else a new one.
func (s *schedule) settle(n *ir.Node) {
	p := s.of(n)
	switch {
	case isGiven(n) || p.group != nil:
		return
	case n.Kind == ir.Count && p.weight == 0:
		s.add(n)
		return
	}
	p.pinned = isPure(n)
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
			s.settle(operand)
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
func (s *schedule) candidates(n *ir.Node) []*group {
	if length := domain(n); length != nil && !s.loose(length) {
		s.settle(length)
	}
	groups := s.groups
	if domain(n) != nil {
		groups = s.byDomain[domain(n)]
	}
	var found []*group
	for _, g := range slices.Backward(groups[max(0, len(groups)-8*mostCandidates):]) {
		if g.level >= s.of(n).ready && len(found) < mostCandidates {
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
func (s *schedule) open(n *ir.Node) *group {
	g := &group{
		id: len(s.groups), level: s.of(n).ready, root: domain(n),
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
		g.level = max(g.level, s.of(e.operand).ready)
	}
	s.groups = append(s.groups, g)
	return g
}

func (s *schedule) addDomain(g *group, length *ir.Node) {
	if !g.domains[length] {
		g.domains[length] = true
		s.byDomain[length] = append(s.byDomain[length], g)
	}
}

// join makes n a member of g.
func (s *schedule) join(g *group, n *ir.Node, f fit) {
	g.walk, g.weight = f.walk, g.weight+f.cone.weight
	g.staged = g.staged || !isPure(n) && n.Kind != ir.Segment
	for _, m := range slices.Backward(f.cone.nodes) {
		g.holds[m] = true
		if m != n && s.loose(m) && m.Len == domain(n) && s.of(m).lastUser > n.ID && !s.unfused && s.worthStoring(m) {
			s.of(m).pinned = true
			s.place(m, g, f.scope)
		}
	}
	s.place(n, g, f.scope)

	switch {
	case n.Kind == ir.Check:
		g.checks = append(g.checks, n)
	case n.Kind == ir.Compact:
		s.addDomain(g, n.Len)
		if s.of(n.Len).group == nil {
			g.weight += weightOf(n.Len)
			s.place(n.Len, g, InFinal)
		}
	case n.Kind != ir.Reduce && n.Kind != ir.Count:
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

func (s *schedule) place(n *ir.Node, g *group, scope Scope) {
	p := s.of(n)
	p.group, p.scope, p.ready = g, scope, g.level+1
}
