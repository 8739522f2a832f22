package emulator

import (
	"slices"

	"github.com/weft/weft/internal/driver"
)

type graph struct {
	device *device
	nodes  []driver.Node
}

func (d *device) NewGraph(nodes []driver.Node) (driver.Graph, error) {
	g := &graph{device: d, nodes: make([]driver.Node, len(nodes))}
	err := d.do("NewGraph", func() *driver.Error {
		if len(nodes) == 0 {
			return invalid("no nodes")
		}
		for i, node := range nodes {
			if slices.ContainsFunc(node.After, func(before int) bool { return before < 0 || before >= i }) {
				return invalid("node %d follows %v, which are not all earlier nodes", i, node.After)
			}
			g.nodes[i].After = slices.Clone(node.After)
			if err := g.set(i, node.Launch); err != nil {
				return err
			}
		}
		d.graphs[g] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

func (g *graph) set(node int, l driver.Launch) *driver.Error {
	if err := g.device.check(l); err != nil {
		return err
	}
	l.Args = slices.Clone(l.Args)
	g.nodes[node].Launch = l
	return nil
}

func (g *graph) Update(node int, l driver.Launch) error {
	return g.device.do("Graph.Update", func() *driver.Error {
		if !g.device.graphs[g] || node < 0 || node >= len(g.nodes) {
			return invalid("no such node")
		}
		if l.Clustered != g.nodes[node].Clustered {
			return invalid("an update cannot change a node's cluster size")
		}
		return g.set(node, l)
	})
}

// Launch runs, again and again, a random node among those whose dependencies have finished.
func (g *graph) Launch(s driver.Stream) error {
	return g.device.queue("Graph.Launch", s, func() *driver.Error {
		if !g.device.graphs[g] {
			return invalid("no such graph")
		}
		finished := make([]bool, len(g.nodes))
		for range g.nodes {
			ready := g.ready(finished)
			next := ready[g.device.random.IntN(len(ready))]
			if err := g.device.run(g.nodes[next].Launch); err != nil {
				return err
			}
			finished[next] = true
		}
		return nil
	})
}

func (g *graph) ready(finished []bool) []int {
	var ready []int
	for i, node := range g.nodes {
		waits := slices.ContainsFunc(node.After, func(before int) bool { return !finished[before] })
		if !finished[i] && !waits {
			ready = append(ready, i)
		}
	}
	return ready
}

func (g *graph) Destroy() error { return destroy(g.device, "Graph.Destroy", g.device.graphs, g) }
