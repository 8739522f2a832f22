package chunks

import (
	"fmt"
	"slices"

	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/planner/chunk"
)

// split is a program cut along some of its inputs.
type split struct {
	*chunk.Plan
	start, chunk, merge, final *run.Program
}

// splitKey names a split by its inputs, and by how many checks it has if it only looks for faults.
type splitKey struct {
	inputs string
	checks int
}

func keyOf(inputs []string, checks int) splitKey {
	return splitKey{fmt.Sprintf("%q", slices.Sorted(slices.Values(inputs))), checks}
}

// splitAlong returns the program cut along the named inputs.
func (c *Runner) splitAlong(inputs []string) (*split, error) {
	return c.keepSplit(keyOf(inputs, -1), func() (*chunk.Plan, error) { return chunk.Split(c.program.Module, inputs) })
}

func (c *Runner) keepSplit(key splitKey, cut func() (*chunk.Plan, error)) (*split, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.splits[key] == nil {
		plan, err := cut()
		if err != nil {
			return nil, err
		}
		part := c.program.NewPart
		c.splits[key] = &split{plan, part(plan.Start), part(plan.Chunk), part(plan.Merge), part(plan.Final)}
	}
	return c.splits[key], nil
}

// partialsFor binds the inputs of p that take partials, under the names that rename gives, to the
// outputs of a result. The result must stay open while the bindings are in use.
func (s *split) partialsFor(p *run.Program, from *run.Result, rename func(string) string) (bindings []run.Binding) {
	for _, partial := range s.Start.Outputs {
		if input := rename(partial.Name); p.HasInput(input) {
			bindings = append(bindings, run.Binding{
				Kind: run.FromResult, Port: run.Ref{Name: input}, Result: from, Output: run.Ref{Name: partial.Name},
			})
		}
	}
	return bindings
}
