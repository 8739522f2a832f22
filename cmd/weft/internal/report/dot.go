package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/encoding/dot"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/weft/weft/graph/ir"
)

// WriteDOT draws the steps for Graphviz, with each kernel as a cluster. An edge between clusters is
// a cut, and its tooltip gives the reason.
func (e *Explanation) WriteDOT(w io.Writer) error {
	d := drawing{dotGraph: newDotGraph("plan", e.heading()), nodes: map[stepIn]dotNode{}, uses: stepUses(e.source.Module)}
	for _, k := range e.Kernels {
		d.addKernel(k, e.Kernels)
	}
	for _, out := range e.outputs {
		node := d.newNode(out.Name, "doubleoctagon")
		if out.From != noKernel {
			d.link(d.writerOf(out, e.Kernels), node, nil)
		}
	}
	text, err := dot.Marshal(d.dotGraph, "", "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s\n", text)
	return err
}

// A use is a step that takes values from another step, or from an input.
type use struct{ user, used string }

func stepUses(m *ir.Module) map[use]bool {
	names, roots := map[*ir.Node]string{}, slices.Clone(m.Checks)
	for _, in := range m.Inputs {
		for _, n := range append([]*ir.Node{in.Values}, in.Offsets...) {
			names[n] = in.Name
		}
	}
	for _, out := range m.Outputs {
		roots = append(roots, out.Nodes()...)
	}
	uses := map[use]bool{}
	for _, n := range ir.Reachable(roots...) {
		for _, arg := range n.Args {
			if !arg.Host && arg.Kind != ir.Iota {
				uses[use{n.Step, cmp.Or(names[arg], arg.Step)}] = true
			}
		}
	}
	return uses
}

// stepIn is the part of a step that one kernel holds or, with noKernel, an input.
type stepIn struct {
	kernel int
	step   string
}

type drawing struct {
	*dotGraph
	nodes map[stepIn]dotNode
	uses  map[use]bool
}

func (d drawing) newNode(label, shape string) dotNode {
	n := dotNode{d.NewNode().ID(), attributes("label", label, "shape", shape)}
	d.AddNode(n)
	return n
}

func (d drawing) link(from, to dotNode, look encoding.Attributes) {
	d.SetEdge(dotEdge{simple.Edge{F: from, T: to}, look})
}

// stepsOf returns a kernel's steps, or its name if it serves none.
func stepsOf(k Kernel) []string {
	if len(k.Steps) == 0 {
		return []string{k.Name}
	}
	return k.Steps
}

func (d drawing) addKernel(k Kernel, kernels []Kernel) {
	cluster := newDotGraph(fmt.Sprint("cluster_", k.ID), fmt.Sprintf("kernel %d: %s", k.ID, k.Name))
	d.clusters = append(d.clusters, cluster)
	steps := stepsOf(k)
	for i, step := range steps {
		node := d.newNode(step, "box")
		d.nodes[stepIn{k.ID, step}] = node
		cluster.AddNode(node)
		for _, earlier := range steps[:i] {
			if d.uses[use{step, earlier}] {
				d.link(d.nodes[stepIn{k.ID, earlier}], node, nil)
			}
		}
	}
	for _, v := range k.Reads {
		readers := slices.DeleteFunc(slices.Clone(steps), func(step string) bool { return !d.uses[use{step, v.Name}] })
		if len(readers) == 0 {
			readers = steps[:1]
		}
		for _, step := range readers {
			d.link(d.writerOf(v, kernels), d.nodes[stepIn{k.ID, step}], readLook(k, v))
		}
	}
}

// writerOf returns the node that a value comes from.
func (d drawing) writerOf(v Value, kernels []Kernel) dotNode {
	key := stepIn{v.From, v.Name}
	if _, ok := d.nodes[key]; !ok && v.From == noKernel {
		d.nodes[key] = d.newNode(v.Name, "ellipse")
	} else if !ok {
		steps := stepsOf(kernels[v.From])
		key.step = steps[len(steps)-1]
	}
	return d.nodes[key]
}

func readLook(k Kernel, v Value) encoding.Attributes {
	look := attributes("label", boundedBytes(v.Bytes, v.AtMost))
	if reason := k.reasonFor(v); reason != "" {
		look = append(look, attributes("color", "firebrick", "style", "dashed", "tooltip", reason)...)
	}
	return look
}

// reasonFor returns why k reads v from another kernel, or "" if v is an input.
func (k Kernel) reasonFor(v Value) string {
	for _, cut := range k.Cuts {
		if cut.Value == v.Name && cut.From == v.From {
			return cut.Reason
		}
	}
	return ""
}

// attributes takes keys and values in turn. It quotes every value, since gonum passes on one that
// looks like HTML as markup.
func attributes(pairs ...string) (list encoding.Attributes) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, encoding.Attribute{Key: pair[0], Value: strconv.Quote(pair[1])})
	}
	return list
}

type dotGraph struct {
	*simple.DirectedGraph
	id, label string
	clusters  []dot.Graph
}

func newDotGraph(id, label string) *dotGraph {
	return &dotGraph{DirectedGraph: simple.NewDirectedGraph(), id: id, label: label}
}

func (g *dotGraph) DOTID() string          { return g.id }
func (g *dotGraph) Structure() []dot.Graph { return g.clusters }

func (g *dotGraph) DOTAttributers() (graph, node, edge encoding.Attributer) {
	font := attributes("fontname", "Helvetica")
	look := append(attributes("label", g.label, "labelloc", "t", "style", "rounded"), font...)
	return &look, &font, &font
}

type dotNode struct {
	id   int64
	look encoding.Attributes
}

func (n dotNode) ID() int64                        { return n.id }
func (n dotNode) Attributes() []encoding.Attribute { return n.look }

type dotEdge struct {
	simple.Edge
	look encoding.Attributes
}

func (e dotEdge) Attributes() []encoding.Attribute { return e.look }
