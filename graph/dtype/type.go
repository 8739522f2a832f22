// Package dtype defines the types that the elements of an array can have.
//
// A [Type] names one at run time, and [Element] is the set of Go types that stand for them: Go's own
// bools, sized numbers, strings and times, [Int128], [Float16] and [BFloat16]. A [Scalar] is one element of any type.
//
// Package graph has aliases for these, so few programs need to import this package.
package dtype

import (
	"cmp"
	"math"
)

// Type is the type of one element.
type Type uint8

// The element types. The zero Type is invalid.
const (
	Bool Type = iota + 1
	I8
	I16
	I32
	I64
	I128
	U8
	U16
	U32
	U64
	F16
	BF16
	F32
	F64
	index // the compiler's type for positions, which no input or output has
	// Str is text. In memory it is the bytes of the strings, with one more axis than the value has: see host.Array.
	Str
	// Time is an instant. In memory it is an int64 of microseconds since 1970 in UTC.
	Time
)

// Class is a set of kinds of element type.
type Class uint8

// The kinds of element type, and the sets that operations accept.
const (
	Boolean Class = 1 << iota
	Signed        // I8 to I64
	Unsigned
	Wide // I128
	Float
	Text     // Str
	Temporal // Time

	Integer = Signed | Unsigned
	Number  = Integer | Float
	Any     = Boolean | Number | Wide // the kinds of a [Native] type
)

// types has an entry for every value of a Type, so that an invalid one has size 0 and no kind.
var types = [math.MaxUint8 + 1]struct {
	name  string
	size  int
	class Class
}{
	Bool: {"bool", 1, Boolean},
	I8:   {"i8", 1, Signed}, I16: {"i16", 2, Signed}, I32: {"i32", 4, Signed}, I64: {"i64", 8, Signed},
	I128: {"i128", 16, Wide},
	U8:   {"u8", 1, Unsigned}, U16: {"u16", 2, Unsigned}, U32: {"u32", 4, Unsigned}, U64: {"u64", 8, Unsigned},
	F16: {"f16", 2, Float}, BF16: {"bf16", 2, Float}, F32: {"f32", 4, Float}, F64: {"f64", 8, Float},
	index: {"index", 8, Signed},
	Str:   {"str", 1, Text}, Time: {"time", 8, Temporal},
}

// Types returns every type.
func Types() []Type {
	return []Type{Bool, I8, I16, I32, I64, I128, U8, U16, U32, U64, F16, BF16, F32, F64, Str, Time}
}

// Parse returns the type that a pipeline spells name, such as "f32".
func Parse(name string) (Type, bool) {
	for _, t := range Types() {
		if t.String() == name {
			return t, true
		}
	}
	return 0, false
}

// String returns the type's name in a pipeline, or "invalid".
func (t Type) String() string { return cmp.Or(types[t].name, "invalid") }

// Size returns the bytes that one element takes in memory. For Str, that is one byte of the text.
func (t Type) Size() int { return types[t].size }

// Is reports whether t is of one of the kinds in c.
func (t Type) Is(c Class) bool { return types[t].class&c != 0 }
