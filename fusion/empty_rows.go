package fusion

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// skipEmptyRows notes how the program reads its buffers, and frees it from the empty rows if all that it
// stores for each row is only spread back over that row's elements. Its readers have been lowered already.
func (l *lowering) skipEmptyRows() {
	p, rows := l.program, l.group.schedule.rows
	note := func(b *Buffer, over *ir.Rows) {
		if earlier, read := l.spreadOver[b]; read && earlier != over {
			over = nil
		}
		l.spreadOver[b] = over
	}
	for in := range p.All() {
		switch {
		case in.GathersByRow():
			note(in.Buffer, rows)
		case in.Buffer != nil && !in.Writes():
			note(in.Buffer, nil)
		}
	}
	if p.Rows == nil || p.Rows.Offsets == nil || p.Rows.Strided {
		return
	}
	note(p.Rows.Offsets, nil)
	p.Rows.SkipEmpty = len(p.PerRow) > 0 && !slices.ContainsFunc(p.PerRow, func(in *Instr) bool {
		return in.HasEffect() && (in.Code != Store || in.Buffer.Role != Temporary || in.Index != 0 || len(in.Args) > 1 || l.spreadOver[in.Buffer] != rows)
	})
}
