package dtype

import "time"

// Element is the set of Go types that elements have.
type Element interface{ Native | string | time.Time }

// Native is the set of elements that a device holds just as Go does.
type Native interface {
	bool | int8 | int16 | int32 | int64 | Int128 | uint8 | uint16 | uint32 | uint64 |
		Float16 | BFloat16 | float32 | float64
}

// TypeOf returns the element type that T stands for.
func TypeOf[T Element]() Type {
	switch any((*T)(nil)).(type) {
	case *bool:
		return Bool
	case *int8:
		return I8
	case *int16:
		return I16
	case *int32:
		return I32
	case *int64:
		return I64
	case *Int128:
		return I128
	case *uint8:
		return U8
	case *uint16:
		return U16
	case *uint32:
		return U32
	case *uint64:
		return U64
	case *Float16:
		return F16
	case *BFloat16:
		return BF16
	case *float32:
		return F32
	case *string:
		return Str
	case *time.Time:
		return Time
	default:
		return F64
	}
}
