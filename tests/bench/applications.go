package main

import (
	"fmt"

	"github.com/weft/weft/internal/elem"
)

// An application is a small job from some field, in the wording that NumPy would have, and at one odd size.
type application struct {
	name, size, steps string
	inputs            func(rows, cols int) []input
}

func uniform(declaration string, shape ...int) input {
	return array(declaration, random(elem.F32, shape...))
}

func octets(declaration string, shape ...int) input {
	return array(declaration, random(elem.U8, shape...))
}

// indices are below a limit.
func indices(declaration string, limit int, shape ...int) input {
	return array(declaration, below(elem.I64, limit, shape...))
}

// centred values lie between -1 and 1.
func centred(declaration string, shape ...int) input {
	return array(declaration, steps(elem.F32, -1, 0x1p-23, 1<<24, shape...))
}

// prices lie between 1 and 2.
func prices(declaration string, t elem.Type, shape ...int) input {
	return array(declaration, steps(t, 1, 0x1p-20, 1<<20, shape...))
}

// matrixWith is matrixAnd for f32, by the matrix's lengths.
func matrixWith(others ...string) func(rows, cols int) []input {
	return func(rows, cols int) []input { return matrixAnd(elem.F32, others...)(size{shape: []int{rows, cols}}) }
}

var oneMatrix = matrixWith()

func twoMatrices(rows, cols int) []input {
	return append(oneMatrix(rows, cols), uniform("y[rows, cols]", rows, cols))
}

func greyImage(h, w int) []input { return []input{octets("image[h, w]", h, w)} }

// applicationWorkloads come in sets of thirty, so that a new set can show the speed on jobs that nothing was tuned to.
func applicationWorkloads() (all []*workload) {
	for i, set := range [][]application{applicationsA, applicationsB} {
		for _, a := range set {
			inputs := func(s size) []input { return a.inputs(s.shape[0], s.shape[1]) }
			name := fmt.Sprintf("app_%c_%s", 'a'+i, a.name)
			all = append(all, &workload{name: name, sizes: sizes(a.size), inputs: inputs, steps: a.steps, slack: 1e-4})
		}
	}
	return withTorch(all)
}
