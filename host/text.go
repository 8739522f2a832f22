package host

import (
	"math"

	"github.com/weft/weft/graph/dtype"
)

// TextOf returns a vector that holds a copy of the strings.
func TextOf(strings []string) Array {
	size := 0
	for _, s := range strings {
		size += len(s)
	}
	if size <= math.MaxInt32 {
		return pack[int32](strings, size)
	}
	return pack[int64](strings, size)
}

func pack[O int32 | int64](strings []string, size int) Array {
	data, offsets := make([]byte, 0, size), make([]O, len(strings)+1)
	for i, s := range strings {
		data = append(data, s...)
		offsets[i+1] = O(len(data))
	}
	return Array{Values: Vector{dtype.Str, data}, Offsets: []Vector{VectorOf(offsets)}}
}

// Text returns a copy of string i of text, counted through the whole of a.
func (a Array) Text(i int) string {
	start, end := a.span(i)
	return string(a.Values.Data[start:end])
}

// Strings returns a copy of all the strings of text, in order.
func (a Array) Strings() []string {
	count := 1
	if len(a.Offsets) > 0 {
		count = a.Offsets[len(a.Offsets)-1].Len() - 1
	}
	all, strings := string(a.Values.Data), make([]string, count)
	for i := range strings {
		start, end := a.span(i)
		strings[i] = all[start:end]
	}
	return strings
}

// span returns where string i lies among the bytes.
func (a Array) span(i int) (start, end int64) {
	if len(a.Offsets) == 0 {
		return 0, int64(len(a.Values.Data))
	}
	offsets := a.Offsets[len(a.Offsets)-1]
	return offsets.At(i).Int(), offsets.At(i + 1).Int()
}
