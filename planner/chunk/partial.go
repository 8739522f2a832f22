package chunk

import (
	"fmt"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// partial is a tuple of scalars or of arrays that sums up a stretch of chunks. Its merge is
// associative, and its identity stands for no chunks.
type partial struct {
	partialKey
	length   *ir.Node   // of each array, in the source; nil for scalars
	fields   []*ir.Node // of one chunk
	identity func(*module) []*ir.Node
	merge    func(m *module, earlier, later []*ir.Node) []*ir.Node
}

// partialKey is the same for a partial in all plans of one source.
type partialKey struct {
	role string
	node *ir.Node
}

func (k partialKey) name(field int) string {
	return fmt.Sprintf("(%s %d.%d)", k.role, k.node.ID, field)
}

// in returns the inputs through which m gets p for the chunks so far.
func (p *partial) in(m *module) []*ir.Node { return p.taken(m, p.name) }

func (p *partial) taken(m *module, name func(field int) string) (fields []*ir.Node) {
	for i, like := range p.fields {
		fields = append(fields, m.take(name(i), like, p.length))
	}
	return fields
}

// out makes fields the outputs through which m gives p.
func (p *partial) out(m *module, fields []*ir.Node) {
	for i, field := range fields {
		if p.length != nil {
			field = m.Fill(field, m.copy(p.length))
		}
		m.give(p.name(i), field)
	}
}

// partial returns the partial for a key, which describe fills in the first time.
func (s *splitter) partial(role string, n *ir.Node, describe func(*partial)) *partial {
	key := partialKey{role, n}
	if s.known[key] == nil {
		p := &partial{partialKey: key}
		describe(p)
		p.out(s.chunk, p.fields)
		s.known[key], s.partials = p, append(s.partials, p)
	}
	return s.known[key]
}

func (s *splitter) start() *ir.Module {
	m := newModule(&s.Module)
	for _, p := range s.partials {
		p.out(m, p.identity(m))
	}
	return m.finish(m.copy)
}

func (s *splitter) merge() *ir.Module {
	m := newModule(&s.Module)
	for _, p := range s.partials {
		later := p.taken(m, func(field int) string { return Later(p.name(field)) })
		p.out(m, p.merge(m, p.in(m), later))
	}
	return m.finish(m.copy)
}

// combinedBy has p merge by an operator of the source.
func (p *partial) combinedBy(op *ir.Operator, fields ...*ir.Node) {
	p.fields = fields
	p.identity = func(m *module) []*ir.Node { return identity(m, op, fields[0].Type) }
	p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node {
		return m.Combine(m.CopyOperator(op, m.copy), earlier, later)
	}
}

func identity(m *module, op *ir.Operator, t elem.Type) []*ir.Node {
	if op.Kind != ir.CustomKind {
		return []*ir.Node{m.Const(elem.Identity(op.Kind.Combiner(), t))}
	}
	return ir.Each(op.Identity, m.copy)
}

// length adds up the chunks' shares of the cut length n.
func (s *splitter) length(n *ir.Node) *partial {
	if n = s.inOrder(n); n.Kind == ir.Count {
		return s.kept(n.Args[0])
	}
	return s.partial("length", n, func(p *partial) { p.combinedBy(ir.Sum, s.local(n)) })
}

// kept counts the true elements of mask.
func (s *splitter) kept(mask *ir.Node) *partial {
	return s.partial("kept", mask, func(p *partial) { p.combinedBy(ir.Sum, s.chunk.Count(s.stream(mask).node)) })
}

// reduction combines all that the scan or reduction n runs over. A sum of F32 is kept in F64.
func (s *splitter) reduction(n *ir.Node) *partial {
	return s.partial("total", n, func(p *partial) {
		b, fields := s.chunk, s.across(p, n)
		if n.Operator == ir.Sum && n.Args[0].Type == elem.F32 {
			fields[0] = b.Cast(elem.F64, fields[0])
		}
		p.combinedBy(n.Operator, b.Reduce(b.CopyOperator(n.Operator, b.copy), b.CopyRows(n.Rows, s.local), fields...)...)
	})
}

// narrow returns the fields of a partial in the types of the scan or reduction n.
func narrow(m *module, n *ir.Node, fields []*ir.Node) []*ir.Node {
	fields[0] = m.Cast(n.Type, fields[0])
	return fields
}

// across readies p for a scan or reduction n that crosses chunks, and returns a chunk's operands.
func (s *splitter) across(p *partial, n *ir.Node) []*ir.Node {
	s.requireElements(n, n.Args[0])
	if n.Rows != nil {
		p.length = s.early(n, n.Rows.Count)
	}
	for _, captured := range n.Operator.Captured {
		s.early(n, captured)
	}
	operands := ir.Each(n.Args, func(x *ir.Node) *ir.Node { return s.global(s.stream(x)) })
	s.chunk.Step = n.Step
	return operands
}

// early returns the scalar x, and refuses user unless merging can know x without any data.
func (s *splitter) early(user, x *ir.Node) *ir.Node {
	if s.table(user, x); !x.Host {
		refuse(user.Step, "its size or its function depends on the data of %s: pass that in as a parameter", x.Step)
	}
	return x
}

// The fields of an extreme.
const (
	best = iota
	position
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
		global := s.global(positions(b.Cast(elem.I64, at), s.origin(n.Args[0].Len)))
		none := elem.Int(elem.I64, -1)
		p.fields = append(b.Reduce(op, rows, x), b.Map(elem.Where, b.Map(elem.Lt, at, b.Size(0)), b.Const(none), global))
		for _, y := range payloads {
			p.fields = append(p.fields, b.Gather(s.global(s.stream(y)), at))
		}
		p.identity = func(m *module) []*ir.Node {
			rest := ir.Each(payloads, func(y *ir.Node) *ir.Node { return m.Const(elem.Int(y.Type, 0)) })
			return slices.Concat(identity(m, op, x.Type), []*ir.Node{m.Const(none)}, rest)
		}
		p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node { return firstExtreme(m, op, earlier, later) }
	})
}

