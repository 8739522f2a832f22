package host

import (
	"fmt"
	"strings"

	"github.com/weft/weft/graph/dtype"
)

// An array of more than maxPrinted elements and rows shows only edgeItems at each end of each axis.
const (
	maxPrinted = 1000
	edgeItems  = 3
)

// String gives the elements as fmt prints a slice.
func (v Vector) String() string {
	if v.Type == 0 {
		return "[]"
	}
	return Array{Values: v, Shape: []int{v.Len()}}.String()
}

// String gives the values as fmt prints nested slices, such as [[1 2] [3]]. Of a large array it gives
// the ends of each axis, with ... between them.
func (a Array) String() string {
	if a.Values.Type == 0 {
		return "[]"
	}
	p := printer{Array: a, axes: len(a.Shape)}
	switch {
	case a.Values.Type == dtype.Str && len(a.Offsets) == 0:
		return a.Text(0)
	case len(a.Offsets) > 0:
		p.axes = 1 + len(a.Offsets)
		p.abridged = a.isLarge()
		p.row(0, 0, a.Offsets[0].Len()-1)
	case p.axes > 0:
		p.abridged = a.isLarge()
		p.row(0, 0, a.Shape[0])
	default:
		fmt.Fprint(&p, a.Values.At(0))
	}
	return p.Builder.String()
}

func (a Array) isLarge() bool {
	items := 1
	for _, size := range a.Shape {
		if items *= min(size, maxPrinted+1); items > maxPrinted {
			return true
		}
	}
	if items = a.Values.Len(); a.Values.Type == dtype.Str {
		items = 0 // the strings count, not their bytes
	}
	for _, level := range a.Offsets {
		items += level.Len()
	}
	return items > maxPrinted
}

type printer struct {
	Array
	strings.Builder
	axes     int
	abridged bool
}

// row prints the items of an axis from start up to end, counted through the whole array.
func (p *printer) row(axis, start, end int) {
	p.WriteByte('[')
	for i := start; i < end; i++ {
		if i > start {
			p.WriteByte(' ')
		}
		if p.abridged && i == start+edgeItems && i < end-edgeItems {
			p.WriteString("... ")
			i = end - edgeItems
		}
		p.item(axis, i)
	}
	p.WriteByte(']')
}

func (p *printer) item(axis, i int) {
	switch {
	case axis == p.axes-1:
		fmt.Fprint(p, p.Values.At(i))
	case axis == p.axes-2 && p.Values.Type == dtype.Str:
		p.WriteString(p.Text(i))
	case len(p.Offsets) > 0:
		p.row(axis+1, int(p.Offsets[axis].At(i).Int()), int(p.Offsets[axis].At(i+1).Int()))
	default:
		p.row(axis+1, i*p.Shape[axis+1], (i+1)*p.Shape[axis+1])
	}
}
