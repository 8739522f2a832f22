package exec_test

import (
	"context"
	"testing"
	"time"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
)

// fourBranches scans four slices of different lengths, which no kernel can share.
func fourBranches(x graph.Value[int64]) graph.Value[int64] {
	total := x.Const(0)
	for start := range 4 {
		total = total.Add(x.Slice(start, nil, nil).CumSum().Max())
	}
	return total
}

// BenchmarkBranches reports as "overlap" the kernels' times together, over the time from the first
// start to the last end. It is above 1 only if kernels ran side by side.
func BenchmarkBranches(b *testing.B) {
	dev := testdevice.GPU(b)
	data := exec.BindBuffer("x", upload(b, dev, filled(1<<21, 1)...))
	for name, options := range map[string][]exec.CompileOption{"streams": nil, "one_stream": {exec.OneStream()}} {
		b.Run(name, func(b *testing.B) {
			prog := compile(b, dev, fourBranches, options...)
			loop(b, prog, data)
			profile := must(prog.Profile(context.Background(), data))
			var busy time.Duration
			for _, k := range profile.Kernels {
				busy += k.Duration
			}
			b.ReportMetric(busy.Seconds()/profile.Span.Seconds(), "overlap")
		})
	}
}
