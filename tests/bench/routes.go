package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/weft/weft/graph"
)

// The ways into Weft besides a loaded pipeline: the Go API and the command.

type f32s = graph.Value[float32]

// routeWorkloads are the ones that are timed by every route.
func routeWorkloads() []*workload {
	both := func(name, steps string, body func(x f32s) f32s) *workload {
		w := probe{name, steps, f32, vectors, nil}.workloads()[0]
		w.build = func() *graph.Graph {
			g := graph.New()
			graph.Output("out", body(graph.Input[float32](g, "x", "n0")))
			return g
		}
		return w
	}
	return []*workload{
		both("sum", "out: sum(x)", func(x f32s) f32s { return x.Sum() }),
		both("drawdown", "out: cummax(x) - x", func(x f32s) f32s { return x.CumMax().Sub(x) }),
		both("filter", "out: x[x < 0.5]", func(x f32s) f32s { return x.Filter(x.Lt(x.Const(0.5))) }),
	}
}

// timeCommand returns the time of a warm run as `weft profile` reports it. The command makes its own
// input, which is uniform over [0, 1) as the case's is.
func timeCommand(ctx context.Context, program, device string, c *benchCase) (float64, error) {
	dir, err := os.MkdirTemp("", "weft-bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, c.name+".yaml")
	if err := os.WriteFile(file, []byte(c.document()), 0o600); err != nil {
		return 0, err
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, program, "profile", file, "--json", "--device", device, "--size", fmt.Sprint("n0=", c.size.count()))
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("%w (see tests/bench/README.md) %s", err, bytes.TrimSpace(log.Bytes()))
	}
	var profile struct {
		Microseconds float64 `json:"time_us"`
	}
	err = json.Unmarshal(out, &profile)
	return profile.Microseconds, err
}
