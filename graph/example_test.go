package graph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// run makes x an output, runs its graph once, and prints the elements or the error.
func run[T graph.Element](x graph.Value[T], bindings ...exec.Binding) {
	out := graph.Output("result", x)
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	prog, err := dev.Compile(x.Graph())
	if err != nil {
		fmt.Println(err)
		return
	}
	res, err := prog.Run(context.Background(), bindings...)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer res.Close()
	if values, err := exec.Read(res, out); err != nil {
		fmt.Println(err)
	} else {
		fmt.Println(values)
	}
}

// The filter, the squares and the running sum are one launch.
func Example() {
	g := graph.New()
	x := graph.Input[float32](g, "x", "n")
	large := x.Filter(x.Gt(x.Const(2)))

	run(large.Mul(large).CumSum(), exec.Bind(x, []float32{3, 1, 4, 1, 5}))
	// Output: [9 25 50]
}

// Each row of a list loses its own mean.
func ExampleList() {
	x := graph.List[float64](graph.New(), "x", 1)

	run(x.Sub(x.Mean(graph.Axis(-1))), exec.BindList(x, []float64{1, 2, 3, 10, 20}, []int32{0, 3, 3, 5}))
	// Output: [-1 0 1 -5 5]
}

// The branch that is not taken does not fault.
func ExampleWhere() {
	x := graph.Input[int32](graph.New(), "x", "n")
	safe := graph.Where(x.Ne(x.Const(0)), x.Const(6).FloorDiv(x), x.Const(-1))

	run(safe, exec.Bind(x, []int32{2, 0, 3}))
	// Output: [3 -1 2]
}

// Each gap in the readings takes the latest reading before it.
func ExampleScan() {
	x := graph.Input[int32](graph.New(), "x", "n")
	gap := x.Const(-1)
	latest := func(a, b graph.Value[int32]) graph.Value[int32] { return graph.Where(b.Eq(gap), a, b) }

	run(graph.Scan(latest, x, gap), exec.Bind(x, []int32{7, -1, -1, 4, -1}))
	// Output: [7 7 7 4 4]
}

func ExampleCast() {
	x := graph.Input[uint8](graph.New(), "x", "rows", 2)

	run(graph.Cast[uint64](x).Sum(graph.Axis(0)), exec.Bind(x, []uint8{200, 1, 200, 2}, 2, 2))
	// Output: [400 3]
}

func ExampleValue_Named() {
	g := graph.New()
	prices, items := graph.Input[float32](g, "prices", "n"), graph.Input[int32](g, "items", "k")

	run(prices.Take(items).Named("lookup"), exec.Bind(prices, []float32{5, 8}), exec.Bind(items, []int32{1, 2}))
	// Output: lookup: the index 2 is out of range for a length of 2, at position 1
}
