package cuda

import (
	"fmt"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
)

// heldParts returns the device code that a kernel needs to hold its rows.
func (g *generator) heldParts() []string {
	parts := []string{"block", "owner"}
	if g.owner == clusterOwner {
		parts[0] = "cluster"
	}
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
	g.line("[[maybe_unused]] constexpr int MaxShift = %d, ClusterBlocks = %d, ExchangeBytes = %d, MaxRanked = %d;",
		intmath.CeilLog2(int64(min(owners[g.owner].members, 32))), g.blocksPerRow(), g.exchangeBytes(), ir.MaxRanked)
}

// heldBody starts the row's loads, and then takes its steps in rounds. The reductions of one round do not depend on
// each other, so they share a barrier. Every thread of an owner computes the values that there is one of for the row.
func (g *generator) heldBody() {
	g.declare(nil)
	g.line("Owner owner(a.run, rowCount);")
	g.line("const HeldItems items = owner.items(width);")
	for _, in := range g.program.Items {
		if loadsOwnRow(in) {
			g.require(in)
		}
	}
	for _, in := range g.program.Items {
		if g.ahead > 0 && in.Code == fusion.Load && len(in.Args) == 0 && !isGivenOffsets(in.Buffer) {
			g.line("items.prefetch(a.%s, %d);", g.buffer(in.Buffer), g.ahead)
		}
	}
	for _, round := range heldRounds(g.program) {
		var reductions []*fusion.Instr
		for _, in := range round {
			if reducesHeldRow(in) {
				reductions = append(reductions, in)
			} else {
				g.heldStep(in)
			}
		}
		for _, in := range reductions {
			g.sendPart(in)
		}
		if len(reductions) > 0 {
			g.line("owner.receive();")
			g.scalars(reductions)
		}
	}
	g.line("owner.cluster.wait();")
	g.ending("")
}

// heldRounds groups Items and PerRow by the number of reductions that must be over before them.
func heldRounds(p *fusion.Program) (rounds [][]*fusion.Instr) {
	ready := map[*fusion.Instr]int{}
	for _, in := range p.InHeldRow() {
		round := 0
		for _, operand := range in.Operands() {
			round = max(round, ready[operand])
		}
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], in)
		if ready[in] = round; reducesHeldRow(in) {
			ready[in]++
		}
	}
	return rounds
}

func reducesHeldRow(in *fusion.Instr) bool { return in.Scope == fusion.InPerRow && crossesThreads(in) }

// heldStep writes a value for the row, or an effect. A value for each item waits until something needs it.
func (g *generator) heldStep(in *fusion.Instr) {
	switch {
	case in.Scope == fusion.InPerRow:
		g.scalars([]*fusion.Instr{in})
	case g.storesNarrowRows(in):
		g.requireOperands(in)
		g.line("storeNarrowRows(a.%s, owner, items, exchange, %s);", g.buffer(in.Buffer), g.byItem(in.Args[0]))
		g.inExchange = in
	case winnersOf(in) != nil:
		g.scatterWinners(in)
	case in.HasEffect():
		g.consume(in)
	}
}

// winnersOf returns the RankInRow whose first k items are the only ones that the scatter in writes, or nil.
func winnersOf(in *fusion.Instr) *fusion.Instr {
	if in.Code != fusion.Scatter || in.Args[0].Op != elem.Where {
		return nil
	}
	wins, otherwise := in.Args[0].Args[0], in.Args[0].Args[2]
	if wins.Op != elem.Lt || otherwise.Code != fusion.Const || otherwise.Value.Int() >= 0 {
		return nil
	}
	if rank := wins.Args[0]; rank.Code == fusion.RankInRow && rank.Args[1] == wins.Args[1] {
		return rank
	}
	return nil
}

