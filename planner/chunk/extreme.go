package chunk

import (
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// The fields of an extreme and of a top-k. Positions count from the start of the stretch, so that
// a chunk need not know where it lies.
const (
	best = iota
	position
	elements // in the stretch
	payload
)

// extreme finds what the argmin or argmax n does, and for user the elements of payloads there.
func (s *splitter) extreme(user, n *ir.Node, payloads ...*ir.Node) *partial {
	op := ir.Min
	if n.Operator == ir.ArgMax {
		op = ir.Max
	}
	return s.partial("extreme", user, func(p *partial) {
		b, x := s.chunk, s.across(p, n)[0]
		rows := b.CopyRows(n.Rows, s.local)
		at := b.Reduce(n.Operator, rows, x)[0]
		p.fields = s.found(b.Reduce(op, rows, x)[0], at, x, payloads)
		p.identity = func(m *module) []*ir.Node {
			rest := ir.Each(payloads, func(y *ir.Node) *ir.Node { return m.Zero(y.Type) })
			return slices.Concat(identity(m, op, x.Type), []*ir.Node{m.Int64(-1), m.Int64(0)}, rest)
		}
		p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node { return firstExtreme(m, op, earlier, later) }
	})
}

// found returns the fields for some values that a chunk has found in x, at the given positions.
func (s *splitter) found(values, at, x *ir.Node, payloads []*ir.Node) []*ir.Node {
	b := s.chunk
	fields := []*ir.Node{values, b.Cast(elem.I64, at), b.Cast(elem.I64, x.Len)}
	for _, y := range payloads {
		fields = append(fields, b.Gather(s.global(s.stream(y)), at))
	}
	return fields
}

// firstExtreme keeps the earlier of two extremes, unless it has no position or the later beats it.
// Nothing beats a NaN.
func firstExtreme(m *module, op *ir.Operator, earlier, later []*ir.Node) (fields []*ir.Node) {
	x := earlier[best]
	beaten := m.And(m.Equal(x, x), m.Differ(x, m.Map(op.Kind.Combiner(), x, later[best])))
	replaced := m.Or(beaten, m.Negative(earlier[position]))
	later[position] = m.Add(later[position], earlier[elements]) // if it is -1, both stretches are empty, or it loses
	for i := range earlier {
		fields = append(fields, m.Where(replaced, later[i], earlier[i]))
	}
	fields[elements] = m.Add(earlier[elements], later[elements])
	return fields
}

// top finds what the top-k n of a whole vector does, and for user the elements of payloads there.
func (s *splitter) top(user, n *ir.Node, payloads ...*ir.Node) *partial {
	return s.partial("top", user, func(p *partial) {
		s.requireElements(n, n.Args[0])
		s.requireOrder(n.Args[0].Len)
		k := n.Args[1]
		s.requireSetting(n, k)
		b, x := s.chunk, s.global(s.stream(n.Args[0]))
		b.Step = n.Step
		values, at := b.TopK(x, nil, b.copy(k), n.Descending)
		p.grows, p.fields = true, s.found(values, at, x, payloads)
		p.merge = func(m *module, earlier, later []*ir.Node) (fields []*ir.Node) {
			_, winners := m.TopK(m.concat(earlier[best], later[best]), nil, m.copy(k), n.Descending)
			later[position] = m.Add(later[position], earlier[elements])
			for i := range earlier {
				if i == elements {
					fields = append(fields, m.Add(earlier[i], later[i]))
				} else {
					fields = append(fields, m.Gather(m.concat(earlier[i], later[i]), winners))
				}
			}
			return fields
		}
	})
}

// isTop reports whether n is the values or the indices of a top-k of a streamed vector.
func (s *splitter) isTop(n *ir.Node) bool {
	return (n.Kind == ir.TopK || n.Kind == ir.ArgTopK) && n.Rows == nil && s.isStreamed(n.Args[0])
}

// atWinners returns the total for a gather such as x[argmax(y)], or at the indices of a top-k, or else nil.
func (s *splitter) atWinners(gather *ir.Node) *ir.Node {
	x, at := gather.Args[0], gather.Args[1]
	if at.Widened() != nil && at.Type == elem.I64 {
		at = at.Widened()
	}
	switch {
	case len(at.Args) == 0 || at.Args[0].Len != x.Len:
	case gather.Scalar() && at.Kind == ir.Reduce && at.Operator.Kind.Locates():
		return s.total(s.extreme(gather, at, x))[payload]
	case at.Kind == ir.ArgTopK && s.isTop(at):
		return s.final.View(s.total(s.top(gather, at, x))[payload], s.atEnd(gather.Len))
	}
	return nil
}
