package gpu

import (
	"bytes"
	"errors"
	"slices"

	"github.com/weft/weft/internal/driver"
)

// replayer launches a fixed set of nodes as a CUDA graph. Updating a node adds a tenth to a short run,
// so it keeps two graphs: runs that alternate between two sets of buffers then update none.
type replayer struct{ latest, earlier heldGraph }

func (r *replayer) launch(nodes []driver.Node, q *queue) error {
	if !r.latest.holds(nodes) {
		r.latest, r.earlier = r.earlier, r.latest
		if err := r.latest.hold(nodes, q.driver); err != nil {
			return err
		}
	}
	q.queued = true
	return r.latest.Launch(q.stream)
}

func (r *replayer) close() error { return errors.Join(r.latest.close(), r.earlier.close()) }

// heldGraph is a graph, if one has been made, and the launches that it holds.
type heldGraph struct {
	driver.Graph
	held []driver.Node
}

func (g *heldGraph) holds(nodes []driver.Node) bool {
	if !g.canBecome(nodes) {
		return false
	}
	for i := range g.held {
		if !sameLaunch(&g.held[i].Launch, &nodes[i].Launch) {
			return false
		}
	}
	return g.Graph != nil
}

// canBecome reports whether updates can turn the graph into nodes. An update gives a node a function, a grid and
// arguments, but no cluster size and no body.
func (g *heldGraph) canBecome(nodes []driver.Node) bool {
	if len(g.held) != len(nodes) {
		return false
	}
	for i := range g.held {
		if held, next := &g.held[i], &nodes[i]; held.Clustered != next.Clustered || held.Body != next.Body || held.Early != next.Early {
			return false
		}
	}
	return true
}

// hold makes the graph, or updates those of its nodes that differ.
func (g *heldGraph) hold(nodes []driver.Node, d driver.Driver) (err error) {
	if !g.canBecome(nodes) {
		err = g.close()
		if *g = (heldGraph{}); err != nil {
			return err
		}
	}
	if g.Graph == nil {
		if g.Graph, err = d.NewGraph(nodes); err != nil {
			return err
		}
		for _, n := range nodes {
			n.Args = slices.Clone(n.Args)
			g.held = append(g.held, n)
		}
	}
	for i := range nodes {
		next, held := &nodes[i].Launch, &g.held[i].Launch
		if sameLaunch(next, held) {
			continue
		}
		if err := g.Update(i, *next); err != nil {
			return err
		}
		held.Function, held.Grid, held.Block = next.Function, next.Grid, next.Block
		held.Args = append(held.Args[:0], next.Args...)
	}
	return nil
}

func (g *heldGraph) close() error {
	if g.Graph == nil {
		return nil
	}
	return g.Destroy()
}

func sameLaunch(a, b *driver.Launch) bool {
	return a.Function == b.Function && a.Grid == b.Grid && a.Block == b.Block && bytes.Equal(a.Args, b.Args)
}
