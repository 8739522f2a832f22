package chunks

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/planner/chunk"
)

// memo keeps what has been made for each key. It is safe for concurrent use.
type memo[K comparable, V any] struct {
	mu   sync.Mutex
	made map[K]V
}

func (m *memo[K, V]) get(key K, build func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, ok := m.made[key]; !ok {
		if m.made == nil {
			m.made = map[K]V{}
		}
		m.made[key] = build()
	}
	return m.made[key]
}

type splitKey struct {
	inputs string
	order  chunk.Order
}

type split struct {
	plan *chunk.Plan
	err  error
}

type beforeKey struct {
	plan  *chunk.Plan
	place int
}

type programKey struct {
	module *ir.Module
	device int
}

// splitAlong returns the program cut along the named inputs.
func (c *Runner) splitAlong(inputs []string, order chunk.Order) (*chunk.Plan, error) {
	inputs = slices.Sorted(slices.Values(inputs))
	s := c.splits.get(splitKey{fmt.Sprintf("%q", inputs), order}, func() split {
		plan, err := chunk.Split(c.lead().Module, inputs, order)
		return split{plan, err}
	})
	return s.plan, s.err
}

// before returns the plan that only tests the checks of another that come before a place.
func (c *Runner) before(plan *chunk.Plan, place int) *chunk.Plan {
	return c.befores.get(beforeKey{plan, place}, func() *chunk.Plan { return plan.Before(place) })
}

// compiled returns one of a plan's modules, compiled for one of the devices.
func (c *Runner) compiled(m *ir.Module, device int) *run.Program {
	return c.parts.get(programKey{m, device}, func() *run.Program { return c.programs[device].NewPart(m) })
}

// call runs one of a plan's modules on the first device.
func (c *Runner) call(ctx context.Context, m *ir.Module, sources ...values) (*run.Result, error) {
	p := c.compiled(m, 0)
	return p.Run(ctx, bind(p, sources...)...)
}

// evaluate is call, with the outputs in Go's memory.
func (c *Runner) evaluate(ctx context.Context, m *ir.Module, sources ...values) (Piece, error) {
	result, err := c.call(ctx, m, sources...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return outputsOf(result).piece(result.Names())
}
