package cpu

import (
	"cmp"
	"context"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/planner"
)

// runLoop follows the description of [planner.Loop].
func (l *launcher) runLoop(ctx context.Context, loop *planner.Loop) error {
	for l.memory(loop.While)[0] != 0 && !l.hasFailed(loop.ChecksBefore) {
		if err := cmp.Or(l.runSteps(ctx, loop.Body), ctx.Err()); err != nil || l.hasFailed(loop.ChecksWithin) {
			return err
		}
		for _, m := range loop.Moves {
			from := l.memory(m.From)
			if m.Len != nil {
				from = from[:min(max(elem.Slice[int64](l.memory(m.Len))[0], 0)*int64(m.From.Type.Size()), int64(len(from)))]
			}
			copy(l.memory(m.To), from)
		}
	}
	return nil
}

// hasFailed reports whether one of the first so many checks has failed.
func (l *launcher) hasFailed(checks int) bool { return l.failure != nil && l.failure.Check < checks }

func (l *launcher) memory(b *fusion.Buffer) []byte {
	v := &l.frame.Vectors[b.ID]
	return v.Block.Host[:v.Bytes()]
}
