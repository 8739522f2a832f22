package chunk

import (
	"fmt"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// partial is a tuple of scalars or of arrays that sums up a stretch of chunks. Its merge is
// associative, and its identity stands for no chunks.
type partial struct {
	label, step string
	fields      []*ir.Node // of one chunk
	// length is that of each field, in the source. It is nil for scalars, and for a partial that grows.
	length *ir.Node
	// grows marks a partial whose arrays have lengths of their own in each stretch. They start empty, and its scalars at zero.
	grows bool
	// keys is the partial that says which group each element stands for, if any. That one isKeys.
	keys     *partial
	isKeys   bool
	identity func(*module) []*ir.Node
	merge    func(m *module, earlier, later []*ir.Node) []*ir.Node

	// The outputs that give the partial in a Start, a Chunk and a Merge.
	ofNone, ofChunk, ofBoth []*ir.Port
}

type partialKey struct {
	role string
	node *ir.Node
}

// partial returns the partial that has a role for n, which describe fills in the first time.
func (s *splitter) partial(role string, n *ir.Node, describe func(*partial)) *partial {
	key := partialKey{role, n}
	if s.byRole[key] == nil {
		p := &partial{step: n.Step}
		describe(p)
		if p.length != nil {
			s.atEnd(p.length)
			p.fields = ir.Each(p.fields, func(x *ir.Node) *ir.Node { return s.chunk.Fill(x, s.inChunk(p.length)) })
		}
		p.label = fmt.Sprint(role, " ", len(s.partials))
		s.byRole[key], s.partials = p, append(s.partials, p)
	}
	return s.byRole[key]
}

func (p *partial) name(field int) string { return fmt.Sprintf("(%s.%d)", p.label, field) }

func (p *partial) names() (names []string) {
	for i := range p.fields {
		names = append(names, p.name(i))
	}
	return names
}

// stretch is one of the two operands of a merge.
type stretch bool

const earlierStretch, laterStretch stretch = false, true

// operand returns the inputs through which m gets p for one stretch.
func (p *partial) operand(m *module, of stretch) (fields []*ir.Node) {
	type growing struct {
		of     stretch
		length *ir.Node
	}
	for i, like := range p.fields {
		name, length := p.name(i), (*ir.Node)(nil)
		if of == laterStretch {
			name = Later(name)
		}
		switch {
		case like.Scalar():
		case p.grows:
			length = m.sharedLength(growing{of, like.Len})
		default:
			length = m.sharedLength(p)
		}
		fields = append(fields, m.take(name, like.Type, length))
	}
	return fields
}

// in returns the inputs through which m gets p, with the length that own gives.
func (p *partial) in(m *module, own func(*ir.Node) *ir.Node) []*ir.Node {
	fields := p.operand(m, earlierStretch)
	if p.length == nil {
		return fields
	}
	return ir.Each(fields, func(x *ir.Node) *ir.Node { return m.View(x, own(p.length)) })
}

// soFar returns p for the rows before a chunk.
func (s *splitter) soFar(p *partial) []*ir.Node { return p.in(s.chunk, s.inChunk) }

// total returns p for all the rows.
func (s *splitter) total(p *partial) []*ir.Node { return p.in(s.final, s.atEnd) }

// complete makes the outputs that give p.
func (s *splitter) complete(p *partial) {
	s.merge.Source = ir.Source{Step: p.step}
	merged := p.merge(s.merge, p.operand(s.merge, earlierStretch), p.operand(s.merge, laterStretch))
	for i, none := range s.ofNoRows(p) {
		p.ofNone = append(p.ofNone, s.final.output(p.name(i), none))
		p.ofChunk = append(p.ofChunk, s.chunk.output(p.name(i), p.fields[i]))
		p.ofBoth = append(p.ofBoth, s.merge.output(p.name(i), merged[i]))
	}
}

func (s *splitter) ofNoRows(p *partial) []*ir.Node {
	b := s.final
	switch {
	case p.grows:
		return ir.Each(p.fields, func(like *ir.Node) *ir.Node {
			if like.Scalar() {
				return b.Zero(like.Type)
			}
			return b.Fill(b.Zero(like.Type), b.Size(0))
		})
	case p.length != nil:
		return ir.Each(p.identity(b), func(x *ir.Node) *ir.Node { return b.Fill(x, s.atEnd(p.length)) })
	}
	return p.identity(b)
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
