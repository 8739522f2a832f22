package arrowfile

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft/weft/files/internal/table"
)

// rowGroupBytes is the size of a row group before it is compressed.
const rowGroupBytes = 8 << 20

// WriteParquet writes a Parquet file, compressed with Snappy.
func WriteParquet(w io.Writer, columns []table.Column) error {
	return writeBatches(columns, rowGroupBytes, func(schema *arrow.Schema) (batchWriter, error) { return newParquetWriter(w, schema) })
}

// parquetWriter encodes the columns of a row group side by side, which the library's writer of Arrow tables does not.
type parquetWriter struct{ *file.Writer }

func newParquetWriter(w io.Writer, nullable *arrow.Schema) (batchWriter, error) {
	fields := nullable.Fields()
	// Looking for repeated numbers would take most of the time, and Snappy finds much of what it would.
	options := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false), parquet.WithBatchSize(stepEntries),
		parquet.WithDataPageSize(256 << 10),
	}
	for i, field := range fields {
		if fields[i].Nullable = false; arrow.IsBaseBinary(field.Type.ID()) {
			options = append(options, parquet.WithDictionaryFor(field.Name, true))
		}
	}
	schema, properties := arrow.NewSchema(fields, nil), parquet.NewWriterProperties(options...)
	stored, err := pqarrow.ToParquet(schema, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	var header bytes.Buffer
	if err := ipc.NewWriter(&header, ipc.WithSchema(schema)).Close(); err != nil {
		return nil, err
	}
	// The library would close a writer that can be closed, but w belongs to the caller.
	writer, err := file.NewParquetWriterWithError(struct{ io.Writer }{w}, stored.Root(), file.WithWriterProps(properties))
	if err != nil {
		return nil, err
	}
	return parquetWriter{writer}, writer.AppendKeyValueMetadata(arrowSchemaKey, base64.StdEncoding.EncodeToString(header.Bytes()))
}

func (w parquetWriter) Write(batch arrow.RecordBatch) error {
	group, err := w.AppendBufferedRowGroupChecked()
	if err != nil {
		return err
	}
	write := func(i int) (any, error) { return nil, writeColumn(group, i, batch.Column(i)) }
	if _, err := table.SideBySide(len(batch.Columns()), write); err != nil {
		return err
	}
	return group.Close()
}

func writeColumn(group file.BufferedRowGroupWriter, i int, column arrow.Array) error {
	chunk, err := group.Column(i)
	if err != nil {
		return err
	}
	var l levels
	if lists, ok := column.(array.ListLike); ok {
		for row := range column.Len() {
			l.add(lists, row, 0, 0)
		}
	}
	ctx := pqarrow.NewArrowWriteContext(context.Background(), nil)
	return pqarrow.WriteArrowToColumn(ctx, chunk, elementsOf(column), l.definitions, l.repetitions, false)
}

func elementsOf(column arrow.Array) arrow.Array {
	if lists, ok := column.(array.ListLike); ok {
		return elementsOf(lists.ListValues())
	}
	return column
}

// levels are those of a column of lists with no nulls. Each list is a repeated node and an optional one.
type levels struct{ definitions, repetitions []int16 }

// add adds the entries of one list at a depth. The first of them has the given repetition level.
func (l *levels) add(lists array.ListLike, list int, depth, repetition int16) {
	start, end := lists.ValueOffsets(list)
	if start == end {
		l.definitions, l.repetitions = append(l.definitions, 2*depth), append(l.repetitions, repetition)
	}
	inner, isNested := lists.ListValues().(array.ListLike)
	for item := start; item < end; item, repetition = item+1, depth+1 {
		if isNested {
			l.add(inner, int(item), depth+1, repetition)
		} else {
			l.definitions, l.repetitions = append(l.definitions, 2*depth+2), append(l.repetitions, repetition)
		}
	}
}
