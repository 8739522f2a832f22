package arrowfile

import (
	"errors"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/internal/arrowform"
	"github.com/weft/weft/internal/convert"
)

// copiedBatchBytes is the size of a batch whose values must be copied to be written.
const copiedBatchBytes = 8 << 20

// batchWriter is what the writers of Arrow IPC and of Parquet share.
type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// writeBatches writes the columns in batches of one row or more, and of at most maxBytes of values if rows allow.
func writeBatches(columns []table.Column, maxBytes int, open func(*arrow.Schema) (batchWriter, error)) error {
	rows, err := table.Rows(columns)
	if err != nil {
		return err
	}
	var writer batchWriter
	for start, end := 0, 0; writer == nil || start < rows; start = end {
		end = start + max(sort.Search(rows-start, func(n int) bool { return valueBytes(columns, start, start+n+1) > maxBytes }), min(rows, 1))
		batch, err := newBatch(columns, start, end)
		if err == nil && writer == nil {
			writer, err = open(batch.Schema())
		}
		if err == nil {
			err = writer.Write(batch)
		}
		if err != nil {
			return err
		}
	}
	return writer.Close()
}

func valueBytes(columns []table.Column, start, end int) (bytes int) {
	for _, c := range columns {
		a := c.Array
		if convert.Axes(a) > 0 {
			a = convert.Window(a, start, end)
		}
		bytes += len(a.Values.Data)
	}
	return bytes
}

func newBatch(columns []table.Column, start, end int) (arrow.RecordBatch, error) {
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, c := range columns {
		a := c.Array
		if end-start < convert.Rows(a) {
			a = convert.Slice(a, start, end)
		}
		var err error
		if arrays[i], err = arrowform.Export(a); err != nil {
			return nil, table.InColumn(c.Name, fromRow(start, err))
		}
		fields[i] = arrow.Field{Name: c.Name, Type: arrays[i].DataType(), Nullable: true}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(end-start)), nil
}

// fromRow makes the row that err names count from the start of the file, where it counted from a batch at row start.
func fromRow(start int, err error) error {
	if fault, ok := errors.AsType[*convert.Error](err); ok && len(fault.Index) > 0 {
		fault.Index[0] += start
	}
	return err
}
