package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// stageName names the object that carries out a scan, a rank or a reduction.
func stageName(in *fusion.Instr) string { return fmt.Sprint(in.Code.String(), in.ID) }

// stateName names the result of a reduction, with all its fields.
func stateName(in *fusion.Instr) string { return fmt.Sprint("result", in.ID) }

// operatorType names the operator of a scan, a reduction or a count.
func operatorType(in *fusion.Instr) string {
	if in.Code == fusion.Count {
		return "Sum<idx>"
	}
	return fmt.Sprint("Op", in.ID)
}

// field returns one result out of a state of stage's operator.
func field(stage *fusion.Instr, state string, i int) string {
	switch {
	case stage.Operator.Kind == ir.CustomKind:
		return fmt.Sprintf("%s.f%d", state, i)
	case stage.Operator.Kind.Locates():
		return state + ".at"
	}
	return state
}

// builtInOperator returns the C++ type of an operator on elements of type t.
func builtInOperator(kind ir.OperatorKind, t elem.Type) string {
	return fmt.Sprintf(map[ir.OperatorKind]string{
		ir.SumKind: "Sum<%s>", ir.ProdKind: "Product<%s>",
		ir.MinKind: "Extreme<%s, false>", ir.MaxKind: "Extreme<%s, true>",
		ir.ArgMinKind: "Locate<%s, false>", ir.ArgMaxKind: "Locate<%s, true>",
	}[kind], typeName(t))
}

// declareOperator declares the operator of in as op<ID>, and its type as Op<ID>.
func (g *generator) declareOperator(in *fusion.Instr) {
	op := in.Operator
	if op.Kind != ir.CustomKind {
		g.line("%s op%d;", builtInOperator(op.Kind, in.Args[0].Type), in.ID)
		g.line("using Op%d = decltype(op%[1]d);", in.ID)
		return
	}
	var fields []string
	for i, a := range in.Args {
		fields = append(fields, fmt.Sprintf("%s f%d;", typeName(a.Type), i))
	}
	g.line("struct State%d { %s };", in.ID, strings.Join(fields, " "))
	known := map[ir.Meaning]string{ir.F32Moments: "known<F32Moments>", ir.ScaledProduct: "known<ScaledProduct>"}
	constructor := cmp.Or(known[op.Meaning], fmt.Sprintf("custom<%t>", op.Commutative))
	g.open("auto op%d = %s(State%[1]d{%[3]s}, [=](State%[1]d left, State%[1]d right) {", in.ID, constructor, g.values(op.Identity))
	for i := range op.Left {
		g.line("const %s %s = left.f%d, %s = right.f%[3]d;", typeName(op.Left[i].Type), op.Left[i].Name(), i, op.Right[i].Name())
	}
	g.scalars(op.Body)
	g.line("return State%d{%s};", in.ID, g.values(op.Result))
	g.close("});")
	g.line("using Op%d = decltype(op%[1]d);", in.ID)
}

// state returns the state that an element makes for the scan or reduction in.
func (g *generator) state(in *fusion.Instr) string {
	switch {
	case in.Operator.Kind == ir.CustomKind:
		return fmt.Sprintf("State%d{%s}", in.ID, g.values(in.Args))
	case in.Operator.Kind.Locates():
		return fmt.Sprintf("op%d.of(%s)", in.ID, g.values(in.Args))
	}
	return g.value(in.Args[0])
}

// states returns a function from an item's number to its state.
func (g *generator) states(in *fusion.Instr) string { return lambda(g.state(in)) }

// scanMask returns the items whose elements a scan takes. If it has no filter and the dead items
// all come last, whatever they hold can reach no live result, and need not be masked. A float sum
// is the exception, since it is clamped to later sums.
func (g *generator) scanMask(in *fusion.Instr) string {
	if in.Code == fusion.Scan && in.Mask == nil && !isFloatSum(in) && g.schedule == tiled && !g.program.Reverse && !isRagged(g.program) {
		return "All{}"
	}
	return maskName(in.Mask)
}

