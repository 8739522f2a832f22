package cpu

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// reg names a register: a scalar, or a vector with an element for each index of a tile.
type reg int

// tuple is a list of registers, such as the fields of an operator's operand.
type tuple []reg

// registerInfo is what the compiler knows of a register.
type registerInfo struct {
	typ        elem.Type
	width      int          // the bytes that a vector needs for each position; 0 in a scalar
	constant   *elem.Scalar // a scalar's value, if it never changes
	fixed      bool         // a scalar that is set by the end of the binding phase
	persistent bool         // keeps its contents from tile to tile
	short      bool         // has capacity for a strip, not a tile
	overlays   tuple        // operands that its step may overwrite, if no later one reads them
	lastUse    int
}

// registers hands out registers, and records the steps that use them.
type registers struct {
	info []registerInfo
	uses []tuple // by step
}

func (rs *registers) add(info registerInfo) reg {
	rs.info = append(rs.info, info)
	return reg(len(rs.info) - 1)
}

func (rs *registers) constant(v elem.Scalar) reg {
	return rs.add(registerInfo{typ: v.Type, constant: &v, fixed: true})
}

func (rs *registers) isVector(r reg) bool { return rs.info[r].width > 0 }

func (rs *registers) areFixed(regs tuple) bool {
	return !slices.ContainsFunc(regs, func(r reg) bool { return !rs.info[r].fixed })
}

func (rs *registers) vector(t elem.Type) reg { return rs.add(registerInfo{typ: t, width: t.Size()}) }

// register returns a new register with an element for each index of d.
func (rs *registers) register(d domain, t elem.Type) reg {
	if d.phase() != eachTile {
		return rs.add(registerInfo{typ: t})
	}
	return rs.vector(t)
}

// vectors returns a new vector of each type, with capacity for the given number of tiles.
func (rs *registers) vectors(types []elem.Type, tiles int) tuple {
	regs := make(tuple, len(types))
	for i, t := range types {
		regs[i] = rs.add(registerInfo{typ: t, width: tiles * t.Size()})
	}
	return regs
}

// persistent returns a new vector of each type, with memory that no other register shares.
func (rs *registers) persistent(types []elem.Type) tuple {
	regs := rs.vectors(types, 1)
	for _, r := range regs {
		rs.info[r].persistent = true
	}
	return regs
}

// strip is the number of tuples that go through all of an operator's loops together.
const strip = 512

// strips returns a new persistent vector of each type, with capacity for a strip.
func (rs *registers) strips(types ...elem.Type) tuple {
	regs := rs.persistent(types)
	for _, r := range regs {
		rs.info[r].short = true
	}
	return regs
}

func (rs *registers) typeOf(r reg) elem.Type { return rs.info[r].typ }

// touch records the next step, and returns the bytes that it moves for each position.
func (rs *registers) touch(uses tuple) (bytes int) {
	for _, r := range uses {
		rs.info[r].lastUse = len(rs.uses)
		bytes += rs.info[r].width
	}
	rs.uses = append(rs.uses, uses)
	return bytes
}

// layout says where a worker keeps each register.
type layout struct {
	info  []registerInfo
	slot  []int // by register: its place among the scalars, or in slots
	slots []reg // for each segment of vector memory, the first register in it

	scalars          int
	bytesPerPosition int // in the slots that each tile fills afresh
}

// allocate lets vectors that are never live together share a slot, which keeps a tile in the cache.
func (rs *registers) allocate() layout {
	l := layout{info: rs.info, slot: make([]int, len(rs.info))}
	for r, info := range rs.info {
		switch {
		case info.width == 0:
			l.slot[r] = l.scalars
			l.scalars++
		case info.persistent:
			l.slot[r] = l.addSlot(reg(r))
		}
	}
	free, placed, live := map[int][]int{}, map[reg]bool{}, map[reg]bool{}
	release := func(regs tuple, at int) {
		for _, r := range regs {
			if info := rs.info[r]; live[r] && info.lastUse == at {
				delete(live, r)
				free[info.width] = append(free[info.width], l.slot[r])
			}
		}
	}
	for at, uses := range rs.uses {
		for _, r := range uses {
			info := rs.info[r]
			if placed[r] || info.width == 0 || info.persistent {
				continue
			}
			placed[r], live[r] = true, true
			release(info.overlays, at)
			if slots := free[info.width]; len(slots) > 0 {
				l.slot[r], free[info.width] = slots[len(slots)-1], slots[:len(slots)-1]
			} else {
				l.slot[r] = l.addSlot(r)
				l.bytesPerPosition += info.width
			}
		}
		release(uses, at)
	}
	return l
}

func (l *layout) addSlot(r reg) int {
	l.slots = append(l.slots, r)
	return len(l.slots) - 1
}

// slack is the capacity that every vector has past the end of its tile, in elements. It also keeps the
// vectors from all starting in the same set of the cache.
const slack = 3 * vec.Width

// newSlots returns aligned memory for each slot, for tiles of up to capacity positions.
func (l *layout) newSlots(capacity int) []unsafe.Pointer {
	starts, total := make([]int, len(l.slots)), 0
	for i, r := range l.slots {
		length := intmath.CeilDiv(capacity, vec.Width) * vec.Width
		if l.info[r].short {
			length = min(length, strip)
		}
		starts[i] = total
		total += l.info[r].width * (length + slack)
	}
	memory := make([]byte, total+vec.Width)
	aligned := memory[-uintptr(unsafe.Pointer(&memory[0]))%vec.Width:]
	slots := make([]unsafe.Pointer, len(starts))
	for i, start := range starts {
		slots[i] = unsafe.Pointer(&aligned[start])
	}
	return slots
}
