package cuda

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// Within a vector of items, most indices rise by a constant slope, as long as no quotient of the position changes there.
// A thread for which that holds computes them for each vector's first item only, and loads whole runs; see runs.cuh.
// Any other thread gathers item by item.

const (
	maxSlope = 4
	// maxRunSpread is how far apart the gathers that share a run may start.
	maxRunSpread = 16
)

// runs is the result of that analysis.
type runs struct {
	slopes slopes
	groups []*runGroup
	// indices holds the instructions with a slope that the gathers need, in order.
	indices []*fusion.Instr
}

// runGroup is some gathers from one buffer, at indices that differ by constants.
type runGroup struct {
	gathers []*fusion.Instr
	offsets []int // of each one's index from that of the first
	slope   int
}

// span returns where the run of a vector starts, from the first index of its first item, and its length.
func (r *runGroup) span(vector int) (start, count int) {
	reach := r.slope * (vector - 1)
	start = slices.Min(r.offsets) + min(reach, 0)
	return start, slices.Max(r.offsets) + max(reach, 0) + 1 - start
}

// findRuns returns nil unless the kernel has gathers that gain.
func (c *config) findRuns() *runs {
	p := c.program
	if c.schedule != gridStride || c.vector == 1 || c.bucket <= small || c.pairwise != nil || c.waitsOnTables() || c.aggregates() {
		return nil
	}
	r := &runs{slopes: slopesOf(p, c.vector)}
	var gathers []*fusion.Instr
	for _, in := range p.Items {
		if in.Code != fusion.Gather || in.Mask != nil || isGivenOffsets(in.Buffer) {
			continue
		}
		if slope, ok := r.slopes[in.Args[0]]; ok && max(slope, -slope) <= maxSlope {
			if gathers = append(gathers, in); slope != 0 {
				r.add(in, slope)
			}
		}
	}
	if len(gathers) == 0 {
		return nil
	}
	// What is the same all through a vector is worth computing once, whatever uses it, unless it is as quick to repeat as to copy.
	constant := slices.DeleteFunc(slices.Clone(p.Items), func(in *fusion.Instr) bool {
		return !r.isConstant(in) || in.Op == elem.Cast && !in.Type.Is(elem.Float) || in.Code == fusion.Map && in.Type == elem.Bool
	})
	_, r.indices, _ = c.sources(slices.Concat(operandsOf(gathers), constant), func(in *fusion.Instr) bool { return in.Code != fusion.Position })
	return r
}

func operandsOf(list []*fusion.Instr) (operands []*fusion.Instr) {
	for _, in := range list {
		operands = append(operands, in.Args...)
	}
	return operands
}

func (r *runs) isConstant(in *fusion.Instr) bool {
	slope, ok := r.slopes[in]
	return ok && slope == 0
}

func (r *runs) add(gather *fusion.Instr, slope int) {
	for _, group := range r.groups {
		first := group.gathers[0]
		if offset, ok := distance(gather.Args[0], first.Args[0]); ok && first.Buffer == gather.Buffer && max(offset, -offset) <= maxRunSpread {
			group.gathers, group.offsets = append(group.gathers, gather), append(group.offsets, offset)
			return
		}
	}
	r.groups = append(r.groups, &runGroup{[]*fusion.Instr{gather}, []int{0}, slope})
}

// instructions returns all that is computed with the runs.
func (r *runs) instructions() []*fusion.Instr {
	all := slices.Clone(r.indices)
	for _, group := range r.groups {
		all = append(all, group.gathers...)
	}
	return all
}

// keptBytes returns the registers that each item needs for the maps that are computed once for its vector, and used after the runs.
func (c *config) keptBytes() (bytes int) {
	if c.runs == nil {
		return 0
	}
	for _, in := range c.runs.indices {
		if in.Code == fusion.Map && c.runs.isConstant(in) && c.isUsedBeyond(in, c.runs.instructions()) {
			bytes += max(c.sizeOf(in.Type), 4)
		}
	}
	return bytes
}

// gatherRuns writes the indices and the gathers of the kernel's runs, in both ways.
func (g *generator) gatherRuns(r *runs) {
	all := r.instructions()
	for _, in := range all {
		g.line("%s %s[ItemsPerThread];", typeName(in.Type), in.Name())
		g.done[in] = true
	}
	g.line("bool inRuns = true;")
	g.open("EACH_VECTOR(j) {")
	for _, in := range r.indices {
		g.line("%s = %s;", g.value(in), g.expression(in))
		if slope := r.slopes[first(in.Args)]; in.Op == elem.Quot && slope != 0 {
			g.line("inRuns &= %s == quotient(idx(wrap(%s) + %d), %s);", g.value(in), g.value(in.Args[0]), slope*(g.vector-1), g.values(in.Args[1:]))
		}
	}
	for _, group := range r.groups {
		g.line("inRuns &= holdsRun%s;", g.runArguments(group))
	}
	g.close("}")

	g.open("if (inRuns) EACH_VECTOR(j) {")
	for _, in := range r.indices {
		if g.isUsedBeyond(in, all) {
			g.line("extend<%d>(%s + j);", r.slopes[in], in.Name())
		}
	}
	for _, group := range r.groups {
		name := fmt.Sprint("run", group.gathers[0].ID)
		start, _ := group.span(g.vector)
		g.line("const auto %s = loadRun%s;", name, g.runArguments(group))
		for i, in := range group.gathers {
			g.line("UNROLL(i, Vector) %s[j + i] = %s[%d + %d * i];", in.Name(), name, group.offsets[i]-start, group.slope)
		}
	}
	g.close("}")
	g.open("else EACH(j) {")
	for _, in := range all {
		g.line("%s = %s;", g.value(in), g.expression(in))
	}
	g.close("}")
}

func (a *analysis) isUsedBeyond(in *fusion.Instr, within []*fusion.Instr) bool {
	for user := range a.program.All() {
		if slices.Contains(user.Operands(), in) && !slices.Contains(within, user) {
			return true
		}
	}
	return false
}

func (g *generator) runArguments(group *runGroup) string {
	start, count := group.span(g.vector)
	return fmt.Sprintf("<%d>(a.%s, %s, %d)", count, g.buffer(group.gathers[0].Buffer), g.value(group.gathers[0].Args[0]), start)
}

func first(list []*fusion.Instr) *fusion.Instr {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}
