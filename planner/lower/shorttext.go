package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Codes such as "LHR" are so short that a whole key fits in a word. It then needs no hash of its bytes, and no comparison.

// shortened returns k with the room that its other fields leave in a word shared among its text, or nil if there is too little.
func shortened(k keyFields) keyFields {
	room, texts := elem.U64.Size(), 0
	for _, c := range k {
		if c.IsText() {
			texts++
		} else {
			room -= c.Values.Type.Size()
		}
	}
	if texts == 0 || room/texts < 2 {
		return nil
	}
	short := slices.Clone(k)
	for i := range short {
		if short[i].IsText() {
			short[i].size = room / texts
		}
	}
	return short
}

// shortWord returns the strings of a short field as words that rise as they do: their bytes, and then their length.
func (l *lowering) shortWord(c keyField) *ir.Node {
	bytes := l.shiftRight(l.TextWord(c.Text), int64(8*(elem.U64.Size()-c.size)))
	return l.Or(bytes, l.Cast(elem.U64, l.Sub(c.Text.End, c.Text.Start)))
}

// allFit reports whether every string of a shortened key fits its field.
func (l *lowering) allFit(short keyFields) *ir.Node {
	tooLong := l.Bool(false)
	for _, c := range short {
		if c.IsText() {
			tooLong = l.Or(tooLong, l.Map(elem.Ge, l.Sub(c.Text.End, c.Text.Start), l.Size(int64(c.size))))
		}
	}
	return l.Equal(l.Reduce(ir.Max, nil, l.Cast(elem.U8, l.Fill(tooLong, short.len())))[0], l.Zero(elem.U8))
}

// checkShort returns the check of a capacity that is 1 while a shortened key fits, and otherwise 0.
func (l *lowering) checkShort(fault ir.Fault, short keyFields) *ir.Node {
	fits := l.allFit(short)
	return l.Check(fault, l.And(l.Less(l.Size(0), fault.Grow), l.Map(elem.Not, fits)), l.Cast(elem.I64, fits))
}
