package arrowfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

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
		byteOrder, ipc.WithAllocator(bounded(memory.NewGoAllocator(), len(data))), ipc.WithBodySizeLimit(size), ipc.WithMetadataSizeLimit(size),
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
	if err != nil {
		return table.Table{}, err
	}
	f := &ipcFile{data: data, schema: reader.Schema(), fields: arrowform.Fields(reader.Schema())}
	for _, field := range f.fields {
		f.names = append(f.names, field.Name)
	}
	pandas, _ := f.schema.Metadata().GetValue(pandasKey)
	counted, ok := reader.(*ipc.FileReader)
	return table.Table{Names: f.names, Batches: f.read, Mapped: ok && counted.NumRecords() == 1, Index: pandasIndex(pandas)}, nil
}

type ipcFile struct {
	data   []byte
	schema *arrow.Schema
	fields []arrowform.Field
	names  []string
}

func (f *ipcFile) read(requests []table.Request) iter.Seq[table.Batch] {
	return func(yield func(table.Batch) bool) {
		data := f.data
		if !f.schema.IsNativeEndian() {
			data = bytes.Clone(data) // Arrow swaps bytes in place, and a mapped file is read-only.
		}
		reader, err := newIPCReader(data, ipc.WithEnsureNativeEndian(true))
		for isFirst := true; err == nil; isFirst = false {
			var batch arrow.RecordBatch
			if batch, err = table.Guarded(reader.Read); errors.Is(err, io.EOF) {
				if isFirst {
					yield(table.NoRows(requests))
				}
				return
			}
			if err == nil && !yield(f.batch(batch, requests)) {
				return
			}
		}
		yield(table.Decoded(nil, err))
	}
}

func (f *ipcFile) batch(batch arrow.RecordBatch, requests []table.Request) table.Batch {
	batch.Retain() // The reader would release it with the next.
	return func() ([]host.Array, error) {
		return table.EachColumn(f.names, requests, func(i int) (host.Array, error) {
			field, as := f.fields[requests[i].Column], requests[i].As
			shape := tensorShape(f.schema.Field(field.Column))
			if len(shape) < 2 || as.Rank() != 1+len(shape) || as.Missing {
				return field.Import(batch.Column(field.Column), as)
			}
			flat := as
			flat.Shape, flat.Depth = []int{0, 0}, 0
			a, err := field.Import(batch.Column(field.Column), flat)
			if err != nil {
				return a, err
			}
			a.Shape = append(a.Shape[:1], shape...)
			if err := convert.Check(a); err != nil {
				return a, err
			}
			return convert.To(a, as)
		})
	}
}

// tensorShape returns the shape of each row, if field holds Arrow's fixed-shape tensors in row-major order.
func tensorShape(field arrow.Field) []int {
	var tensor struct{ Shape, Permutation []int }
	name, _ := field.Metadata.GetValue(ipc.ExtensionTypeKeyName)
	metadata, _ := field.Metadata.GetValue(ipc.ExtensionMetadataKeyName)
	if name != "arrow.fixed_shape_tensor" || json.Unmarshal([]byte(metadata), &tensor) != nil || !slices.IsSorted(tensor.Permutation) {
		return nil
	}
	return tensor.Shape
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
