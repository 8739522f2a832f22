package arrowfile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/recycle"
)

// values gathers the values of a Parquet column that are not null.
type values interface {
	// read decodes up to n entries, and returns how many it did and how many of those have a value.
	read(n int64, definitions, repetitions []int16) (entries int64, present int, err error)
	// stored returns the values as a vector, with the meaning that their logical type gives them.
	stored(schema.LogicalType) (convert.Stored, error)
}

// A decoder is the library's way to read values of a physical type.
type decoder[T any] func(n int64, values []T, definitions, repetitions []int16) (int64, int, error)

func newValues(chunk file.ColumnChunkReader, expected int) values {
	switch chunk := chunk.(type) {
	case *file.BooleanColumnChunkReader:
		return newNumbers(chunk.ReadBatch, expected)
	case *file.Int32ColumnChunkReader:
		return newNumbers(chunk.ReadBatch, expected)
	case *file.Int64ColumnChunkReader:
		return newNumbers(chunk.ReadBatch, expected)
	case *file.Float32ColumnChunkReader:
		return newNumbers(chunk.ReadBatch, expected)
	case *file.Float64ColumnChunkReader:
		return newNumbers(chunk.ReadBatch, expected)
	case *file.Int96ColumnChunkReader:
		return &int96Times{fixed[parquet.Int96]{decode: chunk.ReadBatch}}
	case *file.FixedLenByteArrayColumnChunkReader:
		return newByteArrays(chunk.ReadBatchInPage, expected)
	}
	return newByteArrays(chunk.(*file.ByteArrayColumnChunkReader).ReadBatchInPage, expected)
}

// withRoom returns s with room for n more elements. It at least doubles a slice that has to grow.
func withRoom[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

type fixed[T any] struct {
	decode decoder[T]
	all    []T
}

func (f *fixed[T]) read(n int64, definitions, repetitions []int16) (int64, int, error) {
	f.all = withRoom(f.all, int(n))
	entries, present, err := f.decode(n, f.all[len(f.all):][:n], definitions, repetitions)
	f.all = f.all[:len(f.all)+present]
	return entries, present, err
}

type numbers[T elem.Native] struct{ fixed[T] }

func newNumbers[T elem.Native](decode decoder[T], expected int) values {
	return &numbers[T]{fixed[T]{decode, elem.Slice[T](recycle.Get(expected * elem.TypeOf[T]().Size()))[:0]}}
}

var timeUnits = map[schema.TimeUnitType]time.Duration{
	schema.TimeUnitMillis: time.Millisecond, schema.TimeUnitMicros: time.Microsecond, schema.TimeUnitNanos: time.Nanosecond,
}

func (v *numbers[T]) stored(logical schema.LogicalType) (s convert.Stored, err error) {
	s.Values = host.VectorOf(v.all)
	switch logical := logical.(type) {
	case schema.DateLogicalType:
		s.Unit = convert.Day
	case schema.TemporalLogicalType:
		s.Unit = timeUnits[logical.TimeUnit()]
	case schema.DecimalLogicalType:
		s.Scale = int(logical.Scale())
	case schema.IntLogicalType:
		if !logical.IsSigned() {
			s.Values.Type = map[elem.Type]elem.Type{elem.I32: elem.U32, elem.I64: elem.U64}[s.Values.Type]
		}
	}
	return s, nil
}

// int96Times are the timestamps of Spark and Impala: the nanoseconds of a day, and then its Julian number.
type int96Times struct{ fixed[parquet.Int96] }

// stored counts microseconds, which reach far more years, unless a time needs nanoseconds.
func (v *int96Times) stored(schema.LogicalType) (convert.Stored, error) {
	const julian1970 = 2440588
	clock := func(t parquet.Int96) time.Duration { return time.Duration(binary.LittleEndian.Uint64(t[:])) }
	unit := time.Microsecond
	if slices.ContainsFunc(v.all, func(t parquet.Int96) bool { return clock(t)%time.Microsecond != 0 }) {
		unit = time.Nanosecond
	}
	counts := make([]int64, len(v.all))
	for i, t := range v.all {
		days := int64(int32(binary.LittleEndian.Uint32(t[8:]))) - julian1970
		if unit == time.Nanosecond && max(days, -days) >= math.MaxInt64/int64(convert.Day) {
			return convert.Stored{}, errors.New("it has times with nanoseconds, and others more than 292 years from 1970")
		}
		counts[i] = days*int64(convert.Day/unit) + int64(clock(t)/unit)
	}
	return convert.Stored{Array: host.Array{Values: host.VectorOf(counts)}, Unit: unit}, nil
}

type byteArrays[T ~[]byte] struct {
	decode  decoder[T]
	inPage  []T // the last that were decoded
	data    []byte
	offsets []int64
}

func newByteArrays[T ~[]byte](decode decoder[T], expected int) *byteArrays[T] {
	return &byteArrays[T]{decode: decode, inPage: make([]T, stepEntries), offsets: make([]int64, 1, expected+1)}
}

func (v *byteArrays[T]) read(n int64, definitions, repetitions []int16) (int64, int, error) {
	entries, present, err := v.decode(n, v.inPage, definitions, repetitions)
	data, offsets := v.data, withRoom(v.offsets, present)
	for _, value := range v.inPage[:present] {
		data = append(withRoom(data, len(value)), value...)
		offsets = append(offsets, int64(len(data)))
	}
	v.data, v.offsets = data, offsets
	return entries, present, err
}

func (v *byteArrays[T]) stored(logical schema.LogicalType) (s convert.Stored, err error) {
	switch logical := logical.(type) {
	case schema.Float16LogicalType:
		s.Values = host.Vector{Type: elem.F16, Data: v.data}
	case schema.DecimalLogicalType:
		s.Scale = int(logical.Scale())
		s.Values, err = v.integers()
	default:
		s.Values, s.Offsets, s.Text = host.VectorOf(v.data), []host.Vector{host.VectorOf(v.offsets)}, true
	}
	return s, err
}

// integers reads each value as a big-endian integer.
func (v *byteArrays[T]) integers() (host.Vector, error) {
	integers := make([]elem.Int128, len(v.offsets)-1)
	for i := range integers {
		var n elem.Int128
		for j, b := range v.data[v.offsets[i]:v.offsets[i+1]] {
			if j == 0 {
				n.Hi = int64(int8(b)) >> 7
				n.Lo = uint64(n.Hi)
			}
			if n.Hi>>55 != n.Hi>>63 {
				return host.VectorOf(integers), errors.New("it has a decimal of more than 38 digits, which cannot be read")
			}
			n.Hi, n.Lo = n.Hi<<8|int64(n.Lo>>56), n.Lo<<8|uint64(b)
		}
		integers[i] = n
	}
	return host.VectorOf(integers), nil
}
