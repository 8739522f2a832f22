package files_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/graph"
)

// This program reads two columns, runs a graph on them and writes its output.
func Example() {
	g := graph.New()
	low, high := graph.Input[float32](g, "low", "n"), graph.Input[float32](g, "high", "n")
	graph.Output("spread", high.Sub(low))

	f, err := files.Open("testdata/prices.csv", files.Options{})
	check(err)
	defer f.Close()
	in, err := f.Read(files.Vector[float32]("low"), files.Vector[float32]("high"))
	check(err)

	device, err := exec.Open("cpu")
	check(err)
	defer device.Close()
	program, err := device.Compile(g)
	check(err)
	result, err := program.Run(context.Background(), exec.BindArray("low", in[0]), exec.BindArray("high", in[1]))
	check(err)
	defer result.Close()

	spread, err := result.Array("spread")
	check(err)
	check(files.Encode(os.Stdout, ".csv", files.Column{Name: "spread", Array: spread}))
	// Output:
	// spread
	// 2.0
	// 2.5
	// 2.5
}

func ExampleRead() {
	fmt.Println(files.Read[int32]("testdata/prices.csv", "low"))

	_, err := files.Read[int32]("testdata/prices.csv", "high")
	fmt.Println(err)
	// Output:
	// [100 99 97] <nil>
	// testdata/prices.csv: column "high": row 1 (line 3): "101.5" has a fraction, which does not fit i32
}

func ExampleFile_Read() {
	f, err := files.Open("testdata/prices.csv", files.Options{})
	check(err)
	defer f.Close()

	day, price := files.Vector[int32]("day"), files.Vector[float64]("close")
	day.Unit = 24 * time.Hour
	price.Fill = new(graph.ScalarOf(math.NaN()))
	arrays, err := f.Read(day, price, files.Matrix[float32]("low", "high"))
	check(err)

	fmt.Println(exec.Elements[int32](arrays[0]))
	fmt.Println(exec.Elements[float64](arrays[1]))
	fmt.Println(arrays[2].Shape)
	// Output:
	// [20514 20515 20516] <nil>
	// [101.5 NaN 98.25] <nil>
	// [3 2]
}

func ExampleWrite() {
	folder, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "orders.parquet")

	check(files.Write(context.Background(), path,
		files.Column{Name: "id", Array: exec.ArrayOf([]int64{7, 8})},
		files.Column{Name: "items", Array: exec.ListOf([]int32{3, 1, 4}, []int32{0, 2, 3})},
	))
	fmt.Println(files.Read[int64](path, "id"))
	// Output: [7 8] <nil>
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
