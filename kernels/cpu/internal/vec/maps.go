package vec

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/weft/weft/internal/elem"
)

// Map returns op's loop for a last operand of type from and a result of type to. The loop may
// change its Call, and its result may lie exactly on an operand of the same size.
func Map(op elem.Op, to, from elem.Type) elem.Loop { return native.mapping(op, to, from) }

func (s *kernels) mapping(op elem.Op, to, from elem.Type) elem.Loop {
	portable := op.Loop(to, from)
	r := recipeFor(op, to, from)
	kernel, ok := s.mapFor[r.key]
	if !ok {
		return portable
	}
	sizes := [3]int{from.Size(), from.Size(), from.Size()}
	if op == elem.Where {
		sizes[0] = 1
	}
	sizes[1], sizes[2] = sizes[1]*min(op.Info().Arity-1, 1), sizes[2]*(op.Info().Arity/3)
	size, shift := to.Size(), uint(bits.TrailingZeros(uint(kernel.lanes)))
	advance := func(c *elem.Call, n int) {
		c.Dst, c.N = unsafe.Add(c.Dst, n*size), c.N-n
		c.A, c.B, c.C = skip(c.A, n*sizes[0]), skip(c.B, n*sizes[1]), skip(c.C, n*sizes[2])
	}
	return func(c *elem.Call) {
		for {
			if rounds := c.N >> shift; rounds > 0 {
				x := [...]*elem.Operand{&c.A, &c.B, &c.C, &r.constants[0], &r.constants[1]}
				a, b, third := x[r.a], x[r.b], x[r.c]
				rounds -= kernel.run((*byte)(c.Dst), (*byte)(a.Data), (*byte)(b.Data), (*byte)(third.Data), a.Mask, b.Mask, third.Mask, rounds)
				if rounds<<shift == c.N {
					return
				}
				if last := c.N - kernel.lanes; rounds<<shift > last && !overwrites(c) {
					advance(c, last) // an overlapping last round is quicker than finishing in Go
					continue
				}
				advance(c, rounds<<shift)
			}
			n := c.N
			c.N = min(n, kernel.lanes)
			portable(c)
			if n <= kernel.lanes {
				return
			}
			c.N = n
			advance(c, kernel.lanes)
		}
	}
}

func overwrites(c *elem.Call) bool {
	return c.Dst == c.A.Data || c.Dst == c.B.Data || c.Dst == c.C.Data
}

func skip(o elem.Operand, bytes int) elem.Operand {
	o.Data = unsafe.Add(o.Data, bytes&o.Mask)
	return o
}

// recipe expresses an operation by a kernel, which may be that of another operation with its operands rearranged.
type recipe struct {
	key
	a, b, c   source
	constants [2]elem.Operand
}

// source is one of the operands of a Call, or a constant of a recipe.
type source int

const (
	first source = iota
	second
	third
	constant
	flip // is XORed into the result of a comparison
)

func recipeFor(op elem.Op, to, from elem.Type) *recipe {
	t, isFloat := stored(from), from.Is(elem.Float)
	zero := elem.Scalar{Type: t}
	comparison := func(op elem.Op, a, b source, flipped bool) *recipe {
		return &recipe{key{op, elem.Bool, t}, a, b, flip, [2]elem.Operand{splatOf(zero), splatOf(elem.ScalarOf(flipped))}}
	}
	with := func(op elem.Op, t elem.Type, a, b source, k elem.Scalar) *recipe {
		return &recipe{key{op, t, t}, a, b, third, [2]elem.Operand{splatOf(k)}}
	}
	raw := signedOfSize[t.Size()]
	switch {
	case op == elem.Eq, op == elem.Lt, op == elem.Le && isFloat:
		return comparison(op, first, second, false)
	case op == elem.Ne:
		return comparison(elem.Eq, first, second, true)
	case op == elem.Gt:
		return comparison(elem.Lt, second, first, false)
	case op == elem.Ge && isFloat:
		return comparison(elem.Le, second, first, false)
	case op == elem.Ge:
		return comparison(elem.Lt, first, second, true)
	case op == elem.Le:
		return comparison(elem.Lt, second, first, true)
	case op == elem.IsNaN:
		return comparison(elem.Eq, first, first, true)
	case op == elem.Bitcast, op == elem.Cast && stored(to) == t && (to != elem.Bool || from == elem.Bool):
		return with(elem.Or, raw, first, first, zero)
	case op == elem.Cast && to == elem.Bool:
		return comparison(elem.Eq, first, constant, true)
	case op == elem.Not:
		return with(elem.Xor, t, first, constant, elem.Int(from, -1))
	case op == elem.Neg && isFloat:
		return with(elem.Xor, raw, first, constant, elem.Real(t, math.Copysign(0, -1)))
	case op == elem.Neg:
		return with(elem.Sub, t, constant, first, zero)
	case op == elem.Abs && isFloat:
		return with(elem.And, raw, first, constant, elem.Highest(raw))
	case op == elem.Where:
		return &recipe{key: key{op, raw, raw}, a: first, b: second, c: third}
	}
	return &recipe{key: key{op, stored(to), t}, a: first, b: second, c: third}
}

var signedOfSize = [...]elem.Type{1: elem.I8, 2: elem.I16, 4: elem.I32, 8: elem.I64, 16: elem.I128}
