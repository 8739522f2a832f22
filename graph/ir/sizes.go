package ir

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/elem"
)

// Size returns the Index constant n.
func (b *Builder) Size(n int64) *Node { return b.Const(elem.Int(elem.Index, n)) }

// Product multiplies lengths. However they are ordered or grouped, it gives the same node.
func (b *Builder) Product(lengths ...*Node) *Node {
	product, factors := b.factorize(lengths)
	for _, f := range factors {
		if product.Is(1) {
			product = f
		} else {
			product = b.Map(elem.MulSize, product, f)
		}
	}
	return product
}

// factorize splits a product of lengths into a constant and the other factors, in order of ID.
func (b *Builder) factorize(lengths []*Node) (constant *Node, factors []*Node) {
	constant = b.Size(1)
	for todo := slices.Clone(lengths); len(todo) > 0; todo = todo[1:] {
		switch n := todo[0]; {
		case n.Op == elem.MulSize:
			todo = append(todo, n.Args...)
		case n.Kind == Const:
			constant = b.Map(elem.MulSize, constant, n)
		default:
			factors = append(factors, n)
		}
	}
	slices.SortFunc(factors, func(x, y *Node) int { return x.ID - y.ID })
	return constant, factors
}

// Cancel returns the lengths n and d without the factors that they share and that only the data can
// tell. The bound of their quotient then does not count those factors.
func (b *Builder) Cancel(n, d *Node) (*Node, *Node) {
	topConstant, top := b.factorize([]*Node{n})
	bottomConstant, bottom := b.factorize([]*Node{d})
	bottom = slices.DeleteFunc(bottom, func(f *Node) bool {
		i := slices.Index(top, f)
		if i < 0 || f.Host {
			return false
		}
		top = slices.Delete(top, i, i+1)
		return true
	})
	return b.Product(append(top, topConstant)...), b.Product(append(bottom, bottomConstant)...)
}

// Limit makes a length of the I64 or Index scalar n, by clamping it between 0 and the length limit.
func (b *Builder) Limit(n, limit *Node) *Node {
	atLeastZero := b.Map(elem.Max, n, b.Const(elem.Int(n.Type, 0)))
	limited := b.Cast(elem.Index, b.Map(elem.Min, atLeastZero, b.Cast(n.Type, limit)))
	if !limited.Host && limited.Bound == nil {
		limited.Bound = b.Bound(limit)
	}
	return limited
}

// Bound returns the Host scalar that the length n cannot exceed.
func (b *Builder) Bound(n *Node) *Node { return b.length(n).Bound }

// length readies n to serve as a length. It must be a Host Index that is not negative, a Count, a
// Limit, or a sum, product, minimum or maximum of such.
func (b *Builder) length(n *Node) *Node {
	switch {
	case n.Type != elem.Index || !n.Scalar():
		panic(fmt.Sprintf("ir: a %v %v is no length", n.Type, n.Kind))
	case n.Bound != nil:
	case n.Host:
		n.Bound = n
	case n.Kind == Count:
		n.Bound = n.Args[0].Len.Bound
	case n.Op == elem.Add, n.Op == elem.MulSize, n.Op == elem.Min, n.Op == elem.Max:
		n.Bound = b.length(b.Map(n.Op, b.Bound(n.Args[0]), b.Bound(n.Args[1])))
	default:
		panic(fmt.Sprintf("ir: the length %v %v has no bound", n.Kind, n.Op))
	}
	return n
}

// Quot divides Index values that are not negative by the length d. If d is 0 the result is unspecified.
func (b *Builder) Quot(x, d *Node) *Node {
	switch {
	case d.Is(1):
		return x
	case x.Kind == Iota && x.Len == d:
		return b.Fill(b.Size(0), d)
	case x.Scalar() || x.Filled() != nil:
		return b.QuotByMultiplying(x, d)
	}
	return b.add(Node{Kind: Quot, Type: elem.Index, Len: x.Len, Args: []*Node{x, d}, Streamed: x.Streamed})
}

// QuotByMultiplying is [Builder.Quot] in core nodes. It multiplies by a reciprocal, which is worked out once.
func (b *Builder) QuotByMultiplying(x, d *Node) *Node {
	return b.Map(elem.Quot, x, b.mapTo(elem.U64, elem.QuotMagic, d), b.Map(elem.QuotShift, d))
}

// Rem returns what Quot leaves.
func (b *Builder) Rem(x, d *Node) *Node {
	if d.Is(1) {
		return b.Fill(b.Size(0), x.Len)
	}
	return b.Map(elem.Sub, x, b.Map(elem.Mul, b.Quot(x, d), d))
}

// Divide returns the length whose product with d is n, or nil if n's factors do not show one.
func (b *Builder) Divide(n, d *Node) *Node {
	topConstant, top := b.factorize([]*Node{n})
	bottomConstant, bottom := b.factorize([]*Node{d})
	if bottomConstant.Is(0) || topConstant.Value.Int()%bottomConstant.Value.Int() != 0 {
		return nil
	}
	for _, f := range bottom {
		i := slices.Index(top, f)
		if i < 0 {
			return nil
		}
		top = slices.Delete(top, i, i+1)
	}
	return b.Product(append(top, b.Size(topConstant.Value.Int()/bottomConstant.Value.Int()))...)
}

// FloorDivide returns how many times the length d goes into the length n. A d of 0 counts as 1.
func (b *Builder) FloorDivide(n, d *Node) *Node {
	if d.Is(1) {
		return n
	}
	d = b.Map(elem.Max, d, b.Size(1))
	limit := b.Bound(n)
	if d.Host {
		limit = b.Map(elem.FloorDiv, limit, d)
	}
	return b.Limit(b.Map(elem.FloorDiv, n, d), limit)
}