func isFloatSum(in *fusion.Instr) bool {
	return in.Operator.Kind == ir.SumKind && in.Type.Is(elem.Float)
}

// beginScan writes the part of a scan, a rank or a reduction by rows that stays within each warp.
func (g *generator) beginScan(in *fusion.Instr) {
	if g.stagesRows(in) {
		g.beginRowReduction(in)
		return
	}
	g.requireOperands(in)
	g.declare(in)
	name, shared := stageName(in), sharedName(in)
	switch {
	case g.schedule == columns:
		g.line("ColumnScan<Op%d> %s(op%[1]d, tile, %[3]s);", in.ID, name, shared)
		g.line("%s.begin(items.live, %s);", name, g.states(in))
	case g.scansRows(in):
		g.line("RowReduction %s(tile, ScannedFold(op%d, %s, %s, %s, %s));", name, in.ID, shared, g.rowHeads(), maskName(in.Mask), g.states(in))
	case in.Code == fusion.Rank:
		g.line("const Rank %s(%s, %s);", name, maskName(in.Mask), shared)
		if g.countsRows(in) {
			g.line("rowRanks%d.set(%s);", in.ID, name)
		}
	default:
		heads := "{}"
		if in.Heads != nil {
			heads = fmt.Sprintf("%s.where(%s)", maskName(in.Mask), g.byItem(in.Heads))
		} else if in.ByRow {
			heads = g.rowHeads()
		}
		g.line("%s %s(op%d, %s, %s);", scanType(in), name, in.ID, heads, shared)
		g.line("%s.begin(%s, %s);", name, g.scanMask(in), g.states(in))
	}
}

// restarts reports whether the scan in is segmented.
func restarts(in *fusion.Instr) bool { return in.Heads != nil || in.ByRow }

func scanType(in *fusion.Instr) string {
	if restarts(in) {
		return fmt.Sprintf("Scan<%s, Mask, %t>", operatorType(in), in.Reduces && in.Heads != nil)
	}
	return fmt.Sprintf("Scan<%s, NoHeads>", operatorType(in))
}

// resolveScan writes the part that crosses warps and tiles. It reports whether the other warps then
// need a barrier to see the result.
func (g *generator) resolveScan(in *fusion.Instr, warp int) bool {
	switch {
	case g.schedule == columns:
		g.line("%s.resolve(state);", stageName(in))
	case g.reducesRows(in):
		g.line("%s.resolve(state);", stageName(in))
		return false
	case in.ByRow:
		g.line("%s.resolve(state, tile, %d, !tile.continuesRow());", stageName(in), warp)
	default:
		g.line("%s.resolve(state, tile, %d);", stageName(in), warp)
	}
	return true
}

// held returns the per-item values that a scan keeps in registers while its tile looks back, and the maps
// that then give its operands again. Those are the operands themselves, unless what they come from is smaller.
func (a *analysis) held(scan *fusion.Instr) (values, maps []*fusion.Instr) {
	if isFloatSum(scan) && a.schedule == tiled {
		return []*fusion.Instr{scan}, nil // its sums within each vector
	}
	rematerialises := func(in *fusion.Instr) bool {
		if scan.Operator.Kind == ir.CustomKind {
			return in.Code == fusion.Map && in.Op.Info().Cost == 0
		}
		return in == scan.Args[0] && in.Op == elem.Cast
	}
	registers := func(values []*fusion.Instr) (count int) {
		for _, v := range values {
			count += (a.sizeOf(v.Type) + 3) / 4
		}
		return count
	}
	operands, _, _ := a.sources(scan.Args, func(*fusion.Instr) bool { return false })
	if sources, maps, _ := a.sources(scan.Args, rematerialises); registers(sources) < registers(operands) {
		return sources, maps
	}
	return operands, nil
}

