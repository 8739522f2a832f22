package main

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph"
)

// read returns a file by its path from package graph's folder.
func read(t *testing.T, path string) string {
	if _, err := os.Stat("table.go"); err != nil {
		t.Skip("the test binary is not running in a checkout")
	}
	text, err := os.ReadFile(filepath.Join("..", "..", path))
	require.NoError(t, err)
	return string(text)
}

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate()
	require.NoError(t, err)
	for path, text := range files {
		assert.Equal(t, string(text), read(t, path), "run go generate ./graph")
	}
}

var (
	nodeType  = reflect.TypeFor[*graph.Node]()
	valueType = reflect.TypeFor[graph.Value[float64]]()
)

// operationsOfNode returns the methods of Node that give nodes.
func operationsOfNode() (methods []reflect.Method) {
	for m := range nodeType.Methods() {
		result := m.Type.Out(0)
		if (result == nodeType || result == reflect.SliceOf(nodeType)) && m.Name != "Node" && m.Name != "Failf" {
			methods = append(methods, m)
		}
	}
	return methods
}

func TestEveryOperationOfNodeIsTypedAndInTheGuide(t *testing.T) {
	guide := read(t, "doc.go")
	for _, m := range operationsOfNode() {
		if m.Name == "Cast" { // a function, since it takes a type
			continue
		}
		_, typed := valueType.MethodByName(m.Name)
		assert.True(t, typed, "%s needs a row in the table", m.Name)
		assert.Regexp(t, `\b`+m.Name+`\b`, guide)
	}
}

// Node's methods check their own options, so this holds them to the table.
func TestEachMethodTakesTheOptionsOfItsRow(t *testing.T) {
	all := map[string]graph.Option{
		"Axis": graph.Axis(0), "KeepDims": graph.KeepDims, "Exclusive": graph.Exclusive, "Reverse": graph.Reverse,
		"Descending": graph.Descending, "Initial": graph.Initial(1), "As": graph.As(graph.F64), "Fill": graph.Fill(1),
		"Right": graph.Right, "Commutative": graph.Commutative,
	}
	for _, family := range table {
		for _, op := range family.operations {
			required, optional := op.parse()
			if op.method == "" || len(optional) == 0 {
				continue
			}
			for name, option := range all {
				err := callWith(op.method, required[1:], option)
				if slices.Contains(optional, name) {
					assert.NoError(t, err, "%s with %s", op.method, name)
				} else {
					assert.Error(t, err, "%s with %s", op.method, name)
				}
			}
		}
	}
}

// callWith calls a method with one option, and returns the build error.
func callWith(method string, params []string, option graph.Option) error {
	g := graph.New()
	x := graph.Input[float64](g, "x", "n")
	if method == "Flatten" {
		x, option = graph.Input[float64](g, "matrix", "n", "m"), cmp.Or(map[graph.Option]graph.Option{graph.Axis(0): graph.Axis(1)}[option], option)
	}
	if method == "Pad" {
		x = graph.List[float64](g, "rows", 1)
	}
	var args []reflect.Value
	for _, name := range params {
		if name == "indices" {
			args = append(args, reflect.ValueOf([]int{0}))
		} else {
			args = append(args, reflect.ValueOf(1))
		}
	}
	reflect.ValueOf(x).MethodByName(method).Call(append(args, reflect.ValueOf(option)))
	return g.Err()
}
