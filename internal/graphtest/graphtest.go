// Package graphtest lets a test build a small graph over data written as JSON, and see what it gives.
package graphtest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/jsonform"
	"github.com/weft/weft/internal/jsonform/jsontest"
	"github.com/weft/weft/internal/testdevice"
)

// Graph is a graph, and the data of its inputs.
type Graph struct {
	*graph.Graph
	t        *testing.T
	bindings []exec.Binding
}

// Array adds an input of the given rank, whose dimensions are all unrelated to other inputs'.
func Array[T graph.Element](g *Graph, rank int, data string) graph.Value[T] {
	name := g.bind(convert.Type{Elem: graph.TypeOf[T](), Shape: make([]int, rank)}, data)
	dims := make([]any, rank)
	for i := range dims {
		dims[i] = fmt.Sprint(name, "_", i)
	}
	return graph.Input[T](g.Graph, name, dims...)
}

// List adds an input that is a list.
func List[T graph.Element](g *Graph, depth int, data string) graph.Value[T] {
	return graph.List[T](g.Graph, g.bind(convert.Type{Elem: graph.TypeOf[T](), Depth: depth}, data), depth)
}

func (g *Graph) bind(t convert.Type, data string) (name string) {
	a, err := jsonform.Decode([]byte(data), t)
	require.NoError(g.t, err)
	name = fmt.Sprint("in", len(g.bindings))
	g.bindings = append(g.bindings, exec.BindArray(name, a))
	return name
}

// Case is a graph with one output, and what should come of it.
type Case struct {
	Name  string
	Build func(*Graph) graph.Expr
	// Want is the output as JSON. If it is empty, the run must fail with Fault in its message.
	Want, Fault string
	// Launches, if set, is the number of kernels in the fused plan for a GPU.
	Launches int
}

// Run runs each case as a subtest, on the CPU, fused and unfused.
func Run(t *testing.T, cases []Case) {
	device := testdevice.CPU(t)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			g := &Graph{Graph: graph.New(), t: t}
			graph.Output("result", c.Build(g))

			c.check(g, device)
			c.check(g, device, exec.Unfused())
			if c.Launches > 0 {
				plan, err := exec.Plan(g.Graph)
				require.NoError(t, err)
				assert.Len(t, plan.Kernels, c.Launches)
			}
		})
	}
}

func (c Case) check(g *Graph, device *exec.Device, options ...exec.CompileOption) {
	program, err := device.Compile(g.Graph, options...)
	require.NoError(g.t, err)
	result, err := program.Run(g.t.Context(), g.bindings...)
	if c.Want == "" {
		assert.ErrorContains(g.t, err, c.Fault)
		return
	}
	require.NoError(g.t, err)
	defer result.Close()
	got, err := result.Array("result")
	require.NoError(g.t, err)
	assert.JSONEq(g.t, c.Want, jsontest.Text(got))
}
