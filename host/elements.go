package host

import (
	"time"
	"unsafe"

	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/internal/elem"
)

// ArrayOf returns data as a vector. It copies only strings and times, which Go lays out in another way.
func ArrayOf[T dtype.Element](data []T) Array {
	values := Vector{Type: dtype.TypeOf[T]()}
	switch values.Type {
	case dtype.Str:
		return TextOf(sliceAs[string](data))
	case dtype.Time:
		microseconds := make([]int64, len(data))
		for i, t := range sliceAs[time.Time](data) {
			microseconds[i] = dtype.ScalarOf(t).Int()
		}
		values.Data = elem.Bytes(microseconds)
	default:
		values.Data = sliceAs[byte](data)
	}
	return Array{Values: values, Shape: []int{len(data)}}
}

// Elements returns the elements of a in order, whose type T must stand for. It copies only strings and times.
func Elements[T dtype.Element](a Array) []T {
	switch a.Values.Type {
	case dtype.Str:
		return sliceAs[T](a.Strings())
	case dtype.Time:
		times := make([]T, a.Values.Len())
		for i := range times {
			times[i] = dtype.As[T](a.Values.At(i))
		}
		return times
	}
	return sliceAs[T](a.Values.Data)
}

// sliceAs returns the memory of s as a slice of another type.
func sliceAs[To, From any](s []From) []To {
	size := uintptr(len(s)) * unsafe.Sizeof(*new(From))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size/unsafe.Sizeof(*new(To)))
}
