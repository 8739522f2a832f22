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

// sharedTable returns the kernel's first Small insertion or probe, if its blocks live long enough to repay filling shared memory for that.
// A warp's random reads take a cycle for each lane in the L1 cache, and a third of that or less in shared memory.
func (a *analysis) sharedTable() *fusion.Instr {
	items := a.program.Items
	i := slices.IndexFunc(items, func(in *fusion.Instr) bool { return in.Small })
	if i < 0 || a.bucket != large || !a.waitsOnTables() || !a.aggregates() && len(items) > maxSmallTableItems {
		return nil
	}
	return items[i]
}

// declareKeyTables writes what lasts from one round of items to the next. A barrier must follow if there is a sharedTable.
func (g *generator) declareKeyTables() {
	shared := g.sharedTable()
	for _, in := range g.insertions() {
		g.line("static_assert(sizeof(TableHeader) == %d && sizeof(TableEntry) == %d);", ir.TableHeader*elem.U32.Size(), ir.TableEntry*elem.U32.Size())
		g.line("%s %s(%s);", map[bool]string{false: "TableBuilder", true: "CachingBuilder"}[in == shared], stageName(in), g.tableOperands(in))
	}
	if shared == nil {
		return
	}
	if shared.Code == fusion.Probe {
		g.line("Table %s(%s);", stageName(shared), g.tableOperands(shared))
	}
	g.line("%s.takeShared(tableMemory, %d * (%s / 2 + 1));", stageName(shared), len(g.tables()), g.greatestNeed())
}

func (g *generator) probeItems(in *fusion.Instr) {
	g.line("idx %s[ItemsPerThread];", in.Name())
	table := fmt.Sprintf("Table(%s)", g.tableOperands(in))
	if in == g.sharedTable() {
		table = stageName(in)
	}
	g.line("%s.findEach(%s, %s, %s);", table, in.Name(), maskName(in.Mask), g.byItem(in.Args[0]))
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
