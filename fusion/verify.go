package fusion

import "fmt"

// Verify returns the first way in which p breaks the rules of a [Program], or nil. An error means a bug in Weft.
func (p *Program) Verify() error {
	defined := map[*Instr]bool{}
	for in := range p.All() {
		collects := in.Code == Compact || in.Code == Reduce || in.Code == Count || in.Code == Pick
		for _, operand := range in.Operands() {
			switch {
			case !defined[operand]:
				return fmt.Errorf("%v: it comes before its operand", in)
			case operand.Scope == InPerRow && in.Scope == InItems:
			case operand.Scope != in.Scope && operand.Scope != InUniform && (operand.Scope != InItems || !collects):
				return fmt.Errorf("%v: it uses a value of another scope", in)
			}
		}
		defined[in] = true
	}
	return nil
}
