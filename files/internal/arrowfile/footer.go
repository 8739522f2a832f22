package arrowfile

import (
	"context"
	"encoding/binary"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/weft/weft/files/internal/table"
)

func newParquetReader(data *io.SectionReader) (*file.Reader, error) {
	properties := parquet.NewReaderProperties(bounded(pageAllocator{}, int(data.Size())))
	properties.BufferedStreamEnabled = true // so that it holds a page at a time
	reader, err := table.Guarded(func() (*file.Reader, error) { return file.NewParquetReader(data, file.WithReadProps(properties)) })
	if err == nil || !strings.Contains(err.Error(), "invalid logical type") {
		return reader, err
	}
	footer, err := withoutUnknownTypes(data)
	if err != nil {
		return nil, err
	}
	return file.NewParquetReader(data, file.WithReadProps(properties), file.WithMetadata(footer))
}

// withoutUnknownTypes reads the footer of a file that has a logical type newer than the library, which refuses the
// whole file for that. The format asks readers to take such a column as its physical type.
func withoutUnknownTypes(data *io.SectionReader) (*metadata.FileMetaData, error) {
	var tail [8]byte // the footer's size, and the signature
	end := data.Size() - int64(len(tail))
	if _, err := data.ReadAt(tail[:], end); err != nil {
		return nil, err
	}
	size, ctx := int64(binary.LittleEndian.Uint32(tail[:])), context.Background()
	footer, rewritten := newLike(metadata.FileMetaData{}.FileMetaData), thrift.NewTMemoryBuffer()
	encoded := thrift.NewStreamTransportR(io.NewSectionReader(data, end-size, size))
	if err := footer.Read(ctx, thrift.NewTCompactProtocolConf(encoded, nil)); err != nil {
		return nil, err
	}
	for _, node := range footer.Schema {
		if node.LogicalType != nil && node.LogicalType.CountSetFieldsLogicalType() == 0 {
			node.LogicalType = nil
		}
	}
	if err := footer.Write(ctx, thrift.NewTCompactProtocolConf(rewritten, nil)); err != nil {
		return nil, err
	}
	return metadata.NewFileMetaData(rewritten.Bytes(), nil)
}

// newLike is new for a type that the library does not let others name.
func newLike[T any](*T) *T { return new(T) }
