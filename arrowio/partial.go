package arrowio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/zeebo/xxh3"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

// PartialVersion is the version of the format that [MarshalPartial] writes, and the only one that is read.
const PartialVersion = 1

// The keys of a partial's metadata.
const (
	stampKey  = "weft.format"  // of the schema: a stamp
	headerKey = "weft.partial" // of the schema: the partial without its arrays, as JSON
	columnKey = "weft.column"  // of each field: a column, as JSON
)

// stamp returns the text that gives a file's version and checksum. The checksum is that of the file with stamp(0) in it.
// A stamp can be found without parsing, so that Arrow's reader never sees a damaged file.
func stamp(checksum uint64) []byte {
	return fmt.Appendf(nil, "weft partial, version %d, xxh3 %016x", PartialVersion, checksum)
}

var stampPattern = regexp.MustCompile(`^weft partial, version (\d+)(, xxh3 [0-9a-f]{16})?`)

// column says which vector of a partial a column holds: the values of an array, or the next level of its offsets.
type column struct {
	Section, Array, Type string
	Shape                []int `json:",omitempty"`
	Offsets              bool  `json:",omitempty"`
}

func sections(p *exec.Partial) map[string]*map[string]exec.Array {
	return map[string]*map[string]exec.Array{
		"settings": &p.Settings, "totals": &p.Totals, "carries": &p.Carries, "values": &p.Values, "outputs": &p.Outputs,
	}
}

// MarshalPartial returns p as an Arrow file of one row, with a list for each of its arrays. The schema's
// metadata holds the format's version, a checksum and the other fields of p.
func MarshalPartial(p *exec.Partial) ([]byte, error) {
	if p == nil {
		return nil, fmt.Errorf("%w: the partial is nil", exec.ErrInvalid)
	}
	header, table := *p, &oneRow{}
	bySection := sections(&header)
	for _, section := range slices.Sorted(maps.Keys(bySection)) {
		arrays := *bySection[section]
		for _, name := range slices.Sorted(maps.Keys(arrays)) {
			table.add(column{Section: section, Array: name, Shape: arrays[name].Shape}, arrays[name].Values)
			for _, level := range arrays[name].Offsets {
				table.add(column{Section: section, Array: name, Offsets: true}, level)
			}
		}
		*bySection[section] = nil
	}
	data, err := table.encode(map[string]string{stampKey: string(stamp(0)), headerKey: jsonOf(header)})
	return bytes.ReplaceAll(data, stamp(0), stamp(xxh3.Hash(data))), err
}

// jsonOf encodes a value that holds only numbers, bools and strings, and so cannot fail.
func jsonOf(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// oneRow is a table whose cells are vectors.
type oneRow struct {
	fields  []arrow.Field
	columns []arrow.Array
}

func (t *oneRow) add(c column, v host.Vector) {
	c.Type = v.Type.String()
	dt := storageOf(v.Type)
	buffers := func(data []byte) []*memory.Buffer { return []*memory.Buffer{nil, memory.NewBufferBytes(data)} }
	items := array.NewData(dt, v.Len(), buffers(v.Data), nil, 0, 0)
	list := array.NewData(arrow.LargeListOf(dt), 1, buffers(elem.Bytes([]int64{0, int64(v.Len())})), []arrow.ArrayData{items}, 0, 0)
	t.columns = append(t.columns, array.MakeFromData(list))
	t.fields = append(t.fields, arrow.Field{
		Name: fmt.Sprintf("%d %s %s", len(t.fields), c.Section, c.Array), Type: list.DataType(),
		Metadata: arrow.MetadataFrom(map[string]string{columnKey: jsonOf(c)}),
	})
}

// storageOf returns the Arrow type that holds any element of t, bit for bit.
func storageOf(t elem.Type) arrow.DataType {
	if t.Is(elem.Integer) && t != elem.I128 || t == elem.F32 || t == elem.F64 {
		if none, err := Export(exec.Array{Values: host.Vector{Type: t}, Shape: []int{0}}); err == nil {
			return none.DataType()
		}
	}
	return &arrow.FixedSizeBinaryType{ByteWidth: t.Size()}
}

func (t *oneRow) encode(metadata map[string]string) ([]byte, error) {
	var file bytes.Buffer
	schema := arrow.NewSchema(t.fields, new(arrow.MetadataFrom(metadata)))
	w, err := ipc.NewFileWriter(&file, ipc.WithSchema(schema))
	if err == nil {
		err = errors.Join(w.Write(array.NewRecordBatch(schema, t.columns, 1)), w.Close())
	}
	return file.Bytes(), err
}

// UnmarshalPartial returns a copy of the partial that [MarshalPartial] made. If the data is something else, is
// damaged, or is of another version, the error says which.
func UnmarshalPartial(data []byte) (p *exec.Partial, err error) {
	if err := checkStamp(data); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil { // Arrow's reader panics on many malformed files.
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			p, err = nil, fmt.Errorf("the partial is malformed: %w", err)
		}
	}()
	r, err := ipc.NewFileReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	row, err := r.RecordBatchAt(0)
	if err != nil {
		return nil, err
	}
	header, _ := r.Schema().Metadata().GetValue(headerKey)
	err = json.Unmarshal([]byte(header), &p)
	for i := 0; i < int(row.NumCols()) && err == nil; i++ {
		err = addColumn(p, r.Schema().Field(i), row.Column(i))
	}
	return p, err
}

func checkStamp(data []byte) error {
	found := stampPattern.FindSubmatch(data[max(bytes.Index(data, []byte("weft partial, ")), 0):])
	switch {
	case found == nil:
		return errors.New("it is not one of Weft's partials, or it is damaged")
	case string(found[1]) != fmt.Sprint(PartialVersion):
		return fmt.Errorf("the partial's format is version %s, and this Weft reads version %d", found[1], PartialVersion)
	case bytes.Contains(data, stamp(0)) || !bytes.Equal(found[0], stamp(xxh3.Hash(bytes.ReplaceAll(data, found[0], stamp(0))))):
		return errors.New("the partial is damaged or truncated: its checksum does not match")
	}
	return nil
}

func addColumn(p *exec.Partial, field arrow.Field, list arrow.Array) error {
	var c column
	description, _ := field.Metadata.GetValue(columnKey)
	if err := json.Unmarshal([]byte(description), &c); err != nil {
		return err
	}
	t, known := elem.ParseType(c.Type)
	section := sections(p)[c.Section]
	if !known || section == nil {
		return fmt.Errorf("the column %q is unknown", field.Name)
	}
	items := list.Data().Children()[0]
	v := convert.NewVector(t, items.Len())
	if items.Len() > 0 {
		copy(v.Data, items.Buffers()[1].Bytes())
	}
	if *section == nil {
		*section = map[string]exec.Array{}
	}
	a := (*section)[c.Array]
	if c.Offsets {
		a.Offsets = append(a.Offsets, v)
	} else {
		a = exec.Array{Values: v, Shape: c.Shape}
	}
	(*section)[c.Array] = a
	return nil
}
