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
	large := x.Filter(x.Gt(2))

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
	safe := graph.Where(x.Ne(0), x.Const(6).FloorDiv(x), -1)

	run(safe, exec.Bind(x, []int32{2, 0, 3}))
	// Output: [3 -1 2]
}

// Each gap in the readings takes the latest reading before it.
func ExampleScan() {
	x := graph.Input[int32](graph.New(), "x", "n")
	const gap = -1
	latest := func(a, b graph.Value[int32]) graph.Value[int32] { return graph.Where(b.Eq(gap), a, b) }

	run(graph.Scan(latest, x, gap), exec.Bind(x, []int32{7, -1, -1, 4, -1}))
	// Output: [7 7 7 4 4]
}

// The function names the type of the sums, where the method would keep that of the elements.
func ExampleSum() {
	x := graph.Input[uint8](graph.New(), "x", "rows", 2)

	run(graph.Sum[uint64](x, graph.Axis(0)), exec.Bind(x, []uint8{200, 1, 200, 2}, 2, 2))
	// Output: [400 3]
}

// Each frame's log-probability of its own label.
func ExampleValue_At() {
	g := graph.New()
	logp, labels := graph.Input[float32](g, "logp", "frames", 3), graph.Input[int32](g, "labels", "frames")

	run(logp.At(labels.Ranks(), labels), exec.Bind(logp, []float32{-1, -2, -3, -4, -5, -6}, 2, 3), exec.Bind(labels, []int32{2, 0}))
	// Output: [-3 -4]
}

func ExampleConstArray() {
	g := graph.New()
	month := graph.Input[uint8](g, "month", "n")
	days := graph.ConstArray[int32](g, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

	run(days.Take(month.Sub(1)), exec.Bind(month, []uint8{2, 12}))
	// Output: [28 31]
}

func ExampleValue_Named() {
	g := graph.New()
	prices, items := graph.Input[float32](g, "prices", "n"), graph.Input[int32](g, "items", "k")

	run(prices.Take(items).Named("lookup"), exec.Bind(prices, []float32{5, 8}), exec.Bind(items, []int32{1, 2}))
	// Output: lookup: the index 2 is out of range for a length of 2, at position 1
}

// The price of each sale whose product is known. The join, the takes and the product are one pass over the sales.
func ExampleKey_Join() {
	g := graph.New()
	sold, units := graph.Input[string](g, "sold", "n"), graph.Input[float32](g, "units", "n")
	product, price := graph.Input[string](g, "product", "m"), graph.Input[float32](g, "price", "m")
	sale, match := graph.Key{sold}.Join(graph.Key{product})

	run(units.Take(sale).Mul(price.Take(match)),
		exec.Bind(sold, []string{"tea", "jam", "oats", "tea"}), exec.Bind(units, []float32{1, 2, 3, 4}),
		exec.Bind(product, []string{"oats", "tea"}), exec.Bind(price, []float32{2, 5}))
	// Output: [5 6 20]
}

// The mean rain for each city and year, in that order.
func ExampleKey_Group() {
	g := graph.New()
	city, year, rain := graph.Input[string](g, "city", "n"), graph.Input[int16](g, "year", "n"), graph.Input[float64](g, "rain", "n")
	groups := graph.Key{city, year}.Group()

	run(graph.Typed[float64](groups.Mean(rain)), exec.Bind(city, []string{"Oslo", "Bern", "Oslo", "Oslo"}),
		exec.Bind(year, []int16{2025, 2025, 2024, 2025}), exec.Bind(rain, []float64{1, 2, 4, 8}))
	// Output: [2 4 4.5]
}
