package cuda

import (
	"fmt"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// updateRegisters are added for the places and the old values that an atomic Scatter holds.
const updateRegisters = 32

func combinesAtomically(in *fusion.Instr) bool { return in.Code == fusion.Scatter && in.Op != 0 }

// scatterItems writes a Scatter of the items in a mask. All reads come first, since none could pass an atomic.
func (g *generator) scatterItems(in *fusion.Instr, mask string) {
	seen := g.seenBy(in)
	if seen != "" {
		g.line("%s %s[ItemsPerThread];", typeName(in.Buffer.Type), in.Name())
		g.line("EACH(j) if (%s.has(j)) %s[j] = %s;", mask, in.Name(), seen)
		seen = in.Name() + "[j]"
	}
	g.line("EACH(j) if (%s.has(j)) %s;", mask, g.scatter(in, seen))
}

// seenBy returns what a Scatter by Min or Max compares a value with before it spends an atomic, and "" for any other.
// One block sends too few atomics on integers for that read to be worth its latency.
func (g *generator) seenBy(in *fusion.Instr) string {
	switch t := in.Buffer.Type; {
	case in.Op != elem.Min && in.Op != elem.Max:
		return ""
	case !g.resident || t.Is(elem.Float):
		return fmt.Sprintf("a.%s.read(%s)", g.buffer(in.Buffer), g.value(in.Args[0]))
	case in.Op == elem.Min:
		return literal(elem.Highest(t))
	default:
		return literal(elem.Lowest(t))
	}
}

// scatter returns the call that does a Scatter for one value.
func (g *generator) scatter(in *fusion.Instr, seen string) string {
	switch buffer, args := g.buffer(in.Buffer), g.values(in.Args); in.Op {
	case 0:
		return fmt.Sprintf("a.%s.write(%s)", buffer, args)
	case elem.Add:
		return fmt.Sprintf("updateAdd(a.%s, %s)", buffer, args)
	default:
		return fmt.Sprintf("updateExtreme<%t>(a.%s, %s, %s)", in.Op == elem.Max, buffer, args, seen)
	}
}
