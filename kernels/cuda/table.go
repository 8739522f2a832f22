package cuda

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// tableParts returns the device code for the kernel's tables and merges.
func (g *generator) tableParts() (parts []string) {
	for in := range g.program.All() {
		part := map[fusion.Code]string{fusion.Insert: "table", fusion.Probe: "table", fusion.MergeText: "textmerge"}[in.Code]
		if part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}

// tableOperands returns the arguments of a Table's constructor.
func (g *generator) tableOperands(in *fusion.Instr) string {
	return fmt.Sprintf("a.%s, %s", g.buffer(in.Buffer), g.values(in.Args[len(in.Args)-3:]))
}

func (a *analysis) insertions() []*fusion.Instr {
	return slices.DeleteFunc(slices.Clone(a.program.Items), func(in *fusion.Instr) bool { return in.Code != fusion.Insert })
}

func (g *generator) declareTableBuilders() {
	for _, in := range g.insertions() {
		g.line("static_assert(sizeof(TableHeader) == %d && sizeof(TableEntry) == %d);", ir.TableHeader*elem.U32.Size(), ir.TableEntry*elem.U32.Size())
		g.line("TableBuilder %s(%s);", stageName(in), g.tableOperands(in))
	}
}

func (g *generator) probeItems(in *fusion.Instr) {
	g.line("idx %s[ItemsPerThread];", in.Name())
	g.line("Table(%s).findEach(%s, %s, %s);", g.tableOperands(in), in.Name(), maskName(in.Mask), g.byItem(in.Args[0]))
}

func (g *generator) mergeText(in *fusion.Instr) string {
	operands := g.values(in.Args[:3])
	for _, array := range in.Args[3:] {
		operands += ", a." + g.buffer(array.Buffer)
	}
	return fmt.Sprintf("mergeText<%t>(%s)", in.Reverse, operands)
}

// waitsOnTables reports whether the kernel is a grid-stride loop that fills or probes a table. Its threads wait on
// chains of random accesses, which more threads hide better than more items do.
func (a *analysis) waitsOnTables() bool {
	p := a.program
	return a.schedule == gridStride && p.Rows == nil && (has(p, fusion.Insert) || has(p, fusion.Probe))
}

// tableStateBytes estimates the registers for the entries that an insertion or a probe has in flight.
func (a *analysis) tableStateBytes() int {
	if a.waitsOnTables() {
		return 24
	}
	return 48
}
