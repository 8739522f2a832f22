package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// A scan takes eight lanes at a time, in one or two vectors. Each of three stages doubles the spans
// that are scanned, by joining the last lane of one span to each lane of the next:
//
//	a  b  c  d  e  f  g  h
//	a  ab c  cd e  ef g  gh
//	a  ab abc abcd e ef efg efgh
//
// The carry is then joined to all, and moved on. Vec's scanPlans say which lanes a head cuts off.
const (
	scanLanes  = 8
	carryStage = 3
	nextStage  = 4
	planBits   = 5 * scanLanes // where a plan has its stages as bits
)

// scanner emits the parts of a scan.
type scanner struct {
	fold
	masks bool        // AVX-512's are at hand
	width int         // lanes in a vector
	plan  operand.Mem // for this round's heads
}

func (s *isa) scan(f fold) {
	t := f.carried()
	sc := &scanner{fold: f, masks: s.is512(), width: min(scanLanes, s.bytes/t.size)}
	function := s.function("scan", "scan"+f.operation+f.t.name, func() {
		dst, src, heads, step := param("dst"), param("src"), param("heads"), param("headsMask")
		saved, plans := param("carry"), address("scanPlans")
		build.ANDQ(imm(scanLanes), step)
		carry := f.mirror(op("VPBROADCAST"+t.letter(), at(saved)).into(vector(sc.width * t.size)))
		stages := []shuffle{sc.spanEnds(1), sc.spanEnds(2), sc.spanEnds(4)}
		lastLane := sc.shuffle(func(int) int { return scanLanes - 1 })
		repeat(param("rounds"), func() {
			pattern := flagPattern(flags(at(heads), scanLanes), scanLanes)
			build.SHLQ(imm(6), pattern)
			sc.plan = indexed(plans, pattern, 1)
			x := make([]register, scanLanes/sc.width)
			for i := range x {
				x[i] = f.load(at(src).Offset(i*sc.width*f.t.size), sc.width)
			}
			for stage, ends := range stages {
				for i := range x {
					if 1<<stage < (i+1)*sc.width {
						sc.joinWhere(stage, i, ends(x, i), x[i])
					}
				}
			}
			next := lastLane(x, 0)
			sc.joinWhere(nextStage, 0, carry, next)
			for i := range x {
				sc.joinWhere(carryStage, i, carry, x[i])
				sc.store(x[i], at(dst).Offset(i*sc.width*f.t.size))
			}
			op("VMOVUPS", next).into(carry)
			advance(src, scanLanes*f.t.size)
			advance(dst, scanLanes*f.t.size)
			build.ADDQ(step, heads)
		})
		store(f.mirror(low(carry, 16)), at(saved), t.size)
	})
	s.listFold("scan", function, f, scanLanes)
}

func (sc *scanner) store(v register, to operand.Mem) {
	if sc.carried() != sc.t {
		v = convert(v, sc.t, sc.carried(), sc.width)
	}
	store(sc.mirror(v), to, sc.width*sc.t.size)
}

// joinWhere joins left to x, which is vector i of the round, in the lanes that the plan has for a stage.
func (sc *scanner) joinWhere(stage, i int, left, x register) {
	if sc.masks {
		sc.join(left, x).where(op("KMOVB", sc.plan.Offset(planBits+stage)).into(build.K()), x)
		return
	}
	lanes := convert(sc.plan.Offset(stage*scanLanes+i*sc.width), kind{"I", sc.carried().size}, i8, sc.width)
	choose(sc.carried(), lanes, sc.join(left, x).like(x), x).into(x)
}

// shuffle returns vector i of a rearrangement of the round x.
type shuffle func(x []register, i int) register

// spanEnds gives the lanes of every second span the last lane of the span before.
func (sc *scanner) spanEnds(span int) shuffle {
	return sc.shuffle(func(lane int) int { return lane&^(2*span-1) + span - 1 })
}

// shuffle readies the rearrangement in which each lane takes its source. A vector may draw on only one.
func (sc *scanner) shuffle(source func(lane int) int) shuffle {
	if sc.width < scanLanes {
		return func(x []register, i int) register {
			order := 0
			for lane := range sc.width {
				order |= source(i*sc.width+lane) % sc.width << (2 * lane)
			}
			return op("VPERMQ", imm(order), x[source(i*sc.width)/sc.width]).like(x[0])
		}
	}
	var order uint64
	for lane := range scanLanes {
		order |= uint64(source(lane)) << (8 * lane)
	}
	t := kind{"I", sc.carried().size}
	indices := convert(word(order), t, u8, scanLanes)
	return func(x []register, _ int) register { return op(t.spell("VPERM#"), x[0], indices).like(x[0]) }
}
