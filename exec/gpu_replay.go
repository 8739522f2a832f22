package exec

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/driver"
)

// replayer launches a fixed set of nodes as a CUDA graph, and updates only those that have changed.
type replayer struct {
	graph driver.Graph
	held  []driver.Launch // what the graph holds
}

func (r *replayer) launch(nodes []driver.Node, lane *gpuLane) (err error) {
	if r.graph == nil {
		if r.graph, err = lane.driver.NewGraph(nodes); err != nil {
			return err
		}
		for _, n := range nodes {
			n.Args = slices.Clone(n.Args)
			r.held = append(r.held, n.Launch)
		}
	}
	for i := range nodes {
		next, held := &nodes[i].Launch, &r.held[i]
		if next.Function == held.Function && next.Grid == held.Grid && next.Block == held.Block && bytes.Equal(next.Args, held.Args) {
			continue
		}
		if err := r.graph.Update(i, *next); err != nil {
			return err
		}
		held.Function, held.Grid, held.Block = next.Function, next.Grid, next.Block
		held.Args = append(held.Args[:0], next.Args...)
	}
	lane.queued = true
	return r.graph.Launch(lane.stream)
}

func (r *replayer) close() error {
	if r.graph == nil {
		return nil
	}
	return r.graph.Destroy()
}
