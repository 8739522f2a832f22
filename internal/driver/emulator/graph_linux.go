package emulator

import (
	"encoding/binary"
	"runtime"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/driver"
)

type graph struct {
	device *device
	nodes  []driver.Node
	// condition is that of every while node: the node that ends a turn sets it just before it is read.
	condition *uint32
	pinner    runtime.Pinner
}

func (d *device) NewGraph(nodes []driver.Node) (driver.Graph, error) {
	g := &graph{device: d, nodes: make([]driver.Node, len(nodes)), condition: new(uint32)}
	err := d.do("NewGraph", func() *driver.Error {
		if len(nodes) == 0 {
			return invalid("no nodes")
		}
		for i, node := range nodes {
			if slices.ContainsFunc(node.After, func(before int) bool { return before < 0 || before >= i }) {
				return invalid("node %d follows %v, which are not all earlier nodes", i, node.After)
			}
			g.nodes[i].After, g.nodes[i].Body = slices.Clone(node.After), node.Body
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
		if slices.ContainsFunc(g.nodes, func(n driver.Node) bool { return n.Body > 0 }) {
			g.pinner.Pin(g.condition)
			defer g.pinner.Unpin()
			return g.runSequence(g.nodes)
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

// runSequence runs nodes in order, and repeats the body of each while node.
func (g *graph) runSequence(nodes []driver.Node) *driver.Error {
	for ; len(nodes) > 0; nodes = nodes[1+nodes[0].Body:] {
		body := nodes[1 : 1+nodes[0].Body]
		if len(body) > 0 {
			for _, decides := range []driver.Node{nodes[0], body[len(body)-1]} {
				binary.LittleEndian.PutUint64(decides.Args, uint64(uintptr(unsafe.Pointer(g.condition))))
			}
		}
		err := g.device.run(nodes[0].Launch)
		for err == nil && len(body) > 0 && *g.condition != 0 {
			err = g.runSequence(body)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
