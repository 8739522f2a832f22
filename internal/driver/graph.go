package driver

import (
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
	lib      *library
	template uintptr // the CUgraph, which must outlive the handles of its nodes
	instance uintptr
	nodes    []uintptr

	// The driver reads these during a call. They live here so that an update allocates nothing.
	params nodeParams
	args   *byte
}

func (c *cuda) NewGraph(nodes []Node) (Graph, error) {
	template, err := get[uintptr](c.lib, c.lib.newGraph, 0, 0)
	if err != nil {
		return nil, err
	}
	g := &cudaGraph{lib: c.lib, template: template, nodes: make([]uintptr, len(nodes))}
	if err := g.build(nodes); err != nil {
		return nil, errors.Join(err, c.lib.call(c.lib.destroyGraph, template))
	}
	return g, nil
}

func (g *cudaGraph) build(nodes []Node) (err error) {
	for i, node := range nodes {
		var after []uintptr
		for _, earlier := range node.After {
			after = append(after, g.nodes[earlier])
		}
		if err := g.add(&g.nodes[i], node, after); err != nil {
			return err
		}
	}
	g.instance, err = get[uintptr](g.lib, g.lib.instantiate, g.template, 0)
	return err
}

// earlyEdge is the CUgraphEdgeData of a programmatic dependency.
var earlyEdge = [8]byte{0: 1, 2: 1}

func (g *cudaGraph) add(handle *uintptr, node Node, after []uintptr) error {
	if err := g.describe(node.Launch); err != nil {
		return err
	}
	plain, early := len(after), node.Early && len(after) == 1 && g.lib.addEdges.Exists()
	if early {
		plain = 0
	}
	err := g.lib.call(g.lib.addNode, uintptr(unsafe.Pointer(handle)), g.template,
		uintptr(unsafe.Pointer(unsafe.SliceData(after))), uintptr(plain), uintptr(unsafe.Pointer(&g.params)))
	if err != nil || !early {
		return err
	}
	return g.lib.call(g.lib.addEdges, g.template,
		uintptr(unsafe.Pointer(&after[0])), uintptr(unsafe.Pointer(handle)), uintptr(unsafe.Pointer(&earlyEdge)), 1)
}

func (g *cudaGraph) describe(l Launch) error {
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
	if err := g.describe(l); err != nil {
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