func (g *generator) finishScan(in *fusion.Instr) {
	g.line("Op%d::State %s[ItemsPerThread];", in.ID, in.Name())
	call := fmt.Sprintf("%s.finish<%t>(%s, %s,", stageName(in), in.Exclusive, in.Name(), g.scanMask(in))
	values, maps := g.held(in)
	if maps == nil {
		g.line("%s %s);", call, g.states(in))
		return
	}
	var parameters, arguments []string
	for _, v := range values {
		parameters = append(parameters, typeName(v.Type)+" "+v.Name())
		arguments = append(arguments, "rematerialise("+g.value(v)+")")
	}
	g.open("const auto state%d = [&](%s) {", in.ID, strings.Join(parameters, ", "))
	g.byIndex = true
	g.steps(maps)
	g.line("return %s;", g.state(in))
	g.byIndex = false
	g.close("};")
	g.line("%s %s);", call, lambda(fmt.Sprintf("state%d(%s)", in.ID, strings.Join(arguments, ", "))))
}

// declareReductions declares what gathers each reduction's partial results.
func (g *generator) declareReductions() {
	for _, in := range g.reductions {
		op, partials := fmt.Sprint("op", in.ID), "gridDim.x"
		if in.Code == fusion.Count {
			op = "{}"
		}
		if in.Scope == fusion.InPerRow {
			partials = "loop.slots()"
		}
		g.declare(in)
		g.line("Reduction<%s> %s(%s, %s, state, %s);", operatorType(in), stageName(in), op, sharedName(in), partials)
	}
}

func (g *generator) addToReduction(in *fusion.Instr) {
	switch name, mask := stageName(in), maskName(in.Mask); {
	case in.Code == fusion.Count:
		g.line("%s.add(__popc(%s.bits));", name, mask)
	case in.Operator.Kind.Locates():
		g.line("%s.locate(%s, %s, %s);", name, mask, g.byItem(in.Args[0]), g.byItem(in.Args[1]))
	case g.narrowTerm(in) != nil:
		g.line("%s.addNarrow(%s, %s);", name, mask, g.byItem(g.narrowTerm(in)))
	default:
		g.line("%s.addItems(%s, %s);", name, mask, g.states(in))
	}
}

// narrowTerm returns the bools or the integers of up to 16 bits that a Reduction adds up in 64 bits, or nil if in is no such sum.
func (a *analysis) narrowTerm(in *fusion.Instr) *fusion.Instr {
	if in.Code != fusion.Reduce || in.Operator.Kind != ir.SumKind || !slices.Contains(a.reductions, in) {
		return nil
	}
	if wide := in.Args[0]; wide.Type.Size() == 8 && wide.Op == elem.Cast {
		if x := wide.Args[0]; x.Scope == fusion.InItems && x.Type.Size() <= 2 && x.Type.Is(elem.Integer|elem.Boolean) {
			return x
		}
	}
	return nil
}

// reductionList names the reductions of one scope, each after a comma.
func (g *generator) reductionList(scope fusion.Scope) string {
	var list strings.Builder
	for _, in := range g.reductions {
		if in.Scope == scope {
			list.WriteString(", " + stageName(in))
		}
	}
	return list.String()
}

// reduced returns the finished state of a reduction.
func (g *generator) reduced(in *fusion.Instr) string {
	switch {
	case g.schedule == heldRows:
		return g.ofHeldRow(in)
	case !slices.Contains(g.scans, in):
		return stageName(in) + ".total"
	case g.reducesRows(in):
		return stageName(in) + ".of(row)"
	}
	return stageName(in) + ".total()"
}

func (g *generator) count(in *fusion.Instr) string {
	switch {
	case in.Scope == fusion.InPerRow:
		return fmt.Sprintf("rowRanks%d.of(%s, tile, row)", in.Args[0].ID, stageName(in.Args[0]))
	case g.finalInLastTile:
		return stageName(in.Args[0]) + ".total()"
	}
	return g.reduced(in)
}
