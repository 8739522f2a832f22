package cuda

import (
	"fmt"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// heldParts returns the device code that a kernel needs to hold its rows.
func (g *generator) heldParts() []string {
	parts := []string{"owner"}
	if g.exchangeBytes() > 0 {
		parts = append(parts, "exchange")
	}
	if has(g.program, fusion.Scan) {
		parts = append(parts, "monotone", "ownerscan")
	}
	if has(g.program, fusion.SortRow) {
		parts = append(parts, "ownersort")
	}
	if has(g.program, fusion.RankInRow) {
		parts = append(parts, "ownerselect")
	}
	return parts
}

func (g *generator) declareOwner() {
	g.line("[[maybe_unused]] constexpr bool BlockOwns = %t;", g.owner >= blockOwner)
	g.line("[[maybe_unused]] constexpr int ClusterBlocks = %d, ExchangeBytes = %d, MaxRanked = %d;", g.blocksPerRow(), g.exchangeBytes(), ir.MaxRanked)
}

// heldBody starts the row's loads, and then takes its steps in the program's order. Every thread of an owner
// computes the values that there is one of for the row.
func (g *generator) heldBody() {
	g.declare(nil)
	g.line("Owner owner(a.run, rowCount);")
	g.line("const HeldItems items = owner.items(width);")
	for _, in := range g.program.Items {
		if loadsOwnRow(in) {
			g.require(in)
		}
	}
	for _, in := range g.program.InHeldRow() {
		switch {
		case in.Scope == fusion.InPerRow:
			g.requireOperands(in)
			g.scalars([]*fusion.Instr{in})
		case g.storesNarrowRows(in):
			g.requireOperands(in)
			g.line("storeNarrowRows(a.%s, owner, items, exchange, %s);", g.buffer(in.Buffer), g.byItem(in.Args[0]))
		case in.HasEffect():
			g.consume(in)
		}
	}
	g.line("owner.leave();")
	g.ending("")
}

// acrossOwner writes a stage that gives each item of a held row a value.
func (g *generator) acrossOwner(in *fusion.Instr) {
	name, operand := in.Name(), g.byItem(in.Args[0])
	if in.Code == fusion.Scan {
		g.declare(in)
		g.line("Op%d::State %s[ItemsPerThread];", in.ID, name)
		g.line("scanRow<%t, %t>(%s, owner, op%d, %s, items.live, %s);", in.Reverse, in.Exclusive, name, in.ID, sharedName(in), g.states(in))
		return
	}
	g.line("%s %s[ItemsPerThread];", typeName(in.Type), name)
	switch key := typeName(in.Args[0].Type); in.Code {
	case fusion.Pick:
		g.line("pickForItems(%s, owner, items, exchange, %s, %s);", name, operand, g.byItem(in.Args[1]))
	case fusion.SortRow:
		g.line("sortRow<%s>(%s, owner, items, exchange, %s);", key, name, operand)
	case fusion.RankInRow:
		g.line("exchange.takeWhole<Selection<%s>>(owner)->rank(%s, owner, items, %s, %s);", key, name, g.value(in.Args[1]), operand)
	}
}

// ofHeldRow returns the expression for a Reduce or a Pick that gives one value for a held row.
func (g *generator) ofHeldRow(in *fusion.Instr) string {
	g.declare(in)
	switch shared := sharedName(in); {
	case in.Code == fusion.Pick:
		return fmt.Sprintf("pickForRow<%s>(owner, items, %s, %s, %s)", typeName(in.Type), shared, g.value(in.Args[1]), g.byItem(in.Args[0]))
	case in.Operator.Kind.Locates():
		return fmt.Sprintf("locateInRow(owner, op%d, %s, items.live, %s, %s)", in.ID, shared, g.byItem(in.Args[0]), g.byItem(in.Args[1]))
	default:
		return fmt.Sprintf("reduceRow(owner, op%d, %s, items.live, %s)", in.ID, shared, g.states(in))
	}
}

// holds reports whether each row of extent e fits in its owner, in a block of the kernel's full size.
func (k *Kernel) holds(e fusion.Extent) bool {
	return k.owner == 0 || e.Width <= min(k.owner.width(), int64(k.tileSize()))
}
