package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

// Check returns an error if the values, the shape and the offsets of a do not agree.
func Check(a host.Array) error {
	if !slices.Contains(dtype.Types(), a.Values.Type) {
		return errors.New("the array has no element type")
	}
	items := a.Values.Len()
	if Count(a, max(Axes(a), 1)) != items || slices.ContainsFunc(a.Shape, func(n int) bool { return n < 0 }) {
		return fmt.Errorf("%d elements do not fill the shape %v", items, a.Shape)
	}
	if len(a.Shape) > 0 {
		items = a.Shape[0]
	}
	for level, offsets := range slices.Backward(a.Offsets) {
		valid := offsets.Type == elem.I32 && covers[int32](offsets, items) || offsets.Type == elem.I64 && covers[int64](offsets, items)
		if !valid {
			return fmt.Errorf("the offsets of level %d do not run from 0 to %d without falling", level, items)
		}
		items = offsets.Len() - 1
	}
	if a.Values.Type == elem.Str {
		if len(a.Shape) != max(1-len(a.Offsets), 0) {
			return errors.New("text has offsets, or else the shape of one string's bytes")
		}
		return checkUTF8(a)
	}
	return nil
}

func covers[O int32 | int64](level host.Vector, items int) bool {
	offsets := elem.Slice[O](level.Data)
	return len(offsets) > 0 && offsets[0] == 0 && int(offsets[len(offsets)-1]) == items && slices.IsSorted(offsets)
}
