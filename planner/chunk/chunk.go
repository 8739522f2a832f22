// Package chunk rewrites a module so that some of its inputs can arrive a few rows at a time.
//
// Each node is of one of three classes. A whole node does not depend on those inputs. A streamed
// array is the concatenation of what the chunks compute. A final node follows from partials: the
// lengths and reductions that each chunk reports, and that merge associatively.
//
//	Start ──▶ so far ──▶ Merge ──▶ so far ──▶ Merge ──▶ ... ──▶ Final ──▶ other outputs
//	            │          ▲         │          ▲
//	            ▼          │         ▼          │
//	  rows ──▶ Chunk ── partials    Chunk ── partials
//	            ▼                    ▼
//	      streamed outputs     streamed outputs
//
// A chunk reads the partials so far only for where it starts and for the carries of scans. Without
// scans or positions behind a filter, chunks can run anywhere and in any order.
package chunk

import (
	"fmt"
	"slices"

	"github.com/weft/weft/graph/ir"
)

// Plan is a module cut into chunks.
//
// Each of its modules starts with the inputs of the original; outside Chunk, the streamed ones are
// bound to no rows. Any further input takes the partial of its name, as Start or Merge last gave it.
type Plan struct {
	// Start gives the partials of no chunks.
	Start *ir.Module
	// Chunk gives the Streamed outputs and the partials of one chunk.
	Chunk *ir.Module
	// Merge gives the partials of two stretches of chunks together. See [Later].
	Merge *ir.Module
	// Final gives the outputs that are not streamed.
	Final *ir.Module

	Streamed []string
	// Checks describes each check of Chunk, by its Fault.Place.
	Checks map[int]Check

	source source
	inputs []string
}

// Check says how to report the failure of a check in a chunk.
type Check struct {
	// Place is the check's place in the original module.
	Place int
	// Base names the partial to add to the position, if any.
	Base string
}

// Later returns the input of Merge that takes a partial of the later stretch.
func Later(partial string) string { return partial + "'" }

// Error says why a module cannot be cut into chunks.
type Error struct {
	Step   string // or the input or output in the way
	Reason string
}

// Error names the step and the reason.
func (e *Error) Error() string {
	return fmt.Sprintf("%s: cannot run in chunks: %s", e.Step, e.Reason)
}

// refuse ends the rewrite. The panic never leaves this package.
func refuse(step, format string, args ...any) {
	panic(&Error{Step: step, Reason: fmt.Sprintf(format, args...)})
}

// Split cuts m along the first axis of the named inputs, or else returns an [*Error].
func Split(m *ir.Module, inputs []string) (*Plan, error) { return split(prepare(m), inputs) }

func split(m source, inputs []string) (plan *Plan, err error) {
	defer func() {
		switch refusal := recover().(type) {
		case nil:
		case *Error:
			err = refusal
		default:
			panic(refusal)
		}
	}()
	s := newSplitter(classify(m, inputs))
	p := &Plan{source: m, inputs: inputs, Checks: map[int]Check{}}
	for _, check := range m.Checks {
		if base, inChunk := s.addCheck(check); inChunk {
			p.Checks[check.Fault.Place] = Check{check.Fault.Place, base}
		}
	}
	for _, out := range m.Outputs {
		if s.addOutput(out) {
			p.Streamed = append(p.Streamed, out.Name)
		}
	}
	p.Start, p.Merge = s.start(), s.merge()
	p.Chunk, p.Final = s.chunk.finish(s.chunk.copy), s.final.finish(s.atEnd)
	return p, nil
}

// Before returns the plan that has no outputs, and only the checks before the given place. After a
// failure there, it can take over the partials and look for a fault that comes first.
func (p *Plan) Before(place int) (*Plan, error) {
	m := p.source
	m.Outputs = nil
	m.Checks = slices.DeleteFunc(slices.Clone(m.Checks), func(n *ir.Node) bool { return n.Fault.Place >= place })
	return split(m, p.inputs)
}

// splitter holds the modules being built, and what each node of the source has become in them.
type splitter struct {
	*classes
	chunk, final *module

	values   map[*ir.Node]value // of the streamed arrays
	finals   map[*ir.Node]*ir.Node
	partials []*partial
	known    map[partialKey]*partial
}

func newSplitter(c *classes) *splitter {
	return &splitter{
		classes: c, chunk: newModule(&c.Module), final: newModule(&c.Module),
		values: map[*ir.Node]value{}, finals: map[*ir.Node]*ir.Node{}, known: map[partialKey]*partial{},
	}
}

// addCheck gives a check to the modules that can test it.
func (s *splitter) addCheck(n *ir.Node) (base string, inChunk bool) {
	var check *ir.Node
	switch {
	case s.capacities[n.Fault.Grow] != nil:
		check = s.with(n, s.local(n.Args[0]))
	case s.isWhole(n):
		s.final.Checks = append(s.final.Checks, s.atEnd(n))
		check = s.chunk.copy(n)
	case !s.isStreamed(n):
		s.final.Checks = append(s.final.Checks, s.atEnd(n))
		return "", false
	case s.cannotFail(n):
		return "", false
	default:
		s.requireElements(n, n)
		check, base = s.byElement(n).node, s.length(n.Len).name(0)
	}
	s.chunk.Checks = append(s.chunk.Checks, check)
	return base, true
}

// cannotFail reports whether a check only asks if an array's own positions lie inside it.
func (s *splitter) cannotFail(n *ir.Node) bool {
	return n.Kind == ir.CheckIndex && s.isStreamed(n.Args[1]) && s.isCut(n.Args[2]) &&
		s.stream(n.Args[1]).countsFrom(s.origin(n.Args[2]))
}

// addOutput gives an output to the module that computes it.
func (s *splitter) addOutput(out *ir.Port) (streamed bool) {
	user := &ir.Node{Source: ir.Source{Step: "output " + out.Name}}
	if !s.isStreamed(out.Values) {
		s.final.Outputs = append(s.final.Outputs, out.Copy(func(n *ir.Node) *ir.Node { return s.finalFor(user, n) }))
		return false
	}
	s.stream(out.Values) // so that a step in the way is named before the output
	s.requireElements(user, out.Values)
	for axis, size := range out.Shape {
		if cut := axis == 0 || len(out.Offsets) > 0; cut && !s.isCut(size) || !cut && !s.isWhole(size) {
			refuse(user.Step, "its first axis is not the one that is cut")
		}
	}
	for level, offsets := range out.Offsets {
		s.requireOwnRows(user, offsets, inner(out, level))
	}
	port := out.Copy(s.local)
	port.Values = s.global(s.stream(out.Values))
	s.chunk.Outputs = append(s.chunk.Outputs, port)
	return true
}

// inner returns the number of items in the rows of one level of a list.
func inner(list *ir.Port, level int) *ir.Node {
	if level+1 < len(list.Shape) {
		return list.Shape[level+1]
	}
	return list.Values.Len
}
