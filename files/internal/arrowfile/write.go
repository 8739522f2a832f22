package arrowfile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/internal/arrowform"
)

// copiedBatchBytes is the size of a batch whose values must be copied to be written.
const copiedBatchBytes = 8 << 20

// batchWriter is what the writers of Arrow IPC and of Parquet share.
type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// writeBatches writes the columns in batches of one row or more, and of at most maxBytes if rows allow.
func writeBatches(columns []table.Column, maxBytes int, open func(*arrow.Schema) (batchWriter, error)) error {
	columns, _, err := table.AsRows(columns)
	if err != nil {
		return err
	}
	var writer batchWriter
	for start, end := range table.Spans(columns, maxBytes) {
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

func newBatch(columns []table.Column, start, end int) (arrow.RecordBatch, error) {
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, c := range columns {
		var err error
		if arrays[i], err = arrowform.Export(table.Slice(c.Array, start, end)); err != nil {
			return nil, table.InColumn(c.Name, table.FromRow(start, err))
		}
		fields[i] = arrow.Field{Name: c.Name, Type: arrays[i].DataType(), Nullable: true}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(end-start)), nil
}