// scatterWinners writes a scatter for the few candidates of a selection alone. They load and compute their
// operands again, which leaves the registers to the keys.
func (g *generator) scatterWinners(in *fusion.Instr) {
	rank := winnersOf(in)
	stages, steps, _ := g.sources(in.Args, func(v *fusion.Instr) bool { return !crossesThreads(v) && v.Code != fusion.Field })
	for _, stage := range stages {
		g.require(stage)
	}
	parameters, arguments := []string{"int j"}, []string{"j"}
	for _, stage := range stages {
		argument := g.value(stage)
		if stage == rank && g.inExchange == rank {
			argument = stageName(rank) + ".at(j)"
		}
		parameters, arguments = append(parameters, typeName(stage.Type)+" "+stage.Name()), append(arguments, argument)
	}
	g.open("const auto scatter%d = [&](%s) {", in.ID, strings.Join(parameters, ", "))
	g.line("if (%s >= %s) return;", rank.Name(), g.value(rank.Args[1]))
	g.byIndex = true
	g.steps(steps)
	g.line("a.%s.write(%s);", g.buffer(in.Buffer), g.values(in.Args))
	g.byIndex = false
	g.close("};")

	call, passed := fmt.Sprintf("scatter%d(%s);", in.ID, strings.Join(arguments, ", ")), stageName(rank)+".passed"
	if len(stages) > 1 || g.inExchange != rank { // registers cannot be indexed at run time
		g.line("EACH(j) if (%s.has(j)) %s", passed, call)
		return
	}
	g.line("%s.forEach([&](int j) { %s });", passed, call)
}

// acrossOwner writes a stage that gives each item of a held row a value.
func (g *generator) acrossOwner(in *fusion.Instr) {
	name, operand := in.Name(), g.byItem(in.Args[0])
	if in.Code == fusion.Scan {
		g.declare(in)
		g.line("Op%d::State %s[ItemsPerThread];", in.ID, name)
		g.line("scanRow<%t, %t, %t>(%s, owner, op%d, %s, items.live, %s);", in.Reverse, in.Exclusive, !in.Reduces, name, in.ID, sharedName(in), g.states(in))
		return
	}
	g.line("[[maybe_unused]] %s %s[ItemsPerThread];", typeName(in.Type), name)
	switch key := typeName(in.Args[0].Type); in.Code {
	case fusion.Pick:
		g.line("pickForItems(%s, owner, items, exchange, %s, %s);", name, operand, g.byItem(in.Args[1]))
	case fusion.SortRow:
		g.line("sortRow<%s>(%s, owner, items, exchange, %s);", key, name, operand)
	case fusion.RankInRow:
		g.line("const Ranks %s = exchange.takeWhole<Selection<%s>>(owner)->rank(owner, items, %s, %s);", stageName(in), key, g.value(in.Args[1]), operand)
		g.line("EACH(j) %s[j] = %s.at(j);", name, stageName(in))
	}
	g.inExchange = in
}

// sendPart writes each warp's part of a Reduce or a Pick that gives one value for a held row.
func (g *generator) sendPart(in *fusion.Instr) {
	g.requireOperands(in)
	g.declare(in)
	switch name, shared := stageName(in), sharedName(in); {
	case in.Code == fusion.Pick:
		g.line("const auto %s = sendPicked<%s>(owner, items, %s, %s, %s);", name, typeName(in.Type), shared, g.value(in.Args[1]), g.byItem(in.Args[0]))
	case in.Operator.Kind.Locates():
		g.line("const auto %s = sendLocated(owner, op%d, %s, items.live, %s, %s);", name, in.ID, shared, g.byItem(in.Args[0]), g.byItem(in.Args[1]))
	default:
		g.line("const auto %s = sendTotal(owner, op%d, %s, items.live, %s);", name, in.ID, shared, g.states(in))
	}
}

// ofHeldRow returns the expression that finishes what sendPart began.
func (g *generator) ofHeldRow(in *fusion.Instr) string {
	if in.Code == fusion.Pick {
		return fmt.Sprintf("picked<%s>(owner, %s, %s)", typeName(in.Type), sharedName(in), stageName(in))
	}
	return fmt.Sprintf("foldParts(owner, op%d, %s, %s)", in.ID, sharedName(in), stageName(in))
}

// holds reports whether each row of extent e fits in its owner, in a block of the kernel's full size.
func (k *Kernel) holds(e fusion.Extent) bool {
	return k.owner == 0 || e.Width <= min(k.owner.width(), int64(k.tileSize()))
}
