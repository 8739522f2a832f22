package ir

import "github.com/weft/weft/internal/elem"

// Evaluator works out Host scalars, each at most once.
type Evaluator struct {
	// Param gives the value of a Param.
	Param func(*Node) elem.Scalar

	known map[*Node]elem.Scalar
}

// Value returns the value of the Host scalar n.
func (e *Evaluator) Value(n *Node) elem.Scalar {
	switch n.Kind {
	case Const:
		return n.Value
	case Param:
		return e.Param(n)
	}
	value, ok := e.known[n]
	if !ok {
		operands := make([]elem.Scalar, len(n.Args))
		for i, a := range n.Args {
			operands[i] = e.Value(a)
		}
		if value = n.Op.Eval(n.Type, operands...); e.known == nil {
			e.known = map[*Node]elem.Scalar{}
		}
		e.known[n] = value
	}
	return value
}
