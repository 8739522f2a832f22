// Package arrowfile reads and writes Arrow IPC and Parquet files.
package arrowfile

import (
	"encoding/json"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// boundedAllocator refuses a buffer out of all proportion to the file that claims it.
type boundedAllocator struct {
	*memory.GoAllocator
	limit int
}

func allocatorFor(fileSize int) memory.Allocator {
	return boundedAllocator{memory.NewGoAllocator(), 512<<20 + 64*fileSize}
}

func (b boundedAllocator) Allocate(size int) []byte { return b.Reallocate(size, nil) }

func (b boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > b.limit {
		// An allocator has no other way to fail. table.Guarded turns this into an error.
		panic(fmt.Errorf("it claims a buffer of %d bytes, over the limit of %d for a file of its size", size, b.limit))
	}
	return b.GoAllocator.Reallocate(size, old)
}

// pandasKey names the metadata in which pandas describes a data frame.
const pandasKey = "pandas"

// pandasIndex returns the columns that hold an index, by the metadata under pandasKey.
func pandasIndex(metadata string) (names []string) {
	var frame struct {
		Index []any `json:"index_columns"` // the name of a column, or an object for a range that is not stored
	}
	_ = json.Unmarshal([]byte(metadata), &frame) // Without valid metadata there is no index.
	for _, level := range frame.Index {
		if name, ok := level.(string); ok {
			names = append(names, name)
		}
	}
	return names
}
