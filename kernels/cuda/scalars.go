package cuda

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

func typeName(t elem.Type) string {
	if t == elem.Index {
		return "idx"
	}
	return t.String()
}

// literal returns v as an expression of exactly its type.
func literal(v elem.Scalar) string {
	t := typeName(v.Type)
	switch {
	case v.Type == elem.Bool:
		return v.String()
	case v.Type == elem.I128:
		return fmt.Sprintf("i128(u128(%#xull) << 64 | %#xull)", v.Bits[1], v.Bits[0])
	case v.Type == elem.F16 || v.Type == elem.BF16:
		return fmt.Sprintf("%s{%#x}", t, v.Bits[0])
	case v.Type.Is(elem.Integer) && v.Big().BitLen() < 32:
		return fmt.Sprintf("%s(%v)", t, v)
	case v.Type.Is(elem.Integer):
		return fmt.Sprintf("%s(%#xull)", t, v.Bits[0])
	case math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		return fmt.Sprintf("bitcast<%s>(Bits<%[1]s>(%#xull))", t, v.Bits[0])
	}
	digits := strconv.FormatFloat(v.Float(), 'g', -1, 64)
	if !strings.ContainsAny(digits, ".e") {
		digits += ".0"
	}
	return fmt.Sprintf("%s(%s)", t, digits)
}

// value returns the expression for what in gives; for one of the items, at item j.
func (g *generator) value(in *fusion.Instr) string {
	switch {
	case in.Code == fusion.Const:
		return literal(in.Value)
	case in.Scope != fusion.InItems || g.byIndex:
		return in.Name()
	case g.masks[in] && !g.done[in]:
		return maskName(in) + ".has(j)"
	case in.Code == fusion.Position && g.sharesReads:
		return "(loop.base + items.position(j))"
	case in.Code == fusion.Position:
		return "items.position(j)"
	case in.Code == fusion.Rank:
		return stageName(in) + ".at(j)"
	case in.Code == fusion.Scan:
		return field(in, in.Name()+"[j]", 0)
	case in.Code == fusion.Field:
		return field(in.Args[0], in.Args[0].Name()+"[j]", in.Index)
	}
	return in.Name() + "[j]"
}

func (g *generator) values(list []*fusion.Instr) string {
	names := make([]string, len(list))
	for i, in := range list {
		names[i] = g.value(in)
	}
	return strings.Join(names, ", ")
}

// expression returns how to compute an instruction that needs no other thread.
func (g *generator) expression(in *fusion.Instr) string {
	switch in.Code {
	case fusion.Arg:
		return fmt.Sprint("a.arg", in.Index)
	case fusion.Capacity:
		return fmt.Sprintf("a.%s.length()", g.buffer(in.Buffer))
	case fusion.Position:
		if g.byIndex && g.schedule != heldRows {
			return "tile.origin + index"
		}
		return g.ownIndex(in.Scope)
	case fusion.Coordinate:
		return [...]string{ir.Outer: "loop.row / loop.stride", ir.Along: "loop.along(at, j)", ir.Inner: "loop.row % loop.stride"}[in.Index]
	case fusion.Load:
		index := g.ownIndex(in.Scope)
		if in.ByRow {
			index = "loop.along(at, j)"
		}
		if len(in.Args) > 0 {
			index = fmt.Sprintf("idx(wrap(%s) + wrap(%s))", index, g.value(in.Args[0]))
		}
		return g.read(in, index)
	case fusion.Gather:
		return g.read(in, g.value(in.Args[0]))
	case fusion.Search:
		return fmt.Sprintf("search<%t>(a.%s, %s)", in.Op == elem.Le, g.buffer(in.Buffer), g.values(in.Args))
	case fusion.ReadText:
		return g.readText(in)
	case fusion.Round:
		return g.roundSum(in)
	case fusion.Probe:
		return fmt.Sprintf("Table(%s).find(%s)", g.tableOperands(in), g.value(in.Args[0]))
	case fusion.MergeText:
		return g.mergeText(in)
	case fusion.RankSort:
		return fmt.Sprintf("rankSort(a.%s, %s)", g.buffer(in.Buffer), g.values(in.Args))
	case fusion.AllReduce, fusion.RowID:
		return ofCrossingRow(in)
	case fusion.Pick:
		return g.ofHeldRow(in)
	case fusion.Compact:
		return g.take(in)
	case fusion.Count:
		return g.count(in)
	case fusion.Reduce:
		return fmt.Sprintf("%s(%s)", typeName(in.Type), field(in, stateName(in), 0))
	case fusion.Field:
		return field(in.Args[0], stateName(in.Args[0]), in.Index)
	}
	t := typeName(in.Type)
	operands := []string{"$T", t}
	for i, a := range in.Args {
		operands = append(operands, "$"+string(rune('a'+i)), g.value(a))
	}
	form := in.Op.Info().CUDA
	if in.Type == elem.I16 {
		form = "wrapped(" + form + ")"
	}
	return strings.NewReplacer(operands...).Replace(form)
}

