package fusion

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/graph/ir"
)

// describe gives the finished program its name, its steps and the reasons for its cuts.
func (l *lowering) describe() {
	p := l.program
	p.Name = nameOf(p)
	nodes := slices.SortedFunc(maps.Keys(l.steps), func(a, b *ir.Node) int { return a.ID - b.ID })
	for _, n := range nodes {
		step := n.Step
		if n.Fault != nil {
			step = n.Fault.Step
		}
		if step != "" && n.Kind != ir.Iota && !slices.Contains(p.Steps, step) {
			p.Steps = append(p.Steps, step)
		}
		if !isPure(n) || n.Kind == ir.RankSort || n.Kind == ir.Search || n.Kind == ir.MergeText {
			if n.Part != "" && !slices.Contains(p.Parts, n.Part) {
				p.Parts = append(p.Parts, n.Part)
			}
		}
	}
	for _, b := range p.Buffers {
		if isGiven(b.Node) || l.of(b.Node).group == l.group {
			continue
		}
		reason := l.of(b.Node).cut
		switch {
		case l.unfused:
			reason = cutFusionOff
		case b.Node.Region != l.group.region:
			reason = cutLoop
		case b.Node == l.group.root:
			reason = cutLength
		case isSorting(b.Node) && len(p.Parts) > 0:
			reason = cutSortPass
		case reason == "" && b.Node.Scalar():
			reason = cutBroadcast
		case reason == "" && l.of(b.Node).pure && (p.Rows == nil || b != p.Rows.Offsets):
			reason = cutStored
		case reason == "":
			reason = cutWhole
		}
		p.Cuts = append(p.Cuts, Cut{b, reason})
	}
}

// nameOf names a program after its stages, as in "weft_filter_scan_sum".
func nameOf(p *Program) string {
	const maxWords = 5
	var words []string
	for in := range p.All() {
		word := ""
		switch {
		case in.Code == Scan:
			word = "scan_" + in.Operator.Kind.String()
		case in.Code == Reduce && in.Scope == InPerRow, in.Code == AllReduce:
			word = "row_" + in.Operator.Kind.String()
		case in.Code == Reduce:
			word = in.Operator.Kind.String()
		case in.Code == Rank && len(p.Compacted) > 0:
			word = "compact"
		case in.Code == Rank || in.Code == Count && in.Args == nil:
			word = "count"
		case in.Code == Insert || in.Code == Probe:
			word = in.Code.String()
		case in.Code == RowID:
			word = "expand"
		case in.Code == RankInRow || in.Code == SelectInRow:
			word = "select"
		case in.Code == RadixRank || in.Code == SortRow || in.Code == MergeText:
			word = "sort"
		case in.Code == ReadText:
			word = "text"
		case in.Exact:
			word = "sum_by_key"
		case in.Code == Scatter || in.Code == AtomicScatter:
			word = "scatter"
		case in.Code == Search || in.Code == RankSort || in.Code == Round || in.Code == Pairwise || in.Code == Gather && in.Scope == InItems:
			word = in.Code.String()
		}
		if word != "" && len(words) < maxWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return "weft_" + cmp.Or(strings.Join(words, "_"), "map")
}
