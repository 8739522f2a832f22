package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/pipeline"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func ExampleParse() {
	p := must(pipeline.Parse("drops.yaml", []byte(`
inputs:
  price: f32[n]
params:
  limit: {type: f32, default: 0.25}
steps:
  days: flatnonzero(1 - price / cummax(price) > limit)
outputs: [days]
`)))
	device := must(exec.Open("auto"))
	defer device.Close()
	program := must(device.Compile(p.Graph))

	prices := exec.ArrayOf([]float32{10, 12, 8, 11, 6})
	result := must(program.Run(context.Background(), exec.BindArray("price", prices)))
	defer result.Close()
	fmt.Println(must(exec.Elements[int64](must(result.Array("days")))))
	// Output: [2 4]
}
