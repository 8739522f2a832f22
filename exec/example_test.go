package exec_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/primitives"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func Example() {
	g := graph.New()
	x := graph.Input[float32](g, "x", "rows", "cols")
	limit := graph.Param[float32](g, "limit")
	hits := graph.Output("hits", primitives.Argwhere(x.Gt(limit)))

	dev := must(exec.Open("auto"))
	defer dev.Close()
	prog := must(dev.Compile(g))

	pixels := []float32{0.1, 0.9, 0.2, 0.7, 0.3, 0.8}
	res := must(prog.Run(context.Background(), exec.Bind(x, pixels, 2, 3), exec.Set(limit, 0.5)))
	defer res.Close()
	fmt.Println(must(exec.Read(res, hits)), must(exec.ShapeOf(res, hits)))
	// Output: [0 1 1 0 1 2] [3 2]
}

func ExampleBindList() {
	g := graph.New()
	trades := graph.List[float32](g, "trades", 1)
	volume := graph.Output("volume", trades.Sum(graph.Axis(-1)))

	dev := must(exec.Open("auto"))
	defer dev.Close()
	rows := exec.BindList(trades, []float32{1, 2, 3, 4}, []int32{0, 3, 3, 4})
	res := must(must(dev.Compile(g)).Run(context.Background(), rows))
	defer res.Close()
	fmt.Println(must(exec.Read(res, volume)))
	// Output: [6 0 4]
}

func ExampleReadRows() {
	g := graph.New()
	trades := graph.List[int64](g, "trades", 1)
	running := graph.Output("running", trades.CumSum(graph.Axis(-1)))

	dev := must(exec.Open("auto"))
	defer dev.Close()
	res := must(must(dev.Compile(g)).Run(context.Background(), exec.BindList(trades, []int64{1, 2, 3, 4}, []int32{0, 3, 3, 4})))
	defer res.Close()
	for i, row := range must(exec.ReadRows(res, running)).All() {
		fmt.Println(i, row)
	}
	// Output:
	// 0 [1 3 6]
	// 1 []
	// 2 [4]
}

func ExampleList() {
	days := exec.List[int32]{Values: []int32{1, 2, 3, 4}, Offsets: [][]int64{{0, 1, 3}, {0, 2, 3, 4}}}
	fmt.Println(days.Len(), days)
	fmt.Println(days.Row(1), days.Sublist(1), days.Sublist(1).Row(1))
	// Output:
	// 2 [[[1 2]] [[3] [4]]]
	// [3 4] [[3] [4]] [4]
}

func ExampleBindFrom() {
	g := graph.New()
	x := graph.Input[int64](g, "x", "n")
	next := graph.Output("next", x.CumSum())

	ctx := context.Background()
	dev := must(exec.Open("auto"))
	defer dev.Close()
	prog := must(dev.Compile(g))
	first := must(prog.Run(ctx, exec.Bind(x, []int64{1, 1, 1})))
	defer first.Close()
	second := must(prog.Run(ctx, exec.BindFrom(x, first, next)))
	defer second.Close()
	fmt.Println(must(second.Array("next")))
	// Output: [1 3 6]
}

// Each run's output feeds the next, and only the last leaves the device.
func ExampleBufferOf() {
	g := graph.New()
	in := graph.Input[int64](g, "x", "n")
	next := graph.Output("next", in.CumSum())

	ctx := context.Background()
	dev := must(exec.Open("auto"))
	defer dev.Close()
	prog := must(dev.Compile(g))

	x := must(dev.Upload(ctx, exec.ArrayOf([]int64{1, 1, 1, 1})))
	for range 3 {
		res := must(prog.Run(ctx, exec.BindTo(in, x)))
		x.Close()
		x = must(exec.BufferOf(res, next))
		res.Close()
	}
	defer x.Close()
	fmt.Println(must(exec.Download[int64](x)))
	// Output: [1 4 10 20]
}

func ExampleProgram_Start() {
	g := graph.New()
	x := graph.Input[int64](g, "x", "n")
	total := graph.Output("total", x.Sum())

	ctx := context.Background()
	dev := must(exec.Open("auto"))
	defer dev.Close()
	prog := must(dev.Compile(g))

	first := prog.Start(ctx, exec.Bind(x, []int64{1, 2}))
	second := prog.Start(ctx, exec.Bind(x, []int64{3, 4, 5}))
	for _, pending := range []*exec.Pending{first, second} {
		res := must(pending.Wait())
		fmt.Println(must(exec.ReadScalar(res, total)))
		res.Close()
	}
	// Output:
	// 3
	// 12
}

func ExampleFault() {
	g := graph.New()
	x, at := graph.Input[float32](g, "x", "n"), graph.Input[int32](g, "at", "m")
	graph.Output("picked", x.Take(at).Named("pick"))

	dev := must(exec.Open("auto"))
	defer dev.Close()
	_, err := must(dev.Compile(g)).Run(context.Background(), exec.Bind(x, []float32{1, 2}), exec.Bind(at, []int32{0, 7}))
	if fault, ok := errors.AsType[*exec.Fault](err); ok {
		fmt.Println(fault.Step, "/", fault.Cause, "/", fault.Position, fault.Values)
	}
	// Output: pick / out of range / 1 [7 2]
}

func ExampleMemoryLimit() {
	dev := must(exec.Open("auto", exec.MemoryLimit(1<<20)))
	defer dev.Close()
	_, err := exec.Alloc[float64](dev, 1000, 1000)
	fmt.Println(errors.Is(err, exec.ErrOutOfMemory))
	// Output: true
}

func ExampleProgram_Profile() {
	g := graph.New()
	x := graph.Input[float32](g, "x", "n")
	graph.Output("sums", x.Filter(x.Gt(x.Const(0))).CumSum())

	dev := must(exec.Open("auto"))
	defer dev.Close()
	profile := must(must(dev.Compile(g)).Profile(context.Background(), exec.Bind(x, make([]float32, 1000))))
	fmt.Printf("%+v\n", profile.Counts)
	// Output: {Launches:1 Waits:1 Allocations:0}
}
