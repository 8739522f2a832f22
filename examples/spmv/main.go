// Spmv multiplies a sparse matrix, stored by rows, with a vector. The gather, the products and the
// sum of each row take 1 launch, however uneven the rows are.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// matrix holds the entries of row r, and their columns, from offsets[r] up to offsets[r+1].
type matrix struct {
	entries          []float64
	columns, offsets []int32
}

type product struct {
	*graph.Graph
	entries, x, y graph.Value[float64]
	columns       graph.Value[int32]
}

func newProduct() product {
	g := graph.New()
	entries, x := graph.Input[float64](g, "entries", "nonzeros"), graph.Input[float64](g, "x", "n")
	columns := graph.List[int32](g, "columns", 1)

	y := entries.SplitAt(columns.Offsets()).Mul(x.Take(columns)).Sum(graph.Axis(-1))
	return product{g, entries, x, graph.Output("y", y), columns}
}

func multiply(ctx context.Context, dev *exec.Device, a matrix, x []float64) ([]float64, error) {
	p := newProduct()
	prog, err := dev.Compile(p.Graph)
	if err != nil {
		return nil, err
	}
	defer prog.Close()
	res, err := prog.Run(ctx, exec.Bind(p.entries, a.entries), exec.BindList(p.columns, a.columns, a.offsets), exec.Bind(p.x, x))
	if err != nil {
		return nil, err
	}
	defer res.Close()
	return exec.Read(res, p.y)
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	a := matrix{entries: []float64{1, 2, 3}, columns: []int32{0, 2, 1}, offsets: []int32{0, 2, 2, 3}}
	y, err := multiply(context.Background(), dev, a, []float64{10, 20, 30})
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
}
