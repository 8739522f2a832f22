package chunk

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/weft/weft/graph/ir"
)

// digest returns a hash of what m computes and of where it is cut. The names of steps and the IDs of nodes do not count.
// Stored partials hold it, so it spells kinds and operations by name, and leaves out the attributes that a node does not use.
func digest(m *ir.Module, inputs []string) string {
	hash := sha256.New()
	d := describer{hash, map[*ir.Node]int{nil: 0}}
	fmt.Fprintf(hash, "%q\n", slices.Sorted(slices.Values(inputs)))
	d.module(m)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// describer writes out nodes, each after those that it needs, and numbers them as it goes.
type describer struct {
	io.Writer
	numbers map[*ir.Node]int
}

func (d describer) module(m *ir.Module) {
	for _, port := range slices.Concat(m.Inputs, m.Outputs) {
		fmt.Fprintf(d, "%q %v\n", port.Name, d.nodes(port.Nodes()...))
	}
	fmt.Fprintln(d, d.nodes(m.Checks...))
}

func (d describer) nodes(nodes ...*ir.Node) (numbers []int) {
	for _, n := range nodes {
		if _, ok := d.numbers[n]; !ok {
			d.node(n)
			d.numbers[n] = len(d.numbers)
		}
		numbers = append(numbers, d.numbers[n])
	}
	return numbers
}

func (d describer) node(n *ir.Node) {
	if o := n.Operator; o != nil {
		fmt.Fprintln(d, o.Kind, d.nodes(slices.Concat(o.Identity, o.Left, o.Right, o.Result)...))
	}
	plain := n.Attributes
	plain.Operator, plain.Rows, plain.Fault = nil, nil, nil
	fmt.Fprint(d, n.Kind, n.Type, d.nodes(n.Needs()...))
	for field, value := range reflect.ValueOf(plain).Fields() {
		if !value.IsZero() {
			fmt.Fprintf(d, " %s=%v", field.Name, value)
		}
	}
	fmt.Fprintln(d)
}
