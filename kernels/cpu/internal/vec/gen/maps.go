package main

import (
	"math"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
)

// formula computes a round of results from a round of each operand. It may instead jump to "done".
type formula func(x []register) register

// mapping generates the loop for a formula, and returns its name and the lanes of its round.
func (s *isa) mapping(name string, to kind, from []kind, f formula) (function string, lanes int) {
	widest := slices.MaxFunc(append([]kind{to}, from...), func(a, b kind) int { return a.size - b.size })
	lanes = s.bytes / widest.size
	return s.function("map", strings.ToLower(name[:1])+name[1:], func() {
		dst, operands, steps := param("dst"), make([]register, len(from)), make([]register, len(from))
		for i, t := range from {
			operands[i], steps[i] = param("abc"[i:i+1]), param("abc"[i:i+1]+"Mask")
			build.ANDQ(imm(lanes*t.size), steps[i])
		}
		rounds := param("rounds")
		repeat(rounds, func() {
			x := make([]register, len(from))
			for i, t := range from {
				x[i] = load(at(operands[i]), lanes*t.size)
				build.ADDQ(steps[i], operands[i])
			}
			store(f(x), at(dst), lanes*to.size)
			advance(dst, lanes*to.size)
		})
		finish(rounds)
	}), lanes
}

// uniform generates an operation whose operands and result have one type, and lists it for each of types.
func (s *isa) uniform(operation string, arity int, types []kind, f formula) {
	t := types[0]
	function, _ := s.mapping(operation+t.name, t, slices.Repeat([]kind{t}, arity), f)
	for _, t := range types {
		s.list("map", function, operation, t, t, s.bytes/t.size)
	}
}

func (s *isa) maps() {
	s.arithmetic()
	s.bitwise()
	s.comparisons()
	s.choices()
	s.casts()
	for _, t := range floats {
		s.floatFunctions(t)
	}
	for _, f := range functions() {
		s.elementary(f)
	}
	s.uniform("Quot", 3, []kind{i64}, quotient)
	if !s.is512() {
		for _, t := range []kind{i16, i32, i64} {
			s.uniform("SortKey", 2, []kind{t}, func(x []register) register { return sortKey(t, x[0], x[1]) })
		}
	}
}

// sortKey negates a magnitude by its sign's mask, as (m ^ mask) - mask.
func sortKey(t kind, bits, infinity register) register {
	highest := splat(^t.signBits(), sizeOf(bits))
	magnitude, negative := logic("VPAND", bits, highest), compare(less, t, bits, splat(0, sizeOf(bits)))
	key := combine("Sub", t, logic("VPXOR", magnitude, negative), negative).like(bits)
	return choose(t, compare(less, t, infinity, magnitude), highest, key).like(bits)
}

func (s *isa) arithmetic() {
	binary := func(operation string, types ...kind) {
		if t := types[0]; s.combines(operation, t) && (t.size >= 4 || !s.is512()) {
			s.uniform(operation, 2, types, func(x []register) register { return combine(operation, t, x[0], x[1]).like(x[0]) })
		}
	}
	for _, t := range slices.Concat(signed, floats) {
		binary("Add", t.eitherSign()...)
		binary("Sub", t.eitherSign()...)
		binary("Mul", t.eitherSign()...)
	}
	for _, t := range slices.Concat(signed, unsigned, floats) {
		binary("Min", t)
		binary("Max", t)
	}
	binary("Div", f32)
	binary("Div", f64)
}

func (s *isa) bitwise() {
	for _, operation := range []string{"And", "Or", "Xor"} {
		s.uniform(operation, 2, slices.Concat(signed, unsigned), func(x []register) register {
			return logic("VP"+strings.ToUpper(operation), x[0], x[1])
		})
	}
	shift := func(operation, opcode string, types ...kind) {
		s.uniform(operation, 2, types, func(x []register) register { return op(types[0].spell(opcode), x[1], x[0]).like(x[0]) })
	}
	shift("Shl", "VPSLLV#", i32, u32)
	shift("Shl", "VPSLLV#", i64, u64)
	shift("Shr", "VPSRLV#", u32)
	shift("Shr", "VPSRLV#", u64)
	shift("Shr", "VPSRAV#", i32)
	if s.is512() {
		shift("Shr", "VPSRAV#", i64)
	}
}

// comparisons generates the fewest from which the rest follow. The third operand is XORed into the result.
func (s *isa) comparisons() {
	comparison := func(operation string, predicate int, types ...kind) {
		t := types[0]
		function, lanes := s.mapping(operation+t.name, boolean, []kind{t, t, boolean}, func(x []register) register {
			holds := s.conditionBytes(t, compare(predicate, t, x[0], x[1]))
			return logic("VPXOR", op("VPABSB", holds).like(holds), x[2])
		})
		for _, t := range types {
			s.list("map", function, operation, boolean, t, lanes)
		}
	}
	for _, t := range slices.Concat(signed, floats) {
		comparison("Eq", equal, t.eitherSign()...)
	}
	for _, t := range slices.Concat(signed, unsigned, floats) {
		comparison("Lt", less, t)
	}
	for _, t := range floats {
		comparison("Le", atMost, t)
	}
}

func (s *isa) choices() {
	for _, t := range signed {
		function, lanes := s.mapping("Where"+t.name, t, []kind{boolean, t, t}, func(x []register) register {
			return s.where(t, x[0], x[1], x[2])
		})
		s.list("map", function, "Where", t, t, lanes)
	}
}

func (s *isa) floatFunctions(t kind) {
	unary := func(operation, opcode string, mode ...arg) {
		s.uniform(operation, 1, []kind{t}, func(x []register) register { return op(t.spell(opcode), append(mode, x[0])...).like(x[0]) })
	}
	unary("Sqrt", "VSQRT#")
	if !s.is512() {
		unary("Round", "VROUND#", imm(0))
		unary("Floor", "VROUND#", imm(1))
		unary("Ceil", "VROUND#", imm(2))
	}
	s.uniform("Fma", 3, []kind{t}, func(x []register) register { return multiplyAdd(t, x[0], x[1], x[2]) })
}

// multiplyAdd sets c to a*b + c.
func multiplyAdd(t kind, a, b, c register) register {
	op(t.spell("VFMADD231#"), a, b).emit(c, c)
	return c
}

// quotient forms the upper half of a 128-bit product from four products of 32-bit halves.
func quotient(x []register) register {
	add := func(a, b register) register { return combine("Add", u64, a, b).like(a) }
	times := func(a, b register) register { return op("VPMULUDQ", a, b).like(a) }
	upper := func(a register) register { return op("VPSRLQ", imm(32), a).like(a) }
	a, b := add(x[0], x[0]), x[1]
	aUpper, bUpper := upper(a), upper(b)
	middle := add(times(aUpper, b), upper(times(a, b)))
	carried := add(times(a, bUpper), logic("VPAND", middle, splat(math.MaxUint32, sizeOf(a))))
	return op("VPSRLVQ", x[2], add(add(times(aUpper, bUpper), upper(middle)), upper(carried))).like(a)
}
