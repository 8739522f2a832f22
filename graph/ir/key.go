package ir

import "github.com/weft/weft/internal/elem"

// Keys compare field by field, and text by its bytes. NaN is above all else and equal to itself, and -0 equals 0.

// Column is one field of a key.
type Column struct {
	// Values is an array of any type. For text it holds the Index numbers of strings in a dictionary.
	Values *Node
	// Text, if set, holds the string of each row.
	Text Text
	// Descending turns the field's order round.
	Descending bool
}

// IsText reports whether c holds strings.
func (c Column) IsText() bool { return c.Text.Bytes != nil }

// Key returns the key that has the given fields, which are of one length. It is only an operand, and has no elements.
func (b *Builder) Key(columns ...Column) *Node {
	var fields []*Node
	for _, c := range columns {
		field := Node{Kind: KeyField, Type: c.Values.Type, Len: c.Values.Len, Args: []*Node{c.Values}, Attributes: Attributes{Descending: c.Descending}}
		if c.IsText() {
			field.Args = append(field.Args, c.Text.Bytes, c.Text.Start, c.Text.End)
		}
		fields = append(fields, b.add(field))
	}
	return b.add(Node{Kind: Key, Type: elem.Bool, Len: commonLen(fields), Args: fields})
}

// Columns returns the fields of the Key n.
func (n *Node) Columns() []Column {
	columns := make([]Column, len(n.Args))
	for i, field := range n.Args {
		columns[i] = Column{field.Args[0], Text{optional(field.Args, 1), optional(field.Args, 2), optional(field.Args, 3)}, field.Descending}
	}
	return columns
}

// ArgSortKey returns the I64 positions of the rows of key, in the order of a stable sort.
func (b *Builder) ArgSortKey(key *Node) *Node {
	return b.add(Node{Kind: ArgSortKey, Type: elem.I64, Len: key.Len, Args: []*Node{key}})
}

// LikelyTies is the least capacity of a [Builder.ArgSortKeyOrSelect].
const LikelyTies = 256

// ArgSortKeyOrSelect is [Builder.ArgSortKey], but may sort fewer rows if only the first of its result are read. It needs
// a [Builder.CheckCapacity] against its capacity for those rows, which is [Capacity.Adaptive].
func (b *Builder) ArgSortKeyOrSelect(key, capacity *Node) *Node {
	return b.add(Node{Kind: ArgSortKey, Type: elem.I64, Len: key.Len, Args: []*Node{key, capacity}})
}

// Distinct stands for the grouping of the rows by key. Its value is the number of groups, as a length.
// The span is that of the keys' range if a direct table suits it, 1 for text that fits a word, and otherwise 0.
// It and the capacity are [Capacity.Adaptive], and each needs a [Builder.CheckCapacity], the span's first.
func (b *Builder) Distinct(key, capacity, span *Node) *Node {
	n := b.add(Node{Kind: Distinct, Type: elem.Index, Args: []*Node{key, capacity, span}})
	n.Bound = b.length(b.Map(elem.Min, capacity, b.Bound(key.Len)))
	return n
}

// GroupID returns the Index of each row's group. The groups, a Distinct, are numbered in the order of their keys.
func (b *Builder) GroupID(groups *Node) *Node {
	return b.add(Node{Kind: GroupID, Type: elem.Index, Len: groups.Args[0].Len, Args: []*Node{groups}})
}

// GroupKey returns, for each of the groups, the Values of one field of its key. A float is that of the group's first row.
func (b *Builder) GroupKey(groups *Node, field int) *Node {
	t := groups.Args[0].Args[field].Type
	return b.add(Node{Kind: GroupKey, Type: t, Len: groups, Args: []*Node{groups}, Attributes: Attributes{Field: field}})
}

// Lookup stands for the search for each row of the key left among the rows of right, whose fields are of the same types.
// It is only an operand.
func (b *Builder) Lookup(left, right *Node) *Node {
	return b.add(Node{Kind: Lookup, Type: elem.Bool, Len: left.Len, Args: []*Node{left, right}})
}

// IsIn reports whether each left row of a lookup equals some right row.
func (b *Builder) IsIn(lookup *Node) *Node {
	return b.add(Node{Kind: IsIn, Type: elem.Bool, Len: lookup.Len, Args: []*Node{lookup}})
}

// Join stands for the pairs of equal rows of a lookup, in the order of the left rows and then of the right. If outer, a left row
// that has no pair comes once. Its value is the number of pairs, as a length. It needs a [Builder.CheckCapacity] against its
// capacity, which is [Capacity.Adaptive], and is 0 while the right rows are distinct.
func (b *Builder) Join(lookup, capacity *Node, outer bool) *Node {
	n := b.add(Node{Kind: Join, Type: elem.Index, Args: []*Node{lookup, capacity}, Attributes: Attributes{Outer: outer}})
	n.Bound = b.length(b.Map(elem.Max, capacity, b.Bound(lookup.Len)))
	return n
}

// JoinLeft returns the Index of the left row of each pair of a Join.
func (b *Builder) JoinLeft(pairs *Node) *Node {
	return b.add(Node{Kind: JoinLeft, Type: elem.Index, Len: pairs, Args: []*Node{pairs}, Streamed: true})
}

// JoinRight returns the Index of the right row of each pair of a Join, or -1 if it has none.
func (b *Builder) JoinRight(pairs *Node) *Node {
	return b.add(Node{Kind: JoinRight, Type: elem.Index, Len: pairs, Args: []*Node{pairs}, Streamed: true})
}
