package cuda

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// findGuards returns, for each per-item value that matters only under some mask, that mask. A selective
// filter then leaves its payload unread, and "a and b" reads what b needs only where a holds.
//
// A guarded load must wait for its mask. Only a long grid-stride loop with many blocks resident can hide that.
func (a *analysis) findGuards() map[*fusion.Instr]*fusion.Instr {
	guards := map[*fusion.Instr]*fusion.Instr{}
	if a.schedule != gridStride || a.bucket <= small || len(a.reductions) > fewReductions {
		return guards
	}
	need := func(in, under *fusion.Instr) {
		if earlier, seen := guards[in]; seen {
			under = weaker(earlier, under)
		}
		guards[in] = under
	}
	for _, in := range slices.Backward(slices.Collect(a.program.All())) {
		under := guards[in]
		if in.Mask != nil && in.Code != fusion.Gather {
			need(in.Mask, nil)
			under = in.Mask
		} else if in.Code != fusion.Map {
			under = nil
		}
		for i, operand := range in.Args {
			if i == 1 && isConjunction(in) {
				under = in.Args[0]
			}
			need(operand, under)
		}
	}
	return guards
}

func isConjunction(in *fusion.Instr) bool {
	return in.Op == elem.And && in.Type == elem.Bool && in.Args[0].Scope == fusion.InItems
}

// weaker returns a mask that holds wherever a or b does; nil holds everywhere.
func weaker(a, b *fusion.Instr) *fusion.Instr {
	for ; a != nil; a = firstTerm(a) {
		for term := b; term != nil; term = firstTerm(term) {
			if term == a {
				return a
			}
		}
	}
	return nil
}

func firstTerm(mask *fusion.Instr) *fusion.Instr {
	if isConjunction(mask) {
		return mask.Args[0]
	}
	return nil
}