// firstExtreme keeps the earlier of two extremes, unless it has no position or the later beats it.
// Nothing beats a NaN.
func firstExtreme(m *module, op *ir.Operator, earlier, later []*ir.Node) (fields []*ir.Node) {
	x := earlier[best]
	beaten := m.Map(elem.And, m.Map(elem.Eq, x, x), m.Map(elem.Ne, x, m.Map(op.Kind.Combiner(), x, later[best])))
	replaced := m.Map(elem.Or, beaten, m.Map(elem.Lt, earlier[position], m.Const(elem.Int(elem.I64, 0))))
	for i := range earlier {
		fields = append(fields, m.Map(elem.Where, replaced, later[i], earlier[i]))
	}
	return fields
}

// scatter combines the bins that each chunk fills.
func (s *splitter) scatter(n *ir.Node) *partial {
	return s.partial("bins", n, func(p *partial) {
		s.requireElements(n, n.Args[0])
		p.length = s.early(n, n.Len)
		p.combinedBy(ir.Sum, s.byElement(n).node)
		if n.Op == elem.Max {
			p.merge = func(m *module, earlier, later []*ir.Node) []*ir.Node {
				greater := m.Map(elem.Max, m.Cast(elem.U64, earlier[0]), m.Cast(elem.U64, later[0]))
				return []*ir.Node{m.Cast(n.Type, greater)}
			}
		}
	})
}

// byKey combines what each chunk has for each key. A sum of F32 is kept in F64.
func (s *splitter) byKey(n *ir.Node) *partial {
	return s.partial("by key", n, func(p *partial) {
		s.requireElements(n, n.Args[0])
		p.length = s.early(n, n.Len)
		b, own := s.chunk, s.byElement(n).node
		if n.Op == elem.Add && n.Type == elem.F32 {
			own = b.Cast(elem.F64, own)
		}
		p.combinedBy(map[elem.Op]*ir.Operator{elem.Add: ir.Sum, elem.Min: ir.Min, elem.Max: ir.Max}[n.Op], own)
	})
}
