package driver

import (
	"encoding/binary"
	"errors"
	"runtime"
	"structs"
	"unsafe"
)

// nodeParams is CUDA_KERNEL_NODE_PARAMS_v2.
type nodeParams struct {
	_           structs.HostLayout
	function    Function
	grid, block [3]uint32
	sharedBytes uint32
	args        **byte
	_           [3]uintptr // extra, kern and ctx
}

// cudaGraph is the Graph over libcuda.
type cudaGraph struct {
	lib        *library
	template   uintptr // the CUgraph, which must outlive the handles of its nodes
	instance   uintptr
	nodes      []uintptr
	conditions []uint64 // by node: the handle that it sets, if any

	// The driver reads these during a call. They live here so that an update allocates nothing.
	params  nodeParams
	args    *byte
	patched []byte // the arguments, with a handle
}

func (c *cuda) NewGraph(nodes []Node) (Graph, error) {
	template, err := get[uintptr](c.lib, c.lib.newGraph, 0, 0)
	if err != nil {
		return nil, err
	}
	g := &cudaGraph{lib: c.lib, template: template, nodes: make([]uintptr, len(nodes)), conditions: make([]uint64, len(nodes))}
	if err := g.build(nodes); err != nil {
		return nil, errors.Join(err, c.lib.call(c.lib.destroyGraph, template))
	}
	return g, nil
}

func (g *cudaGraph) build(nodes []Node) (err error) {
	if err := g.addAll(g.template, nodes, 0); err != nil {
		return err
	}
	g.instance, err = get[uintptr](g.lib, g.lib.instantiate, g.template, 0)
	return err
}

// addAll adds the nodes from first on to a graph.
func (g *cudaGraph) addAll(graph uintptr, nodes []Node, first int) (err error) {
	awaited := map[int]uintptr{} // the end of a while node's body stands for that node
	for i := first; i < len(nodes) && err == nil; i += 1 + nodes[i].Body {
		var after []uintptr
		for _, earlier := range nodes[i].After {
			if earlier >= first {
				after = append(after, awaited[earlier])
			}
		}
		if body := nodes[i].Body; body > 0 {
			awaited[i+body], err = g.addLoop(graph, nodes, i, after)
		} else {
			err = g.add(graph, i, nodes[i], after)
			awaited[i] = g.nodes[i]
		}
	}
	return err
}

// earlyEdge is the CUgraphEdgeData of a programmatic dependency.
var earlyEdge = [8]byte{0: 1, 2: 1}

func (g *cudaGraph) add(graph uintptr, i int, node Node, after []uintptr) error {
	handle := &g.nodes[i]
	if err := g.describe(i, node.Launch); err != nil {
		return err
	}
	plain, early := len(after), node.Early && len(after) == 1 && g.lib.addEdges.Exists()
	if early {
		plain = 0
	}
	err := g.lib.call(g.lib.addNode, uintptr(unsafe.Pointer(handle)), graph,
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(plain), uintptr(unsafe.Pointer(&g.params)))
	if err != nil || !early {
		return err
	}
	return g.lib.call(g.lib.addEdges, graph,
		uintptr(unsafe.Pointer(&after[0])), uintptr(unsafe.Pointer(handle)), uintptr(unsafe.Pointer(&earlyEdge)), 1)
}

func (g *cudaGraph) describe(node int, l Launch) error {
	if handle := g.conditions[node]; handle != 0 {
		g.patched = append(binary.LittleEndian.AppendUint64(g.patched[:0], handle), l.Args[8:]...)
		l.Args = g.patched
	}
	g.args = unsafe.SliceData(l.Args)
	g.params = nodeParams{
		function:    l.Function,
		grid:        [3]uint32{uint32(l.Grid), 1, 1},
		block:       [3]uint32{uint32(l.Block), 1, 1},
		sharedBytes: uint32(l.SharedBytes),
		args:        &g.args,
	}
	return g.lib.allowShared(l)
}

func (g *cudaGraph) Update(node int, l Launch) error {
	if err := g.describe(node, l); err != nil {
		return err
	}
	err := g.lib.quick(g.lib.updateNode, g.instance, g.nodes[node], uintptr(unsafe.Pointer(&g.params)))
	runtime.KeepAlive(g)
	return err
}

func (g *cudaGraph) Launch(s Stream) error {
	return g.lib.quick(g.lib.launchGraph, g.instance, uintptr(s), 0)
}

func (g *cudaGraph) Destroy() error {
	return errors.Join(g.lib.call(g.lib.destroyInstance, g.instance), g.lib.call(g.lib.destroyGraph, g.template))
}
