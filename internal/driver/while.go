package driver

import (
	"structs"
	"unsafe"
)

// firstWhileVersion is the first CUDA whose graphs have while nodes.
const firstWhileVersion = 12040

// HasWhileNodes reports whether a [Node] may have a Body.
func (i Info) HasWhileNodes() bool { return i.DriverVersion >= firstWhileVersion }

// whileParams is the CUgraphNodeParams of a conditional node.
type whileParams struct {
	_          structs.HostLayout
	nodeType   uint32
	_          [3]uint32
	handle     uint64
	kind, size uint32
	bodies     *uintptr // the driver sets it
	context    Context
	_          [26]uint64
}

// CU_GRAPH_NODE_TYPE_CONDITIONAL and CU_GRAPH_COND_TYPE_WHILE.
const conditionalNode, whileKind = 13, 1

// addLoop adds to a graph the node at start, and a while node with its body. It returns the while node.
func (g *cudaGraph) addLoop(graph uintptr, nodes []Node, start int, after []uintptr) (loop uintptr, err error) {
	p, end := &whileParams{nodeType: conditionalNode, kind: whileKind, size: 1}, start+nodes[start].Body
	if p.context, err = get[Context](g.lib, g.lib.currentContext, 0, 0); err != nil {
		return 0, err
	}
	if err := g.lib.call(g.lib.newCondition, uintptr(unsafe.Pointer(&p.handle)), graph, uintptr(p.context), 0, 0); err != nil {
		return 0, err
	}
	g.conditions[start], g.conditions[end] = p.handle, p.handle
	if err := g.add(graph, start, nodes[start], after); err != nil {
		return 0, err
	}
	err = g.lib.call(g.lib.addAnyNode, uintptr(unsafe.Pointer(&loop)), graph, uintptr(unsafe.Pointer(&g.nodes[start])), 0, 1, uintptr(unsafe.Pointer(p)))
	if err != nil {
		return 0, err
	}
	return loop, g.addAll(*p.bodies, nodes[:end+1], start+1)
}
