package arrowfile

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/arrowform"
)

// The library decodes a Parquet file's pages, straight into the arrays that are returned. Its layer that makes Arrow
// arrays is not used: that copies the values again, and reads every field of a struct.

type parquetFile struct {
	reader *file.Reader
	leaves []leaf
	names  []string
	groups []int64 // the rows in each row group
}

// OpenParquet opens a Parquet file.
func OpenParquet(data *io.SectionReader) (table.Table, error) {
	reader, err := newParquetReader(data)
	if err != nil {
		return table.Table{}, err
	}
	metadata := func(key string) string { return *cmp.Or(reader.MetaData().KeyValueMetadata().FindValue(key), new("")) }
	f := &parquetFile{reader: reader, leaves: leavesOf(reader.MetaData().Schema)}
	durations := durationUnits(metadata(arrowSchemaKey))
	for i, leaf := range f.leaves {
		f.names, f.leaves[i].duration = append(f.names, leaf.name), durations[leaf.name]
	}
	for group := range reader.NumRowGroups() {
		f.groups = append(f.groups, reader.MetaData().RowGroup(group).NumRows())
	}
	return table.Table{
		Names: f.names, Index: pandasIndex(metadata(pandasKey)),
		Batches: f.read(0, len(f.groups)), RowGroups: f.groups, OnlyRowGroups: f.read,
	}, nil
}

// arrowSchemaKey names the metadata that holds the Arrow types which Parquet's own do not tell.
const arrowSchemaKey = "ARROW:schema"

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
	for _, field := range arrowform.Fields(reader.Schema()) {
		if field.Type.ID() == arrow.DURATION {
			units[field.Name] = field.Unit
		}
	}
	return units
}

// maxBatchRows is where a row group is cut into several batches. One with lists is always a single batch.
const maxBatchRows = 2 << 20

// read returns the batches of the row groups from start up to end.
func (f *parquetFile) read(start, end int) func([]table.Request) iter.Seq[table.Batch] {
	return func(requests []table.Request) iter.Seq[table.Batch] {
		hasLists := slices.ContainsFunc(requests, func(r table.Request) bool { return len(f.leaves[r.Column].lists) > 0 })
		return func(yield func(table.Batch) bool) {
			if start == end {
				yield(table.NoRows(requests))
			}
			for group := start; group < end; group++ {
				g := f.rowGroup(group, requests)
				for g.rowsLeft > maxBatchRows && !hasLists {
					if !yield(table.Decoded(g.next(maxBatchRows))) {
						return
					}
				}
				if !yield(func() ([]host.Array, error) { return g.next(g.rowsLeft) }) {
					return
				}
			}
		}
	}
}

// A rowGroup is one that is being read.
type rowGroup struct {
	*parquetFile
	group    *file.RowGroupReader
	requests []table.Request
	chunks   []file.ColumnChunkReader // for each request, once it has begun
	rowsLeft int64
}

func (f *parquetFile) rowGroup(i int, requests []table.Request) *rowGroup {
	return &rowGroup{f, f.reader.RowGroup(i), requests, make([]file.ColumnChunkReader, len(requests)), f.groups[i]}
}

// next reads the next rows, their columns side by side.
func (g *rowGroup) next(rows int64) ([]host.Array, error) {
	g.rowsLeft -= rows
	return table.SideBySide(len(g.requests), func(i int) (host.Array, error) {
		a, err := table.Guarded(func() (host.Array, error) { return g.column(i, rows) })
		return a, table.InColumn(g.names[g.requests[i].Column], err)
	})
}

func (g *rowGroup) column(i int, rows int64) (a host.Array, err error) {
	r := g.requests[i]
	if g.chunks[i] == nil {
		if g.chunks[i], err = g.group.Column(r.Column); err != nil {
			return a, err
		}
	}
	if g.rowsLeft == 0 {
		defer g.chunks[i].Close()
	}
	stored, err := g.leaves[r.Column].read(g.chunks[i], rows)
	if err != nil {
		return a, err
	}
	return stored.To(r.As)
}

var errRowCount = errors.New("it holds another number of rows than the file claims: the file is damaged")
