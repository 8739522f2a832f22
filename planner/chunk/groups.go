package chunk

import (
	"slices"

	"github.com/weft/weft/graph/ir"
)

// grouping is a Distinct of streamed rows. Each chunk groups its own rows, and reports their distinct keys, in order.
// A merge groups the keys of two stretches again, and that tells it which of their aggregates to combine.
type grouping struct {
	fault  *ir.Fault // of the source's check on its capacity
	keys   *partial
	isText []bool // by the field of the key

	inChunk *ir.Node // the chunk's Distinct
	merged  *ir.Node // the merge's Distinct, of the earlier keys and then the later
}

// isGrouping reports whether n is a Distinct of streamed rows.
func (c *classes) isGrouping(n *ir.Node) bool {
	return n.Kind == ir.Distinct && c.isStreamed(n.Args[0])
}

// grouping returns what the Distinct n has become.
func (s *splitter) grouping(n *ir.Node) *grouping {
	if s.groupings[n] != nil {
		return s.groupings[n]
	}
	s.requireElements(n, n.Args[0])
	g, rows := &grouping{fault: s.capacityFaults[n]}, s.keyInChunk(n, n.Args[0])
	for _, c := range rows {
		g.isText = append(g.isText, c.IsText())
	}
	g.inChunk = g.group(s.chunk, rows, s.chunk.copy(s.Capacity(n.Args[1]).Guess))
	g.keys = s.partial("keys", n, func(p *partial) {
		p.grows, p.isKeys, p.fields = true, true, fieldsOf(g.distinctKeys(s.chunk, g.inChunk, rows))
	})
	s.total(g.keys) // so that they, and no aggregate, give the final module the number of groups
	both := s.merge.concatKeys(g.columns(s.merge, g.keys.operand(s.merge, earlierStretch)), g.columns(s.merge, g.keys.operand(s.merge, laterStretch)))
	g.merged = g.group(s.merge, both, s.merge.Bound(both[0].Values.Len))
	g.keys.merge = func(m *module, _, _ []*ir.Node) []*ir.Node { return fieldsOf(g.distinctKeys(m, g.merged, both)) }
	s.groupings[n] = g
	return g
}

// keyInChunk returns what a chunk has of a key that user needs. The Values of text that is cut number the chunk's own strings.
func (s *splitter) keyInChunk(user, key *ir.Node) []ir.Column {
	columns := key.Columns()
	for i, c := range columns {
		values := s.operand(user, c.Values)
		if c.IsText() {
			columns[i].Text = s.text(user, c.Text)
		}
		if columns[i].Values = values.node; !c.IsText() || !s.isStreamed(c.Text.Bytes) {
			columns[i].Values = s.global(values)
		}
	}
	return columns
}

// group returns a Distinct with capacities of its own, given a guess at the number of groups. Its GroupKey for text is a row's position.
func (g *grouping) group(m *module, columns []ir.Column, guess *ir.Node) *ir.Node {
	m.Source, columns = ir.Source{Step: g.fault.Step}, slices.Clone(columns)
	rows := columns[0].Values.Len
	for i, c := range columns {
		if c.IsText() {
			columns[i].Values = m.Iota(rows)
		}
	}
	capacity, span := m.reserve(guess, true), m.reserve(m.Size(0), true)
	groups := m.Distinct(m.Key(columns...), capacity, span)
	m.checkCapacities(g.fault, groups, span, capacity)
	return groups
}

// distinctKeys returns the key of each of some groups of rows. Its strings are copied, and lie end to end.
func (g *grouping) distinctKeys(m *module, groups *ir.Node, rows []ir.Column) (keys []ir.Column) {
	for i, c := range rows {
		key := ir.Column{Values: m.GroupKey(groups, i)}
		if row := key.Values; c.IsText() {
			key.Values = m.Gather(c.Values, row)
			key.Text = m.pack(g.fault, ir.Text{Bytes: c.Text.Bytes, Start: m.Gather(c.Text.Start, row), End: m.Gather(c.Text.End, row)})
		}
		keys = append(keys, key)
	}
	return keys
}

// concatKeys returns the rows of x and then those of y.
func (m *module) concatKeys(x, y []ir.Column) (both []ir.Column) {
	for i := range x {
		c := ir.Column{Values: m.concat(x[i].Values, y[i].Values)}
		if a, b := x[i].Text, y[i].Text; x[i].IsText() {
			c.Text.Bytes = m.concat(a.Bytes, b.Bytes)
			c.Text.Start, c.Text.End = m.concat(a.Start, m.Add(b.Start, a.Bytes.Len)), m.concat(a.End, m.Add(b.End, a.Bytes.Len))
		}
		both = append(both, c)
	}
	return both
}

// fieldsOf lays out distinct keys as the fields of a partial.
func fieldsOf(keys []ir.Column) (fields []*ir.Node) {
	for _, c := range keys {
		if fields = append(fields, c.Values); c.IsText() {
			fields = append(fields, c.Text.Bytes, c.Text.End)
		}
	}
	return fields
}