func (g *generator) ownIndex(scope fusion.Scope) string {
	switch scope {
	case fusion.InItems:
		return "items.position(j)"
	case fusion.InCompacted:
		return "compacted.rank()"
	case fusion.InPerRow:
		return [...]string{gridStride: "loop.row", tiled: "row.number", columns: "tile.row", selecting: "row", heldRows: "owner.row"}[g.schedule]
	default:
		return "0"
	}
}

func (g *generator) read(in *fusion.Instr, index string) string {
	switch {
	case in.Scope == fusion.InItems && in.Mask == nil:
		return fmt.Sprintf("a.%s.readAny(%s)", g.buffer(in.Buffer), index)
	case in.Scope == fusion.InItems:
		return fmt.Sprintf("a.%s.read(%s, %s.has(j))", g.buffer(in.Buffer), index, maskName(in.Mask))
	}
	return fmt.Sprintf("a.%s.read(%s)", g.buffer(in.Buffer), index)
}

// scalars writes a list of instructions that work on one value at a time.
func (g *generator) scalars(list []*fusion.Instr) {
	g.results(list)
	g.steps(list)
}

// results takes the finished states of the reductions in list.
func (g *generator) results(list []*fusion.Instr) {
	for _, in := range list {
		if in.Code == fusion.Reduce {
			g.line("const auto %s = %s;", stateName(in), g.reduced(in))
		}
	}
}

func (g *generator) steps(list []*fusion.Instr) {
	for _, in := range list {
		once := ""
		if in.Scope == fusion.InUniform {
			once = "if (isFirstThread()) "
		} else if in.Scope == fusion.InPerRow && g.schedule == heldRows {
			once = "if (owner.leads) "
		}
		switch in.Code {
		case fusion.Const:
		case fusion.Matrix:
			g.line("const Matrix<%s> %s{a.%s, %s};", spanType(in.Buffer), in.Name(), g.buffer(in.Buffer), g.values(in.Args))
		case fusion.Check:
			g.line("%sif (%s) Failure{}.at(%s).report(a.run, %d);", once, g.value(in.Args[0]), g.values(in.Args[1:]), in.Index)
		case fusion.Scatter:
			g.line("%s%s;", once, g.scatter(in, g.seenBy(in)))
		case fusion.Store:
			g.storeEach(in, once)
		default:
			g.line("const %s %s = %s;", typeName(in.Type), in.Name(), g.expression(in))
		}
	}
}

// storeEach writes a Store as one statement for each of its values, each after the given condition.
func (g *generator) storeEach(in *fusion.Instr, condition string) {
	if in.Scope == fusion.InCompacted {
		g.storeCompacted(in)
		return
	}
	index := g.ownIndex(in.Scope)
	if in.Index != 0 {
		index = fmt.Sprintf("(%s + %d)", index, in.Index)
	}
	write := "write"
	if g.schedule == tiled && in.Scope == fusion.InPerRow && in.Buffer.Role == fusion.Output {
		write = "stream"
	}
	for k, v := range in.Args {
		at := index
		if len(in.Args) > 1 {
			at = fmt.Sprintf("%s * %d + %d", index, len(in.Args), k)
		}
		g.line("%sa.%s.%s(%s, %s);", condition, g.buffer(in.Buffer), write, at, g.value(v))
	}
}
