package elem

import (
	"sync"
	"unsafe"
)

// Loop is the CPU form of an operation, for one type.
type Loop func(*Call)

// Call is the work for a Loop: N results, from operands that lie apart from Dst or exactly on it.
type Call struct {
	Dst     unsafe.Pointer
	N       int
	A, B, C Operand
}

// Operand is an array of elements, or one element that stands at every position.
type Operand struct {
	Data unsafe.Pointer
	Mask int // for the bits of an offset into Data: all of them in an array, none in a scalar
}

// Each returns the operand whose elements lie in a row at p.
func Each(p unsafe.Pointer) Operand { return Operand{p, -1} }

// Every returns the operand that repeats the element at p.
func Every(p unsafe.Pointer) Operand { return Operand{p, 0} }

// Loop returns op's loop for a last operand of type from and a result of type to.
func (op Op) Loop(to, from Type) Loop {
	cpu := &tables[from][op].cpu
	switch {
	case cpu.choose != nil:
		return cpu.choose(to, from)
	case from == Bool && cpu.bools != nil:
		return cpu.bools
	case from == I128:
		return cpu.wide
	case from.Is(Float):
		return cpu.floats
	}
	return cpu.ints
}

// forms holds an operation's loops, by the kind of its last operand.
type forms struct {
	ints, floats, wide Loop
	bools              Loop // if nil, bools take the loop of U8
	choose             func(to, from Type) Loop
}

// tables holds the table of operations with the loops of each type.
var tables = [...][]Info{
	I8: rows[int8, float32](), I16: rows[int16, float32](), I32: rows[int32, float32](), I64: table,
	U8: rows[uint8, float32](), U16: rows[uint16, float32](), U32: rows[uint32, float32](), U64: rows[uint64, float32](),
	Bool: rows[uint8, float32](), F32: rows[int32, float32](),
	I128: table, F16: table, BF16: table, F64: table, Index: table,
}

// evaluation is the memory of one Eval. A Loop is called through a pointer, so it cannot be on the stack.
type evaluation struct {
	call   Call
	args   [3]Scalar
	result Scalar
}

var evaluations = sync.Pool{New: func() any {
	e := new(evaluation)
	operand := func(i int) Operand { return Every(unsafe.Pointer(&e.args[i].Bits)) }
	e.call = Call{Dst: unsafe.Pointer(&e.result.Bits), N: 1, A: operand(0), B: operand(1), C: operand(2)}
	return e
}}

// Eval applies op to scalars, giving a result of type to.
func (op Op) Eval(to Type, args ...Scalar) Scalar {
	e := evaluations.Get().(*evaluation)
	defer evaluations.Put(e)
	copy(e.args[:], args)
	e.result = Scalar{Type: to}
	op.Loop(to, args[len(args)-1].Type)(&e.call)
	return e.result
}

// operand is an Operand with elements of type T.
type operand[T any] Operand

func (o operand[T]) at(i int) T {
	var element T
	return *(*T)(unsafe.Add(o.Data, i*int(unsafe.Sizeof(element))&o.Mask))
}

// unary unpacks a call that takes a T to an R.
func unary[R, T any](c *Call) ([]R, operand[T]) {
	return unsafe.Slice((*R)(c.Dst), c.N), operand[T](c.A)
}

// binary unpacks a call that takes two of T to an R.
func binary[R, T any](c *Call) ([]R, operand[T], operand[T]) {
	return unsafe.Slice((*R)(c.Dst), c.N), operand[T](c.A), operand[T](c.B)
}

// apply1 makes a loop of a function that costs enough to hide the call.
func apply1[R, T any](f func(T) R) Loop {
	return func(c *Call) {
		dst, a := unary[R, T](c)
		for i := range dst {
			dst[i] = f(a.at(i))
		}
	}
}

// apply2 is apply1 for two operands.
func apply2[R, T any](f func(a, b T) R) Loop {
	return func(c *Call) {
		dst, a, b := binary[R, T](c)
		for i := range dst {
			dst[i] = f(a.at(i), b.at(i))
		}
	}
}
