package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Check returns an error if the values, the shape and the offsets of a do not agree.
func Check(a host.Array) error {
	if !slices.Contains(elem.Types(), a.Values.Type) {
		return errors.New("the array has no element type")
	}
	items := a.Values.Len()
	if len(a.Offsets) == 0 && (Count(a, len(a.Shape)) != items || slices.ContainsFunc(a.Shape, func(n int) bool { return n < 0 })) {
		return fmt.Errorf("%d elements do not fill the shape %v", items, a.Shape)
	}
	for level, offsets := range slices.Backward(a.Offsets) {
		valid := offsets.Type == elem.I32 && covers[int32](offsets, items) || offsets.Type == elem.I64 && covers[int64](offsets, items)
		if !valid {
			return fmt.Errorf("the offsets of level %d do not run from 0 to %d without falling", level, items)
		}
		items = offsets.Len() - 1
	}
	return nil
}

func covers[O int32 | int64](level host.Vector, items int) bool {
	offsets := elem.Slice[O](level.Data)
	return len(offsets) > 0 && offsets[0] == 0 && int(offsets[len(offsets)-1]) == items && slices.IsSorted(offsets)
}
