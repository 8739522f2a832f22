package cpu

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// multiplier returns the loops that serve the Scan or Reduce in, if it is a float product of neighbouring elements.
func (c *compiler) multiplier(in *fusion.Instr, byRow bool) vec.Multiplier {
	if in.Operator.Meaning != ir.ScaledProduct || byRow && c.program.Rows.Strided {
		return nil
	}
	return vec.MultiplierOf(in.Args[1].Type)
}

func (w *worker) scaled(t tuple) vec.Scaled {
	return vec.Scaled{Mantissas: w.at(t[0]), Exponents: w.at(t[1])}
}

// scanByMultiplier reduces the tile's last segment, takes its turn, and then scans from the carry.
func (c *compiler) scanByMultiplier(s *scanner, multiplier vec.Multiplier, src tuple) tuple {
	dst, total := c.vectors(s.types, 1), c.strips(s.types...)
	c.cost += s.cost() / 4
	c.emit(items, slices.Concat(dst, src, s.heads), func(w *worker) {
		n := w.over[items].n
		heads, last := s.lastSegment(w)
		multiplier.Reduce(w.scaled(total), w.scaled(src), last, w.oneRow(n))
		s.handOver(w, total.start(), heads != nil)
		multiplier.Scan(w.scaled(dst), w.scaled(src), n, heads, w.scaled(s.carried))
	})
	return dst
}
