package cuda

import (
	"slices"

	"github.com/weft/weft/fusion"
)

// declareRowMarks declares and clears what tells the items about ragged rows, and returns the names.
func (g *generator) declareRowMarks() []string {
	g.declare(nil)
	var marks []string
	for _, v := range g.raggedFootprint().shared {
		g.line("%s.clear();", v.name)
		marks = append(marks, v.name)
	}
	return marks
}

// rowHeads returns the mask of the items at which a row starts.
func (g *generator) rowHeads() string {
	if isRagged(g.program) {
		return "rowHeads.read()"
	}
	return "rows.heads(tile)"
}

// staging returns the per-item values that go to shared memory for a reduction by rows, and the maps that
// then give its operands. Those are the operands themselves, unless what they come from is smaller.
func (a *analysis) staging(reduce *fusion.Instr) (staged, maps []*fusion.Instr) {
	following := func(follow func(*fusion.Instr) bool) (leaves, maps []*fusion.Instr, bytes int) {
		return a.sources(reduce.Operands(), func(in *fusion.Instr) bool {
			return in.Code == fusion.Position || in.Code == fusion.Map && follow(in)
		})
	}
	operands, spreads, operandBytes := following(func(in *fusion.Instr) bool { return len(in.Args) == 1 && in.Args[0].Scope == fusion.InUniform })
	if sources, maps, bytes := following(func(*fusion.Instr) bool { return true }); bytes < operandBytes {
		return sources, maps
	}
	return operands, spreads
}

// sources goes back from some per-item values through the instructions that follow accepts. It returns the per-item values
// at which it stops, with their total size, and the instructions that it passed, operands first.
func (a *analysis) sources(values []*fusion.Instr, follow func(*fusion.Instr) bool) (leaves, passed []*fusion.Instr, bytes int) {
	var visit func(*fusion.Instr)
	visit = func(in *fusion.Instr) {
		switch {
		case in.Scope != fusion.InItems || slices.Contains(leaves, in) || slices.Contains(passed, in):
		case follow(in):
			for _, operand := range in.Args {
				visit(operand)
			}
			passed = append(passed, in)
		default:
			leaves, bytes = append(leaves, in), bytes+a.sizeOf(in.Type)
		}
	}
	for _, v := range values {
		visit(v)
	}
	return leaves, passed, bytes
}

func (g *generator) beginRowReduction(in *fusion.Instr) {
	g.declare(in)
	staged, maps := g.staging(in)
	for _, v := range staged {
		if !g.staged[v] {
			g.staged[v] = true
			g.require(v)
			g.line("staged%d.set(%s);", v.ID, g.byItem(v))
		}
	}
	g.open("RowReduction %s(tile, StagedFold(op%d, tile, each, %s, [&](int index) {", stageName(in), in.ID, sharedName(in))
	g.byIndex = true
	for _, v := range staged {
		g.line("const %s %s = staged%d[index];", typeName(v.Type), v.Name(), v.ID)
	}
	g.steps(maps)
	selected := "true"
	if in.Mask != nil {
		selected = g.value(in.Mask)
	}
	switch {
	case in.Operator.Kind.Locates():
		g.line("return Candidate<%s>{%s, %s};", typeName(in.Args[0].Type), g.values(in.Args), selected)
	case in.Mask != nil:
		g.line("return %s ? %s : op%d.identity();", selected, g.state(in), in.ID)
	default:
		g.line("return %s;", g.state(in))
	}
	g.byIndex = false
	g.close("}));")
}

// rowCode writes the program's PerRow for a tile.
func (g *generator) rowCode() {
	over := "All"
	if g.program.Rows.SkipEmpty {
		over = "Filled"
	}
	g.open("each.runOver%s([&](auto row) {", over)
	g.results(g.program.PerRow)
	g.line("if (!row.leads) return;")
	g.steps(g.program.PerRow)
	g.close("});")
}
