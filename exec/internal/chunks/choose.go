package chunks

import (
	"cmp"
	"slices"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/planner/chunk"
)

// cutLargest makes the Source from the bindings. It cuts the largest inputs that can be cut, until the
// others, and all that is computed from them, leave most of the memory to the chunks.
func (j *job) cutLargest() error {
	whole, err := j.lead().Footprint(j.given)
	if err != nil {
		return err
	}
	arrays := j.boundArrays()
	var names []string
	var refusal error
	limit, rest := j.lead().Device.Limit(), whole.Total
	for _, group := range j.groupsBySize(arrays) {
		if names != nil && rest <= limit/4 {
			break
		}
		more := slices.Concat(names, group)
		if _, err := j.splitAlong(more, chunk.InOrder); err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		need, err := j.lead().Footprint(append(j.givenWithout(more), arrays.only(more).slice(0, 0).bindings()...))
		if err != nil {
			return err
		}
		// Once a larger input has been refused, cutting a small one does not help.
		if refusal == nil || rest-need.Total > limit/4 {
			names, rest = more, need.Total
		}
	}
	if names == nil || refusal != nil && arrays.bytes()-arrays.only(names).bytes() >= limit {
		return cmp.Or[error](refusal, &chunk.Error{Step: "the inputs", Reason: "none is in a Go slice and has a first axis of a named size"})
	}
	if err := hostmem.Check(whole.Outputs); err != nil && j.Sink == nil {
		return fail.NoRoom(whole.Outputs, err)
	}
	j.cutBound(names)
	return nil
}

func (j *job) boundArrays() Piece {
	arrays := Piece{}
	for _, b := range j.given {
		if b.Kind == run.FromArray {
			arrays[b.Port.Name] = b.Array
		}
	}
	return arrays
}

// cutBound makes the Source from the arrays that are bound to the named inputs.
func (j *job) cutBound(names []string) {
	piece := j.boundArrays().only(names)
	j.given = j.givenWithout(piece.names())
	j.Source = func(yield func(Piece, error) bool) { yield(piece, nil) }
}

// groupsBySize returns the groups of inputs that share a first axis and are all among arrays, largest first.
func (j *job) groupsBySize(arrays Piece) [][]string {
	groups := slices.DeleteFunc(chunk.Groups(j.lead().Module), func(names []string) bool { return len(arrays.only(names)) < len(names) })
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(arrays.only(b).bytes(), arrays.only(a).bytes()) })
	return groups
}

func (j *job) givenWithout(names []string) []run.Binding {
	return slices.DeleteFunc(slices.Clone(j.given), func(b run.Binding) bool { return slices.Contains(names, b.Port.Name) })
}
