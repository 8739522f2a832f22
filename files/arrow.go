package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/arrowform"
	"github.com/weft/weft/internal/convert"
)

// boundedAllocator refuses a buffer out of all proportion to the file that claims it.
type boundedAllocator struct {
	*memory.GoAllocator
	limit int
}

func allocatorFor(data []byte) memory.Allocator {
	return boundedAllocator{memory.NewGoAllocator(), 512<<20 + 64*len(data)}
}

func (b boundedAllocator) Allocate(size int) []byte { return b.Reallocate(size, nil) }

func (b boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > b.limit {
		// An allocator has no other way to fail. Load turns this into an error.
		panic(fmt.Errorf("it claims a buffer of %d bytes, over the limit of %d for a file of its size", size, b.limit))
	}
	return b.GoAllocator.Reallocate(size, old)
}

// ipcReader is what the readers of Arrow's file and stream formats share.
type ipcReader interface {
	arrio.Reader
	Schema() *arrow.Schema
}

func newIPCReader(data []byte, byteOrder ipc.Option) (ipcReader, error) {
	size := int64(len(data))
	options := []ipc.Option{
		byteOrder, ipc.WithAllocator(allocatorFor(data)), ipc.WithBodySizeLimit(size), ipc.WithMetadataSizeLimit(size),
	}
	if bytes.HasPrefix(data, ipc.Magic) {
		return ipc.NewMappedFileReader(data, options...)
	}
	return ipc.NewReader(bytes.NewReader(data), options...)
}

func openIPC(data []byte, _ CSVOptions) (table, error) {
	if err := checkIPC(data); err != nil {
		return table{}, err
	}
	reader, err := newIPCReader(data, ipc.WithEnsureNativeEndian(false))
	if err == nil && !reader.Schema().IsNativeEndian() {
		// Arrow swaps bytes in place, and a mapped file is read-only.
		reader, err = newIPCReader(bytes.Clone(data), ipc.WithEnsureNativeEndian(true))
	}
	if err != nil {
		return table{}, err
	}
	schema := reader.Schema()
	chunks := make([][]arrow.Array, schema.NumFields())
	for {
		batch, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return table{}, err
		}
		batch.Retain()
		for i, chunk := range batch.Columns() {
			chunks[i] = append(chunks[i], chunk)
		}
	}
	return byColumn(fieldNames(schema), func(r request) (host.Array, error) {
		return importChunks(chunks[r.column], r.as)
	}), nil
}

func fieldNames(schema *arrow.Schema) (names []string) {
	for _, field := range schema.Fields() {
		names = append(names, field.Name)
	}
	return names
}

// importChunks joins the chunks of a column. A single chunk need not be copied.
func importChunks(chunks []arrow.Array, t convert.Type) (host.Array, error) {
	if len(chunks) == 1 {
		return arrowform.Import(chunks[0], t)
	}
	whole := convert.NewBuilder(t)
	if err := appendChunks(whole, chunks); err != nil {
		return host.Array{}, err
	}
	return whole.Array()
}

func appendChunks(whole *convert.Builder, chunks []arrow.Array) error {
	for _, chunk := range chunks {
		part, err := arrowform.Import(chunk, whole.Type)
		if fault, ok := errors.AsType[*convert.Error](err); ok {
			fault.Index[0] += whole.Rows()
		}
		if err != nil {
			return err
		}
		whole.Append(part)
	}
	return whole.Err()
}

func openParquet(data []byte, _ CSVOptions) (table, error) {
	allocator := allocatorFor(data)
	raw, err := file.NewParquetReader(bytes.NewReader(data), file.WithReadProps(parquet.NewReaderProperties(allocator)))
	if err != nil {
		return table{}, err
	}
	// The Arrow schema that may be stored here changes no value, and Arrow would parse it unchecked.
	raw.MetaData().FileMetaData.KeyValueMetadata = nil
	reader, err := pqarrow.NewFileReader(raw, pqarrow.ArrowReadProperties{}, allocator)
	if err != nil {
		return table{}, err
	}
	schema, err := reader.Schema()
	if err != nil {
		return table{}, err
	}
	return byColumn(fieldNames(schema), func(r request) (host.Array, error) {
		if dt := schema.Field(r.column).Type; hasFields(dt) {
			return host.Array{}, fmt.Errorf("the type %v cannot be read as %v", dt, r.as.Elem)
		}
		whole := convert.NewBuilder(r.as)
		if err := readParquetColumn(whole, reader, r.column); err != nil {
			return host.Array{}, err
		}
		return whole.Array()
	}), nil
}

// hasFields reports whether dt holds structs. Arrow reads those on goroutines of its own, where a
// damaged file would end the process.
func hasFields(dt arrow.DataType) bool {
	if list, ok := dt.(arrow.ListLikeType); ok {
		return hasFields(list.Elem())
	}
	return dt.ID() == arrow.STRUCT
}

// readParquetColumn reads in batches, so that memory follows the rows there are, not the rows claimed.
func readParquetColumn(whole *convert.Builder, reader *pqarrow.FileReader, column int) error {
	const batchRows = 1 << 16
	batches, err := reader.GetColumn(context.Background(), column)
	if err != nil {
		return err
	}
	var claimed, rows int64
	for group := range reader.ParquetReader().NumRowGroups() {
		claimed += reader.ParquetReader().MetaData().RowGroup(group).NumRows()
	}
	for rows < claimed {
		batch, err := batches.NextBatch(min(batchRows, claimed-rows))
		if err != nil {
			return err
		}
		if batch.Len() == 0 {
			return fmt.Errorf("the file claims %d rows but holds %d: it is damaged", claimed, rows)
		}
		if err := appendChunks(whole, batch.Chunks()); err != nil {
			return err
		}
		rows += int64(batch.Len())
	}
	return nil
}

// batchWriter is what the writers of Arrow IPC and of Parquet share.
type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

func writeBatch(columns []Column, open func(*arrow.Schema) (batchWriter, error)) error {
	rows, err := sameRows(columns)
	if err != nil {
		return err
	}
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, c := range columns {
		if arrays[i], err = arrowform.Export(c.Array); err != nil {
			return inColumn(c.Name, err)
		}
		fields[i] = arrow.Field{Name: c.Name, Type: arrays[i].DataType(), Nullable: true}
	}
	schema := arrow.NewSchema(fields, nil)
	writer, err := open(schema)
	if err != nil {
		return err
	}
	if err := writer.Write(array.NewRecordBatch(schema, arrays, int64(rows))); err != nil {
		return err
	}
	return writer.Close()
}

func writeIPCFile(w io.Writer, columns []Column) error {
	return writeBatch(columns, func(schema *arrow.Schema) (batchWriter, error) {
		return ipc.NewFileWriter(w, ipc.WithSchema(schema))
	})
}

func writeIPCStream(w io.Writer, columns []Column) error {
	return writeBatch(columns, func(schema *arrow.Schema) (batchWriter, error) {
		return ipc.NewWriter(w, ipc.WithSchema(schema)), nil
	})
}

func writeParquet(w io.Writer, columns []Column) error {
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(1<<20))
	return writeBatch(columns, func(schema *arrow.Schema) (batchWriter, error) {
		return pqarrow.NewFileWriter(schema, w, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	})
}
