package exec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner"
	"github.com/weft/weft/planner/chunk"
)

// split is a program cut along some of its inputs.
type split struct {
	*chunk.Plan
	start, chunk, merge, final *Program
}

// splitKey names a split by its inputs, and by how many checks it has if it only looks for faults.
type splitKey struct {
	inputs string
	checks int
}

func keyOf(inputs []string, checks int) splitKey {
	return splitKey{fmt.Sprintf("%q", slices.Sorted(slices.Values(inputs))), checks}
}

// split returns the program cut along the named inputs.
func (p *Program) split(inputs []string) (*split, error) {
	return p.keepSplit(keyOf(inputs, -1), func() (*chunk.Plan, error) { return chunk.Split(p.main.Source, inputs) })
}

func (p *Program) keepSplit(key splitKey, cut func() (*chunk.Plan, error)) (*split, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.splits[key] == nil {
		plan, err := cut()
		if err != nil {
			return nil, err
		}
		load := func(m *ir.Module) *Program { return p.device.newProgram(planner.New(m, p.main.Options)) }
		p.splits[key] = &split{plan, load(plan.Start), load(plan.Chunk), load(plan.Merge), load(plan.Final)}
	}
	return p.splits[key], nil
}

// eachPart calls f on the programs that runs in chunks have needed.
func (p *Program) eachPart(f func(*Program) error) (err error) {
	var parts []*Program
	p.mu.Lock()
	for _, s := range p.splits {
		parts = append(parts, s.start, s.chunk, s.merge, s.final)
	}
	p.mu.Unlock()
	for _, part := range parts {
		err = errors.Join(err, f(part))
	}
	return err
}

// partialsFor binds the inputs of p that take partials, under the names that rename gives, to the
// outputs of a result. The result must stay open while the bindings are in use.
func (s *split) partialsFor(p *Program, from *Result, rename func(string) string) (bindings []Binding) {
	for _, partial := range s.Start.Outputs {
		if input := rename(partial.Name); p.inputNamed[input] != nil {
			bindings = append(bindings, from.lend(partial.Name, input))
		}
	}
	return bindings
}

// lend binds an output to an input without a copy or a new user.
func (r *Result) lend(output, input string) Binding {
	out := r.program.outputNamed[output]
	if out.Values.Scalar() {
		return Binding{kind: fromScalar, name: input, scalar: r.parts[out.values].scalar}
	}
	return BindBuffer(input, &Buffer{device: r.program.device, value: r.value(out)})
}
