package convert

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/recycle"
)

// Column gathers a value of a declared type from text, an element at a time, in reading order.
type Column struct {
	Type     Type
	notation *Notation

	size    int // of an element
	values  []byte
	offsets [][]int64 // for each axis from 1 up
	nulls   []int     // the rows that were null

	// What the cells so far have shown, which lets those like them take the fast path.
	kind  kind
	mark  byte
	order DateOrder
}

// NewColumn returns a column with no rows. All the parts of one column share its notation.
func NewColumn(t Type, notation *Notation) *Column {
	c := &Column{Type: t, notation: notation, size: t.Elem.Size(), order: t.Order}
	for axis := 1; axis < t.Axes(); axis++ {
		c.offsets = append(c.offsets, []int64{0})
	}
	return c
}

// Grow makes room for so many more rows of one element or string, but not for the bytes of strings.
func (c *Column) Grow(rows int) {
	c.values = append(recycle.Get(len(c.values) + rows*c.size + 8)[:0], c.values...)
	if len(c.offsets) > 0 {
		c.offsets[0] = slices.Grow(c.offsets[0], rows)
	}
}

// AddPlain is the fast path of Add. It reports false, and adds nothing, unless cell is a number, a bool or a time
// in the usual form and of the same kind as an earlier cell.
func (c *Column) AddPlain(cell []byte) bool {
	var bits uint64
	var ok bool
	switch c.kind {
	case ofNumbers:
		if c.Type.Elem == elem.Bool {
			bits, ok = boolBits(cell)
		} else if d, isNumber := scanDecimal(cell, c.mark); isNumber {
			bits, ok = d.bits(c.Type.Elem)
		}
	case ofTimes:
		bits, ok = c.timeBits(cell)
	}
	if ok {
		c.values = binary.LittleEndian.AppendUint64(c.values, bits)[:len(c.values)+c.size]
	}
	return ok
}

func boolBits(cell []byte) (uint64, bool) {
	switch string(cell) {
	case "0", "false", "False", "FALSE":
		return 0, true
	case "1", "true", "True", "TRUE":
		return 1, true
	}
	return 0, false
}

func (c *Column) timeBits(cell []byte) (uint64, bool) {
	var s elem.Scalar
	var err error
	if when, ok := scanISO(cell); ok && c.Type.Elem == elem.Time {
		return uint64(when.UnixMicro()), true
	} else if ok {
		s, err = instant(when, c.Type.Elem, c.Type.Unit)
	} else if m, ok := scanTime(cell); ok {
		s, err = m.scalar(c.order, c.Type.Elem, c.Type.Unit)
	}
	return s.Bits[0], err == nil && s.Type == c.Type.Elem && s.Type != elem.I128
}

// Add adds the element that cell spells, which may be a null. The column must not be of text.
func (c *Column) Add(cell []byte) error {
	if c.AddPlain(cell) {
		return nil
	}
	if cell = bytes.TrimSpace(cell); isNull(cell, c.Type.Elem) {
		return c.AddNull(c.Type.Axes())
	}
	s, err := c.parse(cell)
	if err == nil {
		c.values = append(c.values, s.Bytes()...)
	}
	return quoting(cell, err)
}

func (c *Column) parse(cell []byte) (s elem.Scalar, err error) {
	is := ofNumbers
	if when, isTime := scanTime(cell); isTime {
		if is = ofTimes; when.eitherOrder && c.order == 0 {
			c.order = c.notation.dateOrder(cell)
		}
		s, err = when.scalar(c.order, c.Type.Elem, c.Type.Unit)
	} else {
		var text string
		var mark byte
		if text, mark, err = c.notation.plain(cell); err == nil {
			s, err = parsePlain(text, c.Type.Elem, c.Type.Unit)
		}
		c.mark = max(c.mark, mark)
	}
	if err == nil && is != c.kind && !c.Type.Elem.Is(elem.Float) { // A float is never a time.
		err = c.notation.checkKind(is)
	}
	if err == nil {
		c.kind = is
	}
	return s, err
}

// AddText adds a string, or its bytes as an innermost row.
func (c *Column) AddText(text []byte) {
	if len(c.values)+len(text) > cap(c.values) { // append alone grows a large slice by only a quarter.
		c.values = slices.Grow(c.values, len(c.values)+len(text))
	}
	c.values = append(c.values, text...)
	if last := len(c.offsets) - 1; last >= 0 {
		c.offsets[last] = append(c.offsets[last], int64(len(c.values)))
	}
}

// AddNull adds the replacement for a null at the given axis: the fill for an element or a string, and otherwise an empty row.
func (c *Column) AddNull(axis int) error {
	fill := c.Type.Fill
	if axis == 1 {
		c.nulls = append(c.nulls, c.Rows())
	}
	if fill == nil && (axis != 1 || !c.Type.Missing) {
		return ErrNull
	}
	if fill == nil {
		fill = &elem.Scalar{Type: c.Type.Elem}
	}
	if axis >= c.Type.Rank() {
		c.values = append(c.values, fill.Bytes()...)
	}
	if axis < c.Type.Axes() {
		c.EndRow(axis)
	}
	return nil
}

// EndRow ends the current row along an axis.
func (c *Column) EndRow(axis int) {
	if axis > 0 {
		c.offsets[axis-1] = append(c.offsets[axis-1], int64(c.items(axis)))
	}
}

// items returns how many items the rows along an axis hold so far.
func (c *Column) items(axis int) int {
	if axis < len(c.offsets) {
		return len(c.offsets[axis]) - 1
	}
	return len(c.values) / c.size
}

// Rows returns the number of whole rows so far.
func (c *Column) Rows() int { return c.items(0) }

// Array returns what was gathered.
func (c *Column) Array() (host.Array, error) {
	a := host.Array{Values: host.Vector{Type: c.Type.Elem, Data: c.values}}
	for _, offsets := range c.offsets {
		a.Offsets = append(a.Offsets, host.VectorOf(offsets))
	}
	if len(a.Offsets) == 0 {
		a.Shape = []int{a.Values.Len()}
	}
	return withNulls(a, c.Type, nulls{Rows: c.nulls})
}
