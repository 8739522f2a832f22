// Package report describes plans, profiles and values for people and for their tools.
package report

import (
	"cmp"
	"slices"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/planner"
)

// Explanation describes a GPU plan beside the plan with fusion off.
type Explanation struct {
	Pipeline string `json:"pipeline"`
	Sizes    Sizes  `json:"sizes"`
	Plan
	UnfusedLaunches int   `json:"unfused_launches"`
	UnfusedBytes    int64 `json:"unfused_bytes_moved"`

	unfused Plan
}

// Explain describes the plans that a run with the given inputs takes from two families of one module.
func Explain(pipeline string, plans, unfused *planner.Family, inputs Inputs) *Explanation {
	e := &Explanation{Pipeline: pipeline, Sizes: inputs.Sizes, Plan: describe(plans, inputs), unfused: describe(unfused, inputs)}
	e.UnfusedLaunches, e.UnfusedBytes = e.unfused.Launches, e.unfused.Bytes
	return e
}

// Plan describes a warm run on a GPU.
type Plan struct {
	Launches  int      `json:"launches"`
	HostSyncs int      `json:"host_syncs"`
	Streams   int      `json:"streams"`
	Bytes     int64    `json:"bytes_moved"`
	Kernels   []Kernel `json:"kernels"`
	Loops     []Loop   `json:"loops,omitempty"`
	// OneBlock says that the data is so small that one block runs all the kernels, in one launch.
	OneBlock bool `json:"one_block"`

	source    *planner.Plan
	estimates *estimates
	outputs   []Value // each with the kernel that writes it
}

// Kernel describes one launch.
type Kernel struct {
	ID     int      `json:"id"`
	Name   string   `json:"name"`
	Stream int      `json:"stream"`
	After  []int    `json:"after"`
	Steps  []string `json:"steps"`
	Parts  []string `json:"parts"` // such as "sort, pass 2 of 4"
	Bytes  int64    `json:"bytes_moved"`
	Reads  []Value  `json:"reads"`
	Writes []Value  `json:"writes"`
	Cuts   []Cut    `json:"cuts"`
	Loop   string   `json:"loop,omitempty"` // the innermost one that repeats it

	resident bool
}

// Value is data that passes through memory.
type Value struct {
	Name   string `json:"name"`
	Part   string `json:"part"` // which of the step's values it is, such as "the row's maximum"
	From   int    `json:"from"` // the kernel that writes it, or noKernel
	Bytes  int64  `json:"bytes"`
	AtMost bool   `json:"at_most"` // its length depends on the data, and Bytes is the bound
}

const noKernel = -1

// Cut says why a kernel is not one with an earlier kernel whose value it reads.
type Cut struct {
	Value  string `json:"value"`
	Part   string `json:"part"`
	From   int    `json:"from"`
	Reason string `json:"reason"`
}

// Bounded reports whether Bytes counts some value at the most that it can be.
func (p Plan) Bounded() bool {
	return slices.ContainsFunc(p.Kernels, func(k Kernel) bool {
		return slices.ContainsFunc(k.Writes, func(v Value) bool { return v.AtMost })
	})
}

func describe(plans *planner.Family, inputs Inputs) Plan {
	plan := inputs.Select(plans)
	p := Plan{
		Launches: len(plan.Kernels), HostSyncs: min(len(plan.Kernels), 1), Streams: plan.Streams, Kernels: []Kernel{},
		source: plan, estimates: estimate(plan.Module, inputs),
	}
	if p.OneBlock = p.chain() != nil; p.OneBlock {
		p.Launches, p.Streams = 1, 1
	}
	values := p.values()
	for _, k := range plan.Kernels {
		kernel := describeKernel(k, values)
		p.Kernels, p.Bytes = append(p.Kernels, kernel), p.Bytes+kernel.Bytes
	}
	if len(plan.Loops) > 0 {
		p.Launches = p.describeLoops(plan.Steps, values, false)
	}
	for _, port := range plan.Module.Outputs {
		out := Value{Name: port.Name, From: noKernel}
		if b := plan.Results[port.Values]; b != nil {
			out.From = values[b].From
		}
		p.outputs = append(p.outputs, out)
	}
	return p
}

