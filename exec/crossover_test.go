package exec_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
)

// BenchmarkHostData times from a Go slice to a Go slice, to find where a GPU is worth the copies.
func BenchmarkHostData(b *testing.B) {
	sorted := func(x graph.Value[int64]) graph.Value[int64] { return x.Sort() }
	devices := []*exec.Device{testdevice.CPU(b), testdevice.GPU(b)}
	for name, y := range map[string]func(graph.Value[int64]) graph.Value[int64]{"sum": sum, "cumsum": cumsum, "sort": sorted} {
		for _, dev := range devices {
			prog := compile(b, dev, y)
			for power := 10; power <= 24; power += 2 {
				data := make([]int64, 1<<power)
				for i := range data {
					data[i] = int64(i) * -0x61c8864680b583eb
				}
				run(b, prog, x(data...))
				b.Run(fmt.Sprintf("%s/%v/2^%d", name, dev, power), func(b *testing.B) {
					for b.Loop() {
						_, err := readY(prog.Run(context.Background(), x(data...)))
						require.NoError(b, err)
					}
				})
			}
		}
	}
}
