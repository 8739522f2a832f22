// Package arrowfile reads and writes Arrow IPC and Parquet files.
package arrowfile

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft/weft/files/internal/table"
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
		// An allocator has no other way to fail. Package files turns this into an error.
		panic(fmt.Errorf("it claims a buffer of %d bytes, over the limit of %d for a file of its size", size, b.limit))
	}
	return b.GoAllocator.Reallocate(size, old)
}

// pandasKey names the metadata in which pandas describes a data frame.
const pandasKey = "pandas"

// newTable returns the table that has the fields of schema. pandas is the metadata under pandasKey, or "".
func newTable(schema *arrow.Schema, pandas string, read func(table.Request) (host.Array, error)) table.Table {
	var names []string
	for _, field := range schema.Fields() {
		names = append(names, field.Name)
	}
	t := table.ByColumn(names, read)
	var frame struct {
		Index []any `json:"index_columns"` // the name of a column, or an object for a range that is not stored
	}
	_ = json.Unmarshal([]byte(pandas), &frame) // Without valid metadata there is no index.
	for _, level := range frame.Index {
		if name, ok := level.(string); ok {
			t.Index = append(t.Index, name)
		}
	}
	return t
}

// appendChunks adds the chunks of a column to whole. unit is that of their times, or 0 for plain numbers.
func appendChunks(whole *convert.Builder, chunks []arrow.Array, unit time.Duration) error {
	for _, chunk := range chunks {
		part, err := arrowform.Import(chunk, unit, whole.Type)
		if err != nil {
			return fromRow(whole.Rows(), err)
		}
		whole.Append(part)
	}
	return whole.Err()
}
