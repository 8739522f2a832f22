package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/elem"
)

// Operation is one row of the table of what a step can do.
type Operation struct {
	// Signature is how the operation is written. In a call's, name= marks an argument that may be left out.
	Signature string
	Meaning   string // one line
	Example   string // an expression that needs no inputs

	apply    func(*call) term // nil if the operation has a syntax of its own
	flattens bool             // axis=None flattens the operands, as in NumPy
}

// Name returns what an operation is called by, or else its whole signature.
func (op Operation) Name() string {
	name, _, _ := strings.Cut(op.Signature, "(")
	return name
}

// Family is a group of related operations.
type Family struct {
	Name       string
	Operations []Operation
}

// Families returns every operation.
func Families() []Family {
	families := each(table, func(f Family) Family { return Family{f.Name, slices.Clone(f.Operations)} })
	families[0].Operations = append(elementRows(), families[0].Operations...)
	return families
}

// callable holds the operations that are called by name.
var callable = func() map[string]*Operation {
	byName := map[string]*Operation{}
	for _, family := range Families() {
		for _, op := range family.Operations {
			if op.apply != nil {
				byName[op.Name()] = &op
			}
		}
	}
	for _, name := range typeNames() {
		byName[name] = byName["f64"]
	}
	return byName
}()

// elementRows makes a row of each element-wise operation that is meant for users.
func elementRows() []Operation {
	var rows []Operation
	for _, op := range elem.Ops() {
		if info := op.Info(); info.Doc != "" && op != elem.Round { // that has a row in the table, with decimals
			names := []string{"a", "b", "c"}[:info.Arity]
			rows = append(rows, Operation{
				Signature: fmt.Sprintf("%v(%s)", op, strings.Join(names, ", ")), Meaning: info.Doc, Example: elementExample(op),
				apply: func(c *call) term { return applyOp(op, each(names, c.value)...) },
			})
		}
	}
	return rows
}

func elementExample(op elem.Op) string {
	operands := []string{"[7, 0, 3]", "3", "1"}[:op.Info().Arity]
	if op.Info().Accepts == elem.Float {
		operands[0] = "[0.25, 2.5]"
	}
	for token, spelt := range binaryOps {
		if spelt == op {
			return strings.Join(operands, " "+token.String()+" ")
		}
	}
	for token, spelt := range unaryOps {
		if spelt == op {
			return token.String() + operands[0]
		}
	}
	return fmt.Sprintf("%v(%s)", op, strings.Join(operands, ", "))
}
