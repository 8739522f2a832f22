// Package chunk rewrites a module so that some of its inputs can arrive a few rows at a time.
//
// Each node is of one of three classes. A whole node does not depend on those inputs. A streamed
// array is the concatenation of what the chunks compute. A final node follows from partials: the
// lengths and reductions that each chunk reports, and that merge associatively.
//
// One pass over the rows looks like this:
//
//	Start ──▶ so far ──▶ Merge ──▶ so far ──▶ Merge ──▶ ... ──▶ totals
//	            │          ▲         │          ▲
//	            ▼          │         ▼          │
//	  rows ──▶ Chunk ── partials    Chunk ── partials
//	            ▼                    ▼
//	      streamed outputs     streamed outputs
//
// A chunk reads the partials so far only as carries: for scans, and for where its positions start. If it needs
// a final node, as in x - mean(x), it waits for a later pass, whose Start computes that from the totals.
// After the last pass, Final gives the outputs that are not streamed.
package chunk

import (
	"fmt"

	"github.com/weft/weft/graph/ir"
)

// Order says how the chunks of a pass follow each other.
type Order int

const (
	// InOrder runs each chunk after all those before it, so a pass makes its own carries.
	InOrder Order = iota
	// InParts runs parts, which are stretches of chunks, in any order. Their carries take an earlier pass.
	InParts
)

// Plan is a module cut into chunks. Values go from one of its modules to another by name.
type Plan struct {
	// Inputs names the inputs that are cut, and Streamed the outputs that the last pass gives chunk by chunk.
	Inputs, Streamed []string
	// Digest is the same for all plans whose partials mean the same.
	Digest string

	// Settings takes the inputs of the original, with any rows. It gives the scalars among them, and the sizes that are not cut.
	Settings *ir.Module
	Passes   []*Pass
	// Final takes settings, totals and inputs that are not cut.
	Final *ir.Module

	schedule *schedule
}

// Pass is one pass over the rows.
type Pass struct {
	// Start takes what Final does. It gives the partials of no chunks, and the final nodes that Chunk needs.
	Start *ir.Module
	// Chunk takes the inputs of the original, those final nodes and the Carries so far.
	// It gives the partials of one chunk, and in the last pass the streamed outputs.
	Chunk *ir.Module
	// Merge takes settings, and gives the partials of two stretches of chunks together. See [Later].
	Merge *ir.Module
	// MergeParts is Merge for the Totals alone.
	MergeParts *ir.Module

	// Totals names the partials that the pass is run for, and Carries those that its chunks need of the rows before them.
	// In a plan that runs InParts, no partial is both.
	Totals, Carries []string
	// Bases names, by the Fault.Place of a check in Chunk, the partial to add to a failure's position. A check that has none
	// has no position that a whole run would know.
	Bases map[int]string
	// Keys names, for each grouping, a partial with an element for each group. A merge costs as much as those are long.
	Keys []string
}

// Idle reports whether the pass has nothing to find out.
func (p *Pass) Idle() bool { return len(p.Chunk.Outputs)+len(p.Chunk.Checks) == 0 }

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
func Split(m *ir.Module, inputs []string, order Order) (plan *Plan, err error) {
	defer func() {
		switch refusal := recover().(type) {
		case nil:
		case *Error:
			err = refusal
		default:
			panic(refusal)
		}
	}()
	if len(m.Loops) > 0 {
		refuse(m.Loops[0].Name, "a loop needs all of its data at once")
	}
	s := newSchedule(split(classify(prepare(m), inputs)), order)
	plan = s.plan(faultChecks(s.chunk), faultChecks(s.final), s.rows, s.results)
	plan.Inputs, plan.Digest, plan.Settings = inputs, digest(&s.Module, inputs), s.settings()
	return plan, nil
}

// Before returns the passes and the Final of p with no outputs, and only the checks before the given place.
// After a failure there, it can take over the partials and look for a fault that comes first.
func (p *Plan) Before(place int) *Plan {
	s := p.schedule
	return s.plan(checksBefore(s.chunk, place), checksBefore(s.final, place), nil, nil)
}

func checksBefore(m *module, place int) []*ir.Node {
	return filter(faultChecks(m), func(n *ir.Node) bool { return n.Fault.Place < place })
}

// filter returns the items that keep accepts.
func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