// target is the GPU that explanations are for.
var target = cuda.DefaultTarget()

// chain returns what runs the whole plan in one block at these sizes, or nil.
func (p Plan) chain() *cuda.Chain {
	programs, guessed := p.source.Chainable()
	for _, c := range cuda.Chains(programs, guessed, target) {
		if !cuda.Wide(p.source.Scalars, p.estimates.size) && c.Fits(p.estimates.size) {
			return c
		}
	}
	return nil
}

// values names and measures every buffer.
func (p Plan) values() map[*fusion.Buffer]Value {
	names := map[*ir.Node]string{}
	for _, port := range slices.Backward(slices.Concat(p.source.Module.Inputs, p.source.Module.Outputs)) {
		for _, n := range port.Nodes() {
			names[n] = port.Name
		}
	}
	values := map[*fusion.Buffer]Value{}
	for _, b := range p.source.Buffers {
		v := Value{Name: cmp.Or(names[b.Node], b.Node.Step, b.String()), From: noKernel, Bytes: int64(b.Type.Size())}
		if names[b.Node] == "" {
			v.Part = partOf(b.Node)
		}
		if b.Bound != nil {
			v.Bytes *= p.estimates.size(b.Bound)
			v.AtMost = !b.Node.Scalar() && !b.Node.Len.Host
		}
		values[b] = v
	}
	return values
}

var reductionNames = map[ir.OperatorKind]string{
	ir.SumKind: "sum", ir.ProdKind: "product", ir.MinKind: "minimum", ir.MaxKind: "maximum",
	ir.ArgMinKind: "argmin", ir.ArgMaxKind: "argmax", ir.CustomKind: "reduction",
}

// partOf says which of its step's values n is, or "" if there is nothing more to say.
func partOf(n *ir.Node) string {
	switch {
	case n.Kind == ir.Field:
		return partOf(n.Args[0])
	case n.Kind == ir.Reduce && n.Rows.Strided():
		return "the column's " + reductionNames[n.Operator.Kind]
	case n.Kind == ir.Reduce && n.Rows != nil:
		return "the row's " + reductionNames[n.Operator.Kind]
	case n.Kind == ir.Reduce:
		return "the " + reductionNames[n.Operator.Kind]
	case n.Kind == ir.Segment:
		return "the offsets"
	case n.Scalar() && n.Bound != nil:
		return "the length"
	case n.Kind == ir.AtomicScatter && n.Part != "":
		return "the digit counts"
	}
	return ""
}

// describeKernel also records k as the latest writer of its values.
func describeKernel(k *planner.Kernel, values map[*fusion.Buffer]Value) Kernel {
	kernel := Kernel{
		ID: k.ID, Name: k.Name, Stream: k.Stream, After: append([]int{}, k.After...), Steps: append([]string{}, k.Steps...),
		Parts: append([]string{}, k.Parts...), Reads: []Value{}, Writes: []Value{}, Cuts: []Cut{},
	}
	for _, c := range k.Cuts {
		v := values[c.Buffer]
		if cut := (Cut{v.Name, v.Part, v.From, c.Reason}); !slices.Contains(kernel.Cuts, cut) {
			kernel.Cuts = append(kernel.Cuts, cut)
		}
	}
	for _, b := range k.Buffers {
		v := values[b]
		if k.Writes(b) {
			v.From = k.ID
			values[b], kernel.Writes = v, merge(kernel.Writes, v)
		} else {
			kernel.Reads = merge(kernel.Reads, v)
		}
		kernel.Bytes += v.Bytes
	}
	return kernel
}

// merge adds v to values, as one with any that has the same description.
func merge(values []Value, v Value) []Value {
	at := slices.IndexFunc(values, func(other Value) bool { return other.Name == v.Name && other.Part == v.Part && other.From == v.From })
	if at < 0 {
		return append(values, v)
	}
	values[at].Bytes += v.Bytes
	values[at].AtMost = values[at].AtMost || v.AtMost
	return values
}
