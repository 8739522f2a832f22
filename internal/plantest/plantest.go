// Package plantest makes modules from expressions, for tests of the planner and the generators.
package plantest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/pipeline"
)

const inputs = `inputs:
  x: f32[n]
  y: f32[n]
  z: f32[k]
  i: i32[k]
  text: u8[n]
  wide: i128[n]
  m: f32[r, c]
  rows: list<f32>
`

// Module loads steps of the form "name: expression", over the inputs above. The outputs are those
// whose names do not start with an underscore.
func Module(t testing.TB, steps ...string) *ir.Module {
	t.Helper()
	var document strings.Builder
	var outputs []string
	document.WriteString(inputs + "steps:\n")
	for _, step := range steps {
		name, expression, _ := strings.Cut(step, ": ")
		fmt.Fprintf(&document, "  %s: %q\n", name, expression)
		if name[0] != '_' {
			outputs = append(outputs, name)
		}
	}
	fmt.Fprintf(&document, "outputs: [%s]\n", strings.Join(outputs, ", "))
	p, err := pipeline.Parse("test.yaml", []byte(document.String()))
	require.NoError(t, err)
	m, err := p.Graph.Module()
	require.NoError(t, err)
	return m
}

// Chain returns a graph of many steps. Each takes the next of forms in turn, with @ standing for the
// step before it, the first of which is x, and # for its own number.
func Chain(steps int, forms ...string) []string {
	chain, previous := make([]string, steps), "x"
	for k := range chain {
		name := fmt.Sprint("_s", k)
		if k == steps-1 {
			name = "result"
		}
		chain[k] = name + ": " + strings.NewReplacer("@", previous, "#", fmt.Sprint(k+2)).Replace(forms[k%len(forms)])
		previous = name
	}
	return chain
}

// Sizes gives the Params of m the sizes of the named dimensions. Any other is 1.
func Sizes(m *ir.Module, sizes map[string]int64) func(*ir.Node) elem.Scalar {
	return func(param *ir.Node) elem.Scalar {
		for _, in := range m.Inputs {
			for axis, name := range in.DimNames {
				if size, ok := sizes[name]; ok && in.Shape[axis] == param {
					return elem.Int(param.Type, size)
				}
			}
		}
		return elem.Int(param.Type, 1)
	}
}
