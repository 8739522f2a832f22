//go:build gorgonia

package exec_test

import (
	"context"
	"fmt"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// A program that already uses gorgonia.org/cu runs a graph inside its own context and stream, from
// and to its own memory.
func ExampleAttachCu() {
	runtime.LockOSThread() // for the calls to cu; Weft needs no such thing
	defer runtime.UnlockOSThread()
	cuContext := must(cu.Device(0).MakeContext(cu.SchedAuto))
	defer func() { check(cuContext.Destroy()) }()
	cuStream := must(cu.MakeStream(cu.NonBlocking))
	data := []float32{1, 2, 3, 4}
	const bytes = 4 * 4
	from, to := must(cu.MemAlloc(bytes)), must(cu.MemAlloc(bytes))
	check(cu.MemcpyHtoDAsync(from, unsafe.Pointer(&data[0]), bytes, cuStream))

	g := graph.New()
	graph.Output("sums", graph.Input[float32](g, "x", "n").CumSum())

	dev := must(exec.AttachCu(cuContext))
	defer dev.Close()
	res := must(must(dev.Compile(g)).Run(context.Background(),
		exec.BindBuffer("x", must(exec.WrapCu[float32](dev, from, len(data)))),
		exec.Into("sums", must(exec.WrapCu[float32](dev, to, len(data)))),
		exec.On(must(dev.WrapCuStream(cuStream))),
	))
	defer res.Close()

	check(cu.MemcpyDtoH(unsafe.Pointer(&data[0]), to, bytes))
	fmt.Println(data)
	// Output: [1 3 6 10]
}
