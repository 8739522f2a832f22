package arrowform

import (
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Field is a column, or else a field of the structs in one, with the lists that lie around those.
type Field struct {
	Name   string // such as Muon.pt
	Column int
	Path   []int          // which field to take in each struct on the way
	Type   arrow.DataType // of its elements
	Unit   time.Duration  // of its times, or 0
}

// Fields returns the fields of a schema that are no structs themselves.
func Fields(schema *arrow.Schema) (fields []Field) {
	for i, column := range schema.Fields() {
		fields = appendFields(fields, Field{Name: column.Name, Column: i}, column.Type)
	}
	return fields
}

func appendFields(fields []Field, f Field, dt arrow.DataType) []Field {
	record, ok := Leaf(dt).(*arrow.StructType)
	if !ok {
		f.Type, f.Unit = Leaf(dt), TimeUnit(dt)
		return append(fields, f)
	}
	for i, inner := range record.Fields() {
		fields = appendFields(fields, Field{Name: f.Name + "." + inner.Name, Column: f.Column, Path: append(slices.Clip(f.Path), i)}, inner.Type)
	}
	return fields
}

// withNullsOf returns a field of parent that is null wherever parent is, too.
func withNullsOf(parent *array.Struct, field arrow.Array) arrow.Array {
	if parent.NullN() == 0 || field.DataType().ID() == arrow.NULL {
		return field
	}
	data := field.Data()
	valid := make([]byte, bitutil.BytesForBits(int64(data.Offset()+data.Len())))
	for i := range data.Len() {
		bitutil.SetBitTo(valid, data.Offset()+i, parent.IsValid(i) && field.IsValid(i))
	}
	all := append([]*memory.Buffer{memory.NewBufferBytes(valid)}, data.Buffers()[1:]...)
	return array.MakeFromData(array.NewData(data.DataType(), data.Len(), all, data.Children(), array.UnknownNullCount, data.Offset()))
}
