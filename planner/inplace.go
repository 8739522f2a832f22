package planner

import (
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
)

// placeState gives each variable of a loop a slot of its own. An Update of the variable, or its next value, is
// written straight to that slot if no later kernel of the turn reads what is there. Any other next value is moved.
func placeState(p *Plan) {
	for _, l := range p.Loops {
		l.Turn, l.While = p.kept[l.Variables[ir.TurnVariable].State], p.kept[l.Variables[ir.WhileVariable].State]
		l.NextWhile = p.kept[l.next(l.Variables[ir.WhileVariable])]
		for _, v := range l.Variables {
			p.placeVariable(l, v)
		}
	}
	for _, l := range p.Loops {
		for _, m := range l.Moves {
			p.keepApart(m.From)
			p.keepApart(m.Len)
		}
		p.keepApart(l.NextWhile)
	}
	for id, k := range p.Kernels {
		k.ID = id
	}
}

func (p *Plan) placeVariable(l *Loop, v ir.Variable) {
	state, next := p.kept[v.State], p.kept[l.next(v)]
	slot := []*fusion.Buffer{state}
	for next != state && !slices.Contains(slot, next) {
		latest := slot[len(slot)-1]
		if updated := p.updateInPlace(l, v, latest); updated != nil {
			slot = append(slot, updated)
		} else if !v.State.Scalar() && p.canOverwrite(l, v, latest, next, nil) {
			slot = append(slot, next)
		} else {
			l.Moves = append(l.Moves, Move{To: state, From: next, Len: p.lengthToMove(next.Node)})
			break
		}
	}
	if v.First != nil {
		slot = append(slot, p.kept[v.First])
	}
	p.Slots = append(p.Slots, slot)
}

func (p *Plan) lengthToMove(n *ir.Node) *fusion.Buffer {
	if !isMeasured(n) {
		return nil
	}
	return p.kept[n.Len]
}

// updateInPlace drops a copy of old, which is in the slot of v, if the Update that follows may change old itself.
// It returns the buffer of that Update, or nil.
func (p *Plan) updateInPlace(l *Loop, v ir.Variable, old *fusion.Buffer) *fusion.Buffer {
	for i, k := range p.Kernels {
		if k.Copies && k.Buffers[0] == old && p.canOverwrite(l, v, old, k.Buffers[1], k) {
			p.Kernels = slices.Delete(p.Kernels, i, i+1)
			return k.Buffers[1]
		}
	}
	return nil
}

// canOverwrite reports whether the kernels of l that write b, but for one that is to be dropped, could write it over old,
// which is in the slot of v.
func (p *Plan) canOverwrite(l *Loop, v ir.Variable, old, b *fusion.Buffer, dropped *Kernel) bool {
	if slices.ContainsFunc(l.Variables, func(other ir.Variable) bool { return other != v && p.kept[l.next(other)] == b }) {
		return false
	}
	written := false
	for _, k := range p.Kernels {
		if k == dropped || !l.Holds(k.Region) {
			continue
		}
		if k.Writes(b) {
			around := p.LoopsAround(k.Region)
			if written = true; around[len(around)-1] != l {
				return false
			}
		}
		if written && slices.Contains(k.Buffers, old) {
			return false
		}
	}
	return written
}

// keepApart gives b, which may be nil, a slot that no other temporary takes over.
func (p *Plan) keepApart(b *fusion.Buffer) {
	if b != nil && !slices.ContainsFunc(p.Slots, func(slot []*fusion.Buffer) bool { return slices.Contains(slot, b) }) {
		p.Slots = append(p.Slots, []*fusion.Buffer{b})
	}
}

// holdThroughLoops makes each buffer that a loop takes from an earlier kernel last until that loop's end.
func (p *Plan) holdThroughLoops(lastUse map[*fusion.Buffer]clock) {
	for _, l := range p.Loops {
		kernels := l.Kernels()
		for _, k := range kernels {
			for _, b := range k.Buffers {
				if used := lastUse[b]; !l.Holds(b.Node.Region) {
					used.advance(clock{kernels[len(kernels)-1].ID + 1})
					lastUse[b] = used
				}
			}
		}
	}
}
