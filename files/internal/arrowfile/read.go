// Package arrowfile reads and writes Arrow IPC and Parquet files.
package arrowfile

import (
	"encoding/json"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft/weft/internal/recycle"
)

// boundedAllocator refuses a buffer out of all proportion to the file that claims it.
type boundedAllocator struct {
	memory.Allocator
	limit int
}

func bounded(allocator memory.Allocator, fileSize int) memory.Allocator {
	return boundedAllocator{allocator, 512<<20 + 64*fileSize}
}

func (b boundedAllocator) Allocate(size int) []byte { return b.Reallocate(size, nil) }

func (b boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > b.limit {
		// An allocator has no other way to fail. table.Guarded turns this into an error.
		panic(fmt.Errorf("it claims a buffer of %d bytes, over the limit of %d for a file of its size", size, b.limit))
	}
	return b.Allocator.Reallocate(size, old)
}

// pageAllocator serves the pages of a Parquet file, which are filled before they are read, and which no array shares.
type pageAllocator struct{}

func (pageAllocator) Allocate(size int) []byte { return recycle.Get(size) }
func (pageAllocator) Free(b []byte)            { recycle.Put(b) }

func (pageAllocator) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	b := recycle.Get(size)
	copy(b, old)
	return b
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
