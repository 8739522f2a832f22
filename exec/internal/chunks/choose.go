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
func (r *pass) cutLargest() error {
	whole, err := r.program.Footprint(r.given)
	if err != nil {
		return err
	}
	arrays := Piece{}
	for _, b := range r.given {
		if b.Kind == run.FromArray {
			arrays[b.Port.Name] = b.Array
		}
	}
	var names []string
	var refusal error
	limit, rest := r.program.Device.Limit(), whole.Total
	for _, group := range r.groupsBySize(arrays) {
		if names != nil && rest <= limit/4 {
			break
		}
		more := slices.Concat(names, group)
		if _, err := r.splitAlong(more); err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		need, err := r.program.Footprint(append(r.givenWithout(more), arrays.only(more).slice(0, 0).bindings()...))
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
	if err := hostmem.Check(whole.Outputs); err != nil && r.Sink == nil {
		return fail.NoRoom(whole.Outputs, err)
	}
	r.given = r.givenWithout(names)
	r.Source = func(yield func(Piece, error) bool) { yield(arrays.only(names), nil) }
	return nil
}

// groupsBySize returns the groups of inputs that share a first axis and are all among arrays, largest first.
func (r *pass) groupsBySize(arrays Piece) [][]string {
	groups := slices.DeleteFunc(chunk.Groups(r.program.Module), func(names []string) bool { return len(arrays.only(names)) < len(names) })
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(arrays.only(b).bytes(), arrays.only(a).bytes()) })
	return groups
}

func (r *pass) givenWithout(names []string) []run.Binding {
	return slices.DeleteFunc(slices.Clone(r.given), func(b run.Binding) bool { return slices.Contains(names, b.Port.Name) })
}
