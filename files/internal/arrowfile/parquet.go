package arrowfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/arrowform"
	"github.com/weft/weft/internal/convert"
)

// OpenParquet opens a Parquet file.
func OpenParquet(data []byte) (table.Table, error) {
	allocator := allocatorFor(data)
	raw, err := file.NewParquetReader(bytes.NewReader(data), file.WithReadProps(parquet.NewReaderProperties(allocator)))
	if err != nil {
		return table.Table{}, err
	}
	metadata := raw.MetaData().KeyValueMetadata()
	value := func(key string) string { return *cmp.Or(metadata.FindValue(key), new("")) }
	// The metadata may hold an Arrow schema, which the reader would parse without checking its sizes.
	raw.MetaData().FileMetaData.KeyValueMetadata = nil
	reader, err := pqarrow.NewFileReader(raw, pqarrow.ArrowReadProperties{}, allocator)
	if err != nil {
		return table.Table{}, err
	}
	schema, err := reader.Schema()
	if err != nil {
		return table.Table{}, err
	}
	durations := durationUnits(value("ARROW:schema"))
	return newTable(schema, value(pandasKey), func(r table.Request) (host.Array, error) {
		field := schema.Field(r.Column)
		if dt := field.Type; hasFields(dt) {
			return host.Array{}, fmt.Errorf("the type %v cannot be read as %v", dt, r.As.Elem)
		}
		whole := convert.NewBuilder(r.As)
		if err := readParquetColumn(whole, reader, r.Column, cmp.Or(arrowform.TimeUnit(field.Type), durations[field.Name])); err != nil {
			return host.Array{}, err
		}
		return whole.Array()
	}), nil
}

// durationUnits returns the unit of each column of durations. Parquet stores them as plain integers, so
// only the Arrow schema in its metadata tells them apart. That schema is optional, and may use types
// that the library panics on; the file is then read by its Parquet types alone.
func durationUnits(encodedSchema string) map[string]time.Duration {
	defer func() { _ = recover() }()
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encodedSchema, "="))
	if err != nil || checkIPC(data) != nil {
		return nil
	}
	reader, err := newIPCReader(data, ipc.WithEnsureNativeEndian(false))
	if err != nil {
		return nil
	}
	units := map[string]time.Duration{}
	for _, field := range reader.Schema().Fields() {
		if duration, ok := arrowform.Leaf(field.Type).(*arrow.DurationType); ok {
			units[field.Name] = duration.Unit.Multiplier()
		}
	}
	return units
}

// hasFields reports whether dt holds structs. Arrow reads those on goroutines of its own, where a
// damaged file would end the process.
func hasFields(dt arrow.DataType) bool { return arrowform.Leaf(dt).ID() == arrow.STRUCT }

// readParquetColumn reads in batches, so that a false number of rows cannot exhaust memory.
func readParquetColumn(whole *convert.Builder, reader *pqarrow.FileReader, column int, unit time.Duration) error {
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
		if err := appendChunks(whole, batch.Chunks(), unit); err != nil {
			return err
		}
		rows += int64(batch.Len())
	}
	return nil
}

// WriteParquet writes a Parquet file, compressed with Snappy.
func WriteParquet(w io.Writer, columns []table.Column) error {
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(1<<20))
	return writeBatches(columns, copiedBatchBytes, func(schema *arrow.Schema) (batchWriter, error) {
		// Arrow would close a writer that can be closed, but w belongs to the caller.
		return pqarrow.NewFileWriter(schema, struct{ io.Writer }{w}, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	})
}
