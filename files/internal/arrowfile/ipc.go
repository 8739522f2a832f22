package arrowfile

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/arrowform"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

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

// OpenIPC opens Arrow's file or stream format.
func OpenIPC(data []byte) (table.Table, error) {
	if err := checkIPC(data); err != nil {
		return table.Table{}, err
	}
	reader, err := newIPCReader(data, ipc.WithEnsureNativeEndian(false))
	if err == nil && !reader.Schema().IsNativeEndian() {
		// Arrow swaps bytes in place, and a mapped file is read-only.
		reader, err = newIPCReader(bytes.Clone(data), ipc.WithEnsureNativeEndian(true))
	}
	if err != nil {
		return table.Table{}, err
	}
	schema := reader.Schema()
	chunks := make([][]arrow.Array, schema.NumFields())
	for {
		batch, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return table.Table{}, err
		}
		batch.Retain()
		for i, chunk := range batch.Columns() {
			chunks[i] = append(chunks[i], chunk)
		}
	}
	pandas, _ := schema.Metadata().GetValue(pandasKey)
	return newTable(schema, pandas, func(r table.Request) (host.Array, error) {
		chunks, unit := chunks[r.Column], arrowform.TimeUnit(schema.Field(r.Column).Type)
		if len(chunks) == 1 { // A single chunk need not be copied.
			return arrowform.Import(chunks[0], unit, r.As)
		}
		whole := convert.NewBuilder(r.As)
		if err := appendChunks(whole, chunks, unit); err != nil {
			return host.Array{}, err
		}
		return whole.Array()
	}), nil
}

// WriteFile writes Arrow's file format.
func WriteFile(w io.Writer, columns []table.Column) error {
	return writeBatches(columns, ipcBatchBytes(columns), func(schema *arrow.Schema) (batchWriter, error) {
		return ipc.NewFileWriter(w, ipc.WithSchema(schema))
	})
}

// WriteStream writes Arrow's stream format.
func WriteStream(w io.Writer, columns []table.Column) error {
	return writeBatches(columns, ipcBatchBytes(columns), func(schema *arrow.Schema) (batchWriter, error) {
		return ipc.NewWriter(w, ipc.WithSchema(schema)), nil
	})
}

// ipcBatchBytes prefers a single batch, which a reader can map. But bf16 is copied to be widened.
func ipcBatchBytes(columns []table.Column) int {
	if slices.ContainsFunc(columns, func(c table.Column) bool { return c.Array.Values.Type == elem.BF16 }) {
		return copiedBatchBytes
	}
	return math.MaxInt
}