// columns undoes fieldsOf.
func (g *grouping) columns(m *module, fields []*ir.Node) (keys []ir.Column) {
	for _, isText := range g.isText {
		c := ir.Column{Values: fields[0]}
		if fields = fields[1:]; isText {
			c.Text, fields = m.packedText(fields[0], fields[1]), fields[2:]
		}
		keys = append(keys, c)
	}
	return keys
}

// allKeys returns the distinct keys of all the rows, in the final module.
func (s *splitter) allKeys(groups *ir.Node) []ir.Column {
	g := s.grouping(groups)
	return g.columns(s.final, s.total(g.keys))
}

// groupKey returns the final module's node for the GroupKey n. Text that was cut numbers the merged strings: see [splitter.mergedText].
func (s *splitter) groupKey(n *ir.Node) *ir.Node {
	values := s.allKeys(n.Args[0])[n.Field].Values
	if s.isCutText(n) {
		return s.final.Iota(values.Len)
	}
	return values
}

// groupID returns the number that each row of a chunk has among the groups of all the rows. That takes a later pass, in which
// the chunk's keys are grouped together with all the keys. Aggregates do not need it.
func (s *splitter) groupID(groups *ir.Node) *ir.Node {
	b, g := s.chunk, s.grouping(groups)
	var all []*ir.Node
	for i, field := range s.total(g.keys) {
		all = append(all, s.makeKnown("all "+g.keys.name(i), field, b.sharedLength(field.Len)))
	}
	ids := b.GroupID(g.group(b, b.concatKeys(g.columns(b, all), g.columns(b, g.keys.fields)), all[0].Len))
	return b.Gather(ids, b.Add(b.GroupID(g.inChunk), all[0].Len))
}

// groupingOf returns the grouping whose groups are the bins of n, or nil.
func (s *splitter) groupingOf(n *ir.Node) *grouping {
	keys := n.Args[0]
	for keys.Kind == ir.Compact {
		keys = keys.Args[0]
	}
	if keys.Kind == ir.GroupID && binCount(n) == keys.Args[0] {
		return s.grouping(keys.Args[0])
	}
	return nil
}

// binCount returns the number of keys of an AtomicScatter, a ReduceByKey or an ExactSums.
func binCount(n *ir.Node) *ir.Node {
	if n.Kind == ir.AtomicScatter {
		return n.Len
	}
	return n.Args[2]
}

// byGroup returns a node like the AtomicScatter, ReduceByKey or ExactSums n, for other groups and values.
func (m *module) byGroup(n, groups, ids, values *ir.Node) *ir.Node {
	m.Source = n.Source
	switch n.Kind {
	case ir.AtomicScatter:
		return m.AtomicScatter(n.Op, groups, ids, values)
	case ir.ExactSums:
		return m.ExactSums(ids, values, groups, m.copy(n.Args[3]))
	default:
		return m.ReduceByKey(n.Op, ids, values, groups, m.copy(n.Args[3]))
	}
}

// inGroups readies p for a node n that aggregates by g, and returns n over one chunk.
func (s *splitter) inGroups(p *partial, g *grouping, n *ir.Node) *ir.Node {
	if n.Kind != ir.AtomicScatter {
		s.requireSetting(n, n.Args[3])
	}
	p.grows, p.keys = true, g.keys
	return s.chunk.byGroup(n, g.inChunk, s.ownIDs(g, n.Args[0]), s.global(s.operand(n, n.Args[1])))
}

// ownIDs returns the GroupID ids, or what filters leave of it, as numbers of a chunk's own groups.
func (s *splitter) ownIDs(g *grouping, ids *ir.Node) *ir.Node {
	if ids.Kind == ir.Compact {
		return s.with(ids, s.ownIDs(g, ids.Args[0]), s.stream(ids.Args[1]).node)
	}
	return s.chunk.GroupID(g.inChunk)
}

// aggregate returns the final module's node for an AtomicScatter or a ReduceByKey by g. It merges by the same operation.
func (s *splitter) aggregate(g *grouping, n *ir.Node) *ir.Node {
	p := s.partial("aggregate", n, func(p *partial) {
		p.fields = []*ir.Node{s.inGroups(p, g, n)}
		p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node {
			return []*ir.Node{m.byGroup(n, g.merged, m.GroupID(g.merged), m.rowsOf(n, g, m.concat(earlier[0], later[0])))}
		}
	})
	return s.final.View(s.total(p)[0], s.atEnd(n.Len))
}

// rowsOf gives the aggregates n of two stretches the length that a merge by g knows them to have.
func (m *module) rowsOf(n *ir.Node, g *grouping, both *ir.Node) *ir.Node {
	rows := g.merged.Args[0].Len
	if n.Kind != ir.AtomicScatter {
		rows = m.Product(rows, m.copy(n.Args[3]))
	}
	return m.View(both, rows)
}
