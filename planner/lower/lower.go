// Package lower replaces the nodes that say what is wanted, such as a sort, with core nodes that say how.
//
// Each [Pass] handles a few kinds of node, and may leave others for a later pass. Where there are several
// strategies, it asks [Sizes] which one the run needs.
package lower

import (
	"math"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Pass is one rewrite of a module.
type Pass struct {
	Name string

	kinds []ir.Kind // a module with none of these needs no rewrite
	rule  func(*lowering, *ir.Node) *ir.Node
}

// Passes lowers every kind of node that is not core, if they are applied in order.
var Passes = []Pass{
	{"unroll", []ir.Kind{ir.Reduce, ir.Broadcast}, (*lowering).unroll},
	{"windows", []ir.Kind{ir.Windows}, (*lowering).windows},
	formulas,
	{"join", []ir.Kind{ir.Lookup}, (*lowering).join},
	{"distinct", []ir.Kind{ir.Distinct}, (*lowering).distinct},
	{"key-order", []ir.Kind{ir.ArgSortKey}, (*lowering).keyOrder},
	{"crowded-updates", []ir.Kind{ir.Update}, (*lowering).crowdedUpdate},
	{"sort-by-key", []ir.Kind{ir.ArgSort}, (*lowering).sortByKey},
	{"partial-sort", []ir.Kind{ir.Sort, ir.ArgSort}, (*lowering).partialSort},
	{"reduce-by-key", []ir.Kind{ir.ReduceByKey, ir.RoundSums, ir.TermCount}, (*lowering).reduceByKey},
	{"group", []ir.Kind{ir.GroupBy, ir.GroupHeads, ir.GroupEnds}, (*lowering).group},
	{"top-k", []ir.Kind{ir.TopK, ir.ArgTopK}, (*lowering).topK},
	{"select", []ir.Kind{ir.Select}, (*lowering).selection},
	{"sort", []ir.Kind{ir.Sort, ir.ArgSort}, (*lowering).sort},
	{"shift", []ir.Kind{ir.Shift, ir.Diff}, (*lowering).shift},
	{"pairwise", []ir.Kind{ir.Broadcast}, (*lowering).pairwise},
	holding,
	{"hold-lists", []ir.Kind{ir.Broadcast}, (*lowering).holdLists},
	{"broadcast", []ir.Kind{ir.Broadcast}, (*lowering).broadcast},
	lengthChecks,
	{"bounds-checks", []ir.Kind{ir.CheckIndex, ir.CheckCapacity}, (*lowering).boundsCheck},
	{"packing", []ir.Kind{ir.PackedLen, ir.PackedEnds}, (*lowering).packing},
	{"coordinates", []ir.Kind{ir.Quot}, (*lowering).coordinates},
	{"division", []ir.Kind{ir.Quot}, (*lowering).division},
	{"tabulate", []ir.Kind{ir.Gather}, (*lowering).tabulate},
	{"guard-hoisted-checks", []ir.Kind{ir.State}, (*lowering).guardHoistedCheck},
}

// ForChunks lowers only what package chunk cannot cut as it is. With no [Limits], these passes need no [Sizes].
var ForChunks = []Pass{
	formulas,
	{"shift-in-order", []ir.Kind{ir.Shift}, (*lowering).shiftInOrder},
	holding,
	{"broadcast-over-lists", []ir.Kind{ir.Broadcast}, (*lowering).broadcastOverList},
	lengthChecks,
}

var (
	formulas     = Pass{"choose-formulas", []ir.Kind{ir.IfHeld}, (*lowering).chooseFormula}
	holding      = Pass{"hold-rows", []ir.Kind{ir.Broadcast, ir.Pick, ir.Scan, ir.SortRow, ir.RankInRow}, (*lowering).holdRows}
	lengthChecks = Pass{"length-checks", []ir.Kind{ir.CheckLengths, ir.CheckRowLengths}, (*lowering).lengthCheck}
)

// Sizes reports whether a Host length is at most a limit in all the runs that a plan is to serve. If not, it may
// still be so in some of them, and the pass must use a strategy that serves every size.
type Sizes func(n *ir.Node, limit int64) bool

// Apply returns m after the pass. It leaves m as it was.
func (p Pass) Apply(m *ir.Module, sizes Sizes, limits Limits) *ir.Module {
	if !slices.ContainsFunc(m.Nodes(), func(n *ir.Node) bool { return slices.Contains(p.kinds, n.Kind) }) {
		return m
	}
	l := &lowering{module: m, sizes: sizes, limits: limits, allReduced: map[*ir.Rows]bool{}, accumulations: map[keyed]accumulation{}}
	l.lookups, l.joins, l.groupings = map[*ir.Node]lookup{}, map[*ir.Node]joined{}, map[*ir.Node]*grouping{}
	l.fields, l.components, l.elements = map[*ir.Node][]*ir.Node{}, map[component]*ir.Node{}, map[[2]*ir.Node]*ir.Node{}
	return ir.Rewrite(m, func(r *ir.Rewriter, n *ir.Node) *ir.Node {
		if l.Rewriter = r; !n.Kind.IsCore() && slices.Contains(p.kinds, n.Kind) && r.Origin == 0 {
			r.Origin = n.Kind
		}
		return p.rule(l, n)
	})
}

// lowering is the state of one pass.
type lowering struct {
	*ir.Rewriter
	module *ir.Module // as it was before the pass
	sizes  Sizes
	limits Limits

	accumulations map[keyed]accumulation

	// What each old Lookup, Join and Distinct has become.
	lookups   map[*ir.Node]lookup
	joins     map[*ir.Node]joined
	groupings map[*ir.Node]*grouping

	fields     map[*ir.Node][]*ir.Node // the results of each old Reduce that has been replaced
	components map[component]*ir.Node
	elements   map[[2]*ir.Node]*ir.Node // the answers of elementsAt

	channels   map[*ir.Node]*ir.Node // the answer of channelCounts
	sliding    *sliding
	computed   map[*ir.Node]bool     // the lengths of the arrays that outputs need
	partlyRead map[*ir.Node]bool     // the answer of partlyReadSorts
	wanted     map[rowShape]bool     // the answer of rowsWorthHolding
	held       map[rowShape]*ir.Rows // the held rows of the module
	reduced    map[*ir.Node]*ir.Rows // the answer of reducedRows
	allReduced map[*ir.Rows]bool     // whether holdLists takes each list
	pairs      map[*ir.Node]*pairs   // what each Pairwise node was made from
}

// atMost reports whether the length n is sure not to pass a limit.
func (l *lowering) atMost(n *ir.Node, limit int64) bool {
	return ceiling(n) <= limit || l.sizes(l.Bound(n), limit)
}

// hostFinds reports whether a Host bool holds. It is for choosing between strategies that both serve every size.
func (l *lowering) hostFinds(condition *ir.Node) bool {
	return l.sizes(l.Cast(elem.Index, l.Map(elem.Not, condition)), 0)
}

// ceiling returns a number that the integer scalar n does not exceed in any run.
func ceiling(n *ir.Node) int64 {
	limit := int64(math.MaxInt64)
	if n.Bound != nil && n.Bound != n {
		limit = ceiling(n.Bound)
	}
	switch {
	case n.Kind == ir.Const:
		return n.Value.Int()
	case n.Op == elem.Min:
		return min(limit, ceiling(n.Args[0]), ceiling(n.Args[1]))
	case n.Op == elem.Max:
		return min(limit, max(ceiling(n.Args[0]), ceiling(n.Args[1])))
	case n.Op == elem.Cast && n.Type == elem.Index && n.Args[0].Type == elem.I64:
		return min(limit, ceiling(n.Args[0]))
	}
	return limit
}
