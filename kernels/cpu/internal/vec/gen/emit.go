package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	arg      = operand.Op
	register = reg.Register
)

// kind is an element type.
type kind struct {
	name string // as in package elem
	size int
}

var (
	i8, i16, i32, i64   = kind{"I8", 1}, kind{"I16", 2}, kind{"I32", 4}, kind{"I64", 8}
	u8, u16, u32, u64   = kind{"U8", 1}, kind{"U16", 2}, kind{"U32", 4}, kind{"U64", 8}
	f16, bf16, f32, f64 = kind{"F16", 2}, kind{"BF16", 2}, kind{"F32", 4}, kind{"F64", 8}
	boolean             = kind{"Bool", 1}

	signed   = []kind{i8, i16, i32, i64}
	unsigned = []kind{u8, u16, u32, u64}
	floats   = []kind{f32, f64}
)

func (t kind) isFloat() bool  { return t.name[0] == 'F' }
func (t kind) isSigned() bool { return t.name[0] == 'I' }

// eitherSign returns t and, if it is signed, the unsigned type of its size.
func (t kind) eitherSign() []kind {
	if t.isSigned() {
		return []kind{t, {"U" + t.name[1:], t.size}}
	}
	return []kind{t}
}

// letter is how opcodes name integers of t's size.
func (t kind) letter() string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[t.size] }

// spell completes an opcode for t: # stands for its size, and ? for S or U, by its sign.
func (t kind) spell(opcode string) string {
	size, sign := t.letter(), "U"
	if t.isFloat() {
		size = map[int]string{4: "PS", 8: "PD"}[t.size]
	}
	if t.isSigned() {
		sign = "S"
	}
	return strings.NewReplacer("#", size, "?", sign).Replace(opcode)
}

// repeat fills a word with the element whose bits are given.
func (t kind) repeat(bits uint64) uint64 {
	ones := uint64(math.MaxUint64) >> (64 - 8*t.size)
	return bits & ones * (math.MaxUint64 / ones)
}

func (t kind) signBits() uint64 { return t.repeat(1 << (8*t.size - 1)) }

// number fills a word with x.
func (t kind) number(x float64) uint64 {
	switch t {
	case f32:
		return t.repeat(uint64(math.Float32bits(float32(x))))
	case f64:
		return math.Float64bits(x)
	}
	return t.repeat(uint64(x))
}

// vector returns a new register that holds the given bytes.
func vector(bytes int) register {
	switch bytes {
	case 64:
		return build.ZMM()
	case 32:
		return build.YMM()
	}
	return build.XMM()
}

func sizeOf(v register) int { return int(v.Size()) }

// low returns the first bytes of a vector.
func low(v register, bytes int) register {
	if bytes == 32 {
		return v.(reg.Vec).AsY()
	}
	return v.(reg.Vec).AsX()
}

// instruction is an opcode and its sources, in the assembler's order.
type instruction struct {
	opcode  string
	sources []arg
}

func op(opcode string, sources ...arg) instruction { return instruction{opcode, sources} }

func (in instruction) emit(dst arg, reads ...arg) {
	operands := append(slices.Clone(in.sources), dst)
	build.Instruction(&ir.Instruction{
		Opcode: in.opcode, Operands: operands, Inputs: append(reads, in.sources...), Outputs: []arg{dst},
	})
}

// into emits the instruction, and returns its destination.
func (in instruction) into(dst register) register {
	in.emit(dst)
	return dst
}

// like emits the instruction into a new vector of v's size.
func (in instruction) like(v register) register { return in.into(vector(sizeOf(v))) }

// where emits the instruction for the lanes of dst that an AVX-512 mask picks.
func (in instruction) where(mask, dst register) {
	op(in.opcode, append(in.sources, mask)...).emit(dst, dst)
}

// bitwise completes the opcode of a logical operation on vectors of v's size.
func bitwise(opcode string, v register) string {
	if sizeOf(v) == 64 {
		return opcode + "Q"
	}
	return opcode
}

func logic(opcode string, a, b register) register { return op(bitwise(opcode, a), b, a).like(a) }

func mover(bytes int) string {
	switch bytes {
	case 4:
		return "VMOVD"
	case 8:
		return "VMOVQ"
	}
	return "VMOVUPS"
}

func load(from operand.Mem, bytes int) register { return op(mover(bytes), from).into(vector(bytes)) }

func store(v register, to operand.Mem, bytes int) {
	switch bytes {
	case 1, 2:
		op("VPEXTR"+kind{size: bytes}.letter(), imm(0), v).emit(to)
	default:
		op(mover(bytes), v).emit(to)
	}
}

func at(base register) operand.Mem { return operand.Mem{Base: base} }

func indexed(base, index register, scale int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(scale)}
}

func imm(n int) arg { return operand.Imm(uint64(n)) }

var words = map[uint64]operand.Mem{}

// word returns a constant in memory.
func word(bits uint64) operand.Mem {
	if _, ok := words[bits]; !ok {
		words[bits] = build.ConstData(fmt.Sprintf("word%x", bits), operand.U64(bits))
	}
	return words[bits]
}

// splat returns a vector filled with a word.
func splat(bits uint64, bytes int) register {
	return op("VPBROADCASTQ", word(bits)).into(vector(bytes))
}

func param(name string) register { return build.Load(build.Param(name), build.GP64()) }

func copyOf(x arg) register { return op("MOVQ", x).into(build.GP64()) }

// address returns that of a variable of package vec.
func address(variable string) register {
	return op("LEAQ", operand.NewDataAddr(operand.Symbol{Name: "·" + variable}, 0)).into(build.GP64())
}

// repeat emits a loop that runs body count times, which must be at least once.
func repeat(count register, body func()) {
	build.Label("loop")
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef("loop"))
}

// finish ends a function whose loop may jump to "done", and returns what is left of the loop's count.
func finish(count register) {
	build.Label("done")
	build.Store(count, build.Return("left"))
}

func advance(r register, n int) { build.ADDQ(operand.U32(n), r) }
