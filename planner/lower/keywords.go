package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// keyFields is the fields of a key.
type keyFields []ir.Column

func (k keyFields) len() *ir.Node { return k[0].Values.Len }

func (k keyFields) hasText() bool { return slices.ContainsFunc(k, ir.Column.IsText) }

// with returns the key with f applied to each of its arrays.
func (k keyFields) with(f func(*ir.Node) *ir.Node) keyFields {
	changed := slices.Clone(k)
	for i := range changed {
		c := &changed[i]
		if c.Values = f(c.Values); c.IsText() {
			c.Text.Start, c.Text.End = f(c.Text.Start), f(c.Text.End)
		}
	}
	return changed
}

// rowsAt returns some rows of a key.
func (l *lowering) rowsAt(k keyFields, at *ir.Node) keyFields {
	return k.with(func(x *ir.Node) *ir.Node { return l.Gather(x, at) })
}

// keyPart is one text field of a key, or else a word: some neighbouring fields packed so that it rises in their order.
type keyPart struct {
	ir.Column     // the Values of a word are U64
	size      int // the bytes of a word that are used
}

// parts packs the fields of a key into as few words as keep them whole.
func (l *lowering) parts(k keyFields) (parts []keyPart) {
	for _, c := range k {
		if c.IsText() {
			parts = append(parts, keyPart{Column: c})
			continue
		}
		for _, x := range l.halves(l.orderOf(c.Descending)(c.Values)) {
			word, size, last := l.toUnsigned(x), x.Type.Size(), len(parts)-1
			if last >= 0 && !parts[last].IsText() && parts[last].size+size <= elem.U64.Size() {
				word = l.Or(l.Map(elem.Shl, parts[last].Values, l.word(uint64(8*size))), word)
				size, parts = size+parts[last].size, parts[:last]
			}
			parts = append(parts, keyPart{ir.Column{Values: word}, size})
		}
	}
	return parts
}

// halves returns the integers x in parts of at most 64 bits, the most significant first.
func (l *lowering) halves(x *ir.Node) []*ir.Node {
	switch x.Type {
	case elem.I128:
		return []*ir.Node{l.UpperHalf(x), l.Cast(elem.U64, x)}
	case elem.Index:
		return []*ir.Node{l.Cast(elem.I64, x)}
	}
	return []*ir.Node{x}
}

func (l *lowering) word(v uint64) *ir.Node { return l.Const(elem.ScalarOf(v)) }

// exactWords returns a word for each row that differs wherever the keys do, or nil if they do not fit in one.
func (l *lowering) exactWords(k keyFields) *ir.Node {
	if parts := l.parts(k); len(parts) == 1 && !parts[0].IsText() {
		return parts[0].Values
	}
	return nil
}

// tableWords returns what stands for each row of a key in a table: its exact word, or else a hash of all its fields,
// which the odd multiplier chooses. What is found by a hash must then be compared in full.
func (l *lowering) tableWords(k keyFields, multiplier *ir.Node) *ir.Node {
	hash := l.word(0)
	for _, p := range l.parts(k) {
		for range 2 {
			hash = l.Mul(hash, multiplier)
			hash = l.Map(elem.Xor, hash, l.Map(elem.Shr, hash, l.word(32)))
		}
		if p.IsText() {
			p.Values = l.TextHash(p.Text, multiplier)
		}
		hash = l.Add(hash, p.Values)
	}
	return hash
}

// compareKeys reports whether each row of a comes before that of b, and whether the two are equal.
func (l *lowering) compareKeys(a, b keyFields) (before, equal *ir.Node) {
	before, equal = l.Bool(false), l.Bool(true)
	others := l.parts(b)
	for i, p := range l.parts(a) {
		x, y := p.Values, others[i].Values
		if p.IsText() {
			if x, y = l.TextCompare(p.Text, others[i].Text), l.Zero(elem.I32); p.Descending {
				x, y = y, x
			}
		}
		before, equal = l.Or(before, l.And(equal, l.Less(x, y))), l.And(equal, l.Equal(x, y))
	}
	return before, equal
}

// equalKeys reports whether each row of a equals that of b.
func (l *lowering) equalKeys(a, b keyFields) *ir.Node {
	_, equal := l.compareKeys(a, b)
	return equal
}
