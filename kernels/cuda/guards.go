package cuda

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
)

// guardsOf returns, for each lane value that matters only under some mask, that mask. A selective
// filter then leaves its payload unread, and "a and b" reads what b needs only where a holds.
//
// A guarded load must wait for its mask. Only a long sweep with many blocks resident can hide that.
func (s *shape) guardsOf(p *fusion.Program) map[*fusion.Instr]*fusion.Instr {
	guards := map[*fusion.Instr]*fusion.Instr{}
	if s.walk != sweep || s.class < large || len(s.reductions) > mostGuardedReductions {
		return guards
	}
	need := func(in, under *fusion.Instr) {
		if earlier, seen := guards[in]; seen {
			under = weaker(earlier, under)
		}
		guards[in] = under
	}
	for _, in := range slices.Backward(slices.Collect(p.All())) {
		under := guards[in]
		if in.Mask != nil && in.Code != fusion.Gather {
			need(in.Mask, nil)
			under = in.Mask
		} else if in.Code != fusion.Map {
			under = nil
		}
		for i, a := range in.Args {
			if i == 1 && isConjunction(in) {
				under = in.Args[0]
			}
			need(a, under)
		}
	}
	return guards
}

// guardedBytes returns the size of a lane's guarded loads. They come one after another, so they do not
// all need registers at once.
func (s *shape) guardedBytes(p *fusion.Program) (bytes int) {
	for _, in := range p.Lanes {
		if in.Code == fusion.Load && s.guards[in] != nil {
			bytes += in.Type.Size()
		}
	}
	return bytes
}

func isConjunction(in *fusion.Instr) bool {
	return in.Op == elem.And && in.Type == elem.Bool && in.Args[0].Scope == fusion.InLanes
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
