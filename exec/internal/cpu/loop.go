package cpu

import (
	"context"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/planner"
)

// move is a [planner.Move] with its memory.
type move struct {
	to, from []byte
	length   *int64 // in elements, if not all of from moves
	size     int64
}

// runLoop follows the description of [planner.Loop].
func (l *launcher) runLoop(ctx context.Context, loop *planner.Loop) error {
	outer := len(l.moves)
	defer func() { l.moves = slices.Delete(l.moves, outer, len(l.moves)) }()
	for _, m := range loop.Moves {
		l.moves = append(l.moves, l.moveOf(m))
	}
	for while, moves := l.memory(loop.While), l.moves[outer:]; while[0] != 0 && !l.hasFailed(loop.ChecksBefore); {
		if err := l.runSteps(ctx, loop.Body); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil || l.hasFailed(loop.ChecksWithin) {
			return err
		}
		for i := range moves {
			moves[i].perform()
		}
	}
	return nil
}

func (l *launcher) moveOf(m planner.Move) move {
	bound := move{to: l.memory(m.To), from: l.memory(m.From), size: int64(m.From.Type.Size())}
	if m.Len != nil {
		bound.length = &elem.Slice[int64](l.memory(m.Len))[0]
	}
	return bound
}

func (m *move) perform() {
	from := m.from
	if m.length != nil {
		from = from[:min(max(*m.length, 0)*m.size, int64(len(from)))]
	}
	copy(m.to, from)
}

// hasFailed reports whether one of the first so many checks has failed.
func (l *launcher) hasFailed(checks int) bool { return l.failure != nil && l.failure.Check < checks }

func (l *launcher) memory(b *fusion.Buffer) []byte {
	v := &l.frame.Vectors[b.ID]
	return v.Block.Host[:v.Bytes()]
}
