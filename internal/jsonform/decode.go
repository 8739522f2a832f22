// Package jsonform reads and writes values as JSON. Arrays and lists nest, integers of any width are
// exact, times are strings in ISO 8601, and floats that are not finite are the strings "NaN", "Infinity" and
// "-Infinity". In input those may lack their quotes, as Python writes them, and a string may stand for a row of u8.
package jsonform

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// Decode returns the value of type t that data holds.
func Decode(data []byte, t convert.Type) (host.Array, error) {
	column := convert.NewColumn(t, &convert.Notation{Strict: true})
	var d Decoder
	d.Add(nil, column)
	if err := d.Value(data, 0); err != nil {
		return host.Array{}, err
	}
	return column.Array()
}

// Decoder adds the parts of JSON values to columns. Its errors are of type [*convert.Error].
type Decoder struct {
	// Path is that of the member that the last error was found in.
	Path []string

	root   member
	tokens tokens
	index  []int  // of the value being read
	text   []byte // the last string that had escapes
}

// A member is a place in a value, named by the keys of the objects on the way. Arrays on the way become axes.
type member struct {
	key     string
	columns []*convert.Column // that take this member, or one inside it
	inner   []*member
	byKey   map[string]*member
	present bool // in the object being read
}

// Add makes column take the member at path.
func (d *Decoder) Add(path []string, column *convert.Column) {
	m := &d.root
	for _, key := range path {
		m.columns = append(m.columns, column)
		m = m.child(key)
	}
	m.columns = append(m.columns, column)
}

func (m *member) child(key string) *member {
	if m.byKey == nil {
		m.byKey = map[string]*member{}
	}
	if m.byKey[key] == nil {
		m.byKey[key] = &member{key: key}
		m.inner = append(m.inner, m.byKey[key])
	}
	return m.byKey[key]
}

// find returns the member with a key, or nil. A few keys are compared faster than one is hashed.
func (m *member) find(key []byte) *member {
	if len(m.inner) > 8 {
		return m.byKey[string(key)]
	}
	for _, inner := range m.inner {
		if inner.key == string(key) {
			return inner
		}
	}
	return nil
}

// Value adds the one value in data to the columns, as a row along an axis.
func (d *Decoder) Value(data []byte, axis int) error {
	d.tokens.reset(data)
	err := d.value(&d.root, axis)
	if err == nil && !d.tokens.done() {
		err = errors.New("invalid JSON: more text follows the value")
	}
	return d.located(err)
}

// Lines adds each value in data to the columns as a row. firstLine is the number of data's first line.
func (d *Decoder) Lines(data []byte, firstLine int) error {
	d.tokens.reset(data)
	for d.index = []int{0}; !d.tokens.done(); d.index[0]++ {
		start := d.tokens.InputOffset()
		if err := d.value(&d.root, 1); err != nil {
			return &convert.Error{Index: d.index, Line: firstLine + d.tokens.linesBefore(start), Err: plainly(err)}
		}
	}
	return nil
}

func (d *Decoder) located(err error) error {
	if err == nil {
		return nil
	}
	return &convert.Error{Index: d.index, Err: plainly(err)}
}

func (d *Decoder) value(m *member, axis int) error {
	switch kind := d.tokens.PeekKind(); {
	case kind == '[':
		return d.row(m, axis, d.tokens.inArray)
	case kind == '{' && m.inner != nil:
		return d.object(m, axis)
	case kind == '{' && axis == 0 && m != &d.root:
		return d.row(m, axis, d.inNumberedObject())
	case kind == '{':
		return errObject
	}
	raw, err := d.tokens.ReadValue()
	switch {
	case err != nil:
		return err
	case raw[0] == 'n':
		return m.addNull(axis)
	case m.inner != nil:
		return fmt.Errorf("found %.60s, where an object should be", raw)
	}
	return d.element(m, raw, axis)
}

var errObject = errors.New("found an object, where a value or an array should be")

func (m *member) addNull(axis int) error {
	for _, column := range m.columns {
		if err := column.AddNull(min(axis, column.Type.Axes())); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) element(m *member, raw jsontext.Value, axis int) error {
	if column := m.columns[0]; len(m.columns) == 1 && axis == column.Type.Axes() && column.AddPlain(withoutQuotes(raw)) {
		return nil
	}
	text, err := unquoted(raw, &d.text)
	for i := 0; i < len(m.columns) && err == nil; i++ {
		switch column := m.columns[i]; {
		case column.Type.TakesText(axis) && (raw[0] == '"' || column.Type.Elem == elem.Str):
			column.AddText(text)
		case axis < column.Type.Axes():
			err = convert.AxesError(axis, column.Type)
		default:
			err = column.Add(text)
		}
	}
	return err
}

// row reads the items that follow an opening bracket, for as long as more says.
func (d *Decoder) row(m *member, axis int, more func() (bool, error)) error {
	for _, column := range m.columns {
		if axis >= column.Type.Rank() {
			return fmt.Errorf("found an array, where the input is declared with one %v: it has too many dimensions", column.Type.Elem)
		}
	}
	if _, err := d.tokens.ReadToken(); err != nil {
		return err
	}
	last := len(d.index)
	for d.index = append(d.index, 0); ; d.index[last]++ {
		ok, err := more()
		if ok {
			err = d.value(m, axis+1)
		}
		if err != nil {
			return err
		}
		if !ok {
			break
		}
	}
	d.index = d.index[:last]
	for _, column := range m.columns {
		column.EndRow(axis)
	}
	return nil
}

// inNumberedObject steps through a column as pandas writes it by default: an object from rising row numbers to values.
func (d *Decoder) inNumberedObject() func() (bool, error) {
	last := -1
	return func() (bool, error) {
		key, ok, err := d.tokens.nextKey()
		if !ok {
			return false, err
		}
		n, err := strconv.Atoi(string(key))
		if err != nil || n <= last {
			return false, errObject
		}
		last = n
		return true, nil
	}
}

// object reads the members that columns take, and passes over the others. One that is absent is null.
func (d *Decoder) object(m *member, axis int) error {
	if _, err := d.tokens.ReadToken(); err != nil {
		return err
	}
	for {
		key, ok, err := d.tokens.nextKey()
		if err != nil {
			return err
		}
		if !ok {
			return d.endObject(m, axis)
		}
		switch inner := m.find(key); {
		case inner == nil:
			_, err = d.tokens.ReadValue()
		case inner.present:
			err = fmt.Errorf("the name %q is ambiguous: an object has it twice", key)
		default:
			inner.present = true
			err = d.within(inner, d.value(inner, axis))
		}
		if err != nil {
			return err
		}
	}
}

func (d *Decoder) endObject(m *member, axis int) error {
	for _, inner := range m.inner {
		if !inner.present {
			if err := inner.addNull(axis); err != nil {
				return d.within(inner, err)
			}
		}
		inner.present = false
	}
	return nil
}

// within notes that err, if there is one, was found in m.
func (d *Decoder) within(m *member, err error) error {
	if err != nil {
		d.Path = slices.Insert(d.Path, 0, m.key)
	}
	return err
}
