package cuda

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// readPattern says how the reads of one contiguous row lie to those of the next.
type readPattern struct {
	// sharesReads says that neighbouring rows read the same elements or neighbouring ones, as for all pairs of two sets or
	// a filter's windows. Neighbouring threads can then take whole rows, and still read one stretch of memory.
	sharesReads bool
	slides      bool // some of those reads move with the row, and so are seldom aligned
}

// far is a step from row to row that is long or unknown.
const far = 2

func readPatternOf(p *fusion.Program) (pattern readPattern) {
	if p.Rows == nil || p.Rows.Strided || !slices.ContainsFunc(p.Items, countsColumns) {
		return pattern
	}
	steps := map[*fusion.Instr]int{} // how much each value changes from one row to the next
	for _, in := range slices.Concat(p.RowStart, p.Items) {
		step := 0
		for _, a := range in.Args {
			step += steps[a]
		}
		if in.Code == fusion.Position || in.Code == fusion.Load && !in.ByRow {
			step += map[fusion.Scope]int{fusion.InPerRow: 1, fusion.InItems: far}[in.Scope]
		}
		if in.Scope == fusion.InItems && in.Buffer != nil {
			if step >= far || in.Writes() {
				return readPattern{}
			}
			pattern.slides = pattern.slides || step > 0
		}
		if step > 0 && in.Code != fusion.Position && in.Op != elem.Add && in.Op != elem.Sub {
			step = far
		}
		steps[in] = min(step, far)
	}
	pattern.sharesReads = true
	return pattern
}

func countsColumns(in *fusion.Instr) bool {
	return in.Code == fusion.Coordinate || in.Code == fusion.Load && in.ByRow
}
