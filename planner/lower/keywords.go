package lower

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// keyField is one field of a key, or several packed in a word that rises in their order.
type keyField struct {
	ir.Column
	// size is the bytes of a word that are used. In text it is 0, unless each string is known to fit in that many with its length.
	size int
}

// isLongText reports whether c holds strings that no word can stand for.
func (c keyField) isLongText() bool { return c.IsText() && c.size == 0 }

// keyFields is the fields of a key.
type keyFields []keyField

// fieldsOf returns the fields of an ir.Key.
func fieldsOf(key *ir.Node) (k keyFields) {
	for _, c := range key.Columns() {
		k = append(k, keyField{Column: c})
	}
	return k
}

func (k keyFields) len() *ir.Node { return k[0].Values.Len }

func (k keyFields) hasLongText() bool { return slices.ContainsFunc(k, keyField.isLongText) }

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

// parts packs the fields of a key into as few U64 words as keep them whole. Long text stays as it is.
func (l *lowering) parts(k keyFields) (parts keyFields) {
	add := func(word *ir.Node, size int) {
		if last := len(parts) - 1; last >= 0 && !parts[last].IsText() && parts[last].size+size <= elem.U64.Size() {
			word = l.Or(l.shiftLeft(parts[last].Values, int64(8*size)), word)
			size, parts = size+parts[last].size, parts[:last]
		}
		parts = append(parts, keyField{ir.Column{Values: word}, size})
	}
	for _, c := range k {
		switch {
		case c.isLongText():
			parts = append(parts, c)
		case c.IsText():
			add(l.shortWord(c), c.size)
		default:
			for _, x := range l.halves(l.orderOf(c.Descending)(c.Values)) {
				add(l.toUnsigned(x), x.Type.Size())
			}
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
			hash = l.Map(elem.Xor, hash, l.shiftRight(hash, 32))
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
