package cpu

import (
	"unsafe"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// span is one of a run's buffers. Reads outside it give zeros.
type span struct {
	data unsafe.Pointer
	len  int
	size int // of an element; 4 in a buffer of type Index that holds I32
}

func (s *span) at(i int) unsafe.Pointer { return unsafe.Add(s.data, i*s.size) }

func (s *span) bytes() []byte { return bytesAt(s.data, s.len*s.size) }

// holds reports whether the n elements from start are some, and all in s.
func (s *span) holds(start, n int) bool { return n > 0 && start >= 0 && start <= s.len-n }

// index returns element i of a buffer of type Index.
func (s *span) index(i int) int {
	switch {
	case !s.holds(i, 1):
		return 0
	case s.size == 4:
		return int(*(*int32)(s.at(i)))
	default:
		return int(*(*int64)(s.at(i)))
	}
}

// mayBeNarrow reports whether the caller may bind I32 offsets to b.
func mayBeNarrow(b *fusion.Buffer) bool { return b.Type == elem.Index && b.Role == fusion.Input }

// reader emits a step that fills dst from in's buffer. The step gets the register to write the
// buffer's own elements to, which are then widened if they are narrow offsets.
func (c *compiler) reader(in *fusion.Instr, dst reg, uses tuple, read func(w *worker, to reg, from *span)) reg {
	d, buffer := c.domainOf(in), c.buffers[in.Buffer]
	if !mayBeNarrow(in.Buffer) {
		c.produce(d, dst, uses, func(w *worker) { read(w, dst, &w.run.buffers[buffer]) })
		return dst
	}
	narrow, widen := c.register(d, elem.I32), vec.Map(elem.Cast, elem.I64, elem.I32)
	c.produce(d, dst, append(uses, narrow), func(w *worker) {
		if from := &w.run.buffers[buffer]; from.size == 4 {
			read(w, narrow, from)
			w.apply(widen, w.over[d].n, w.at(dst), w.regs[narrow], w.regs[narrow])
		} else {
			read(w, dst, from)
		}
	})
	return dst
}

func (c *compiler) load(in *fusion.Instr) reg {
	if len(in.Args) > 0 && in.Args[0].Scope == fusion.InPerRow {
		return c.loadRows(in)
	}
	d, shift := c.domainOf(in), c.size(nil)
	if len(in.Args) > 0 {
		shift = c.value(in.Args[0])
	}
	return c.reader(in, c.vector(in.Type), nil, func(w *worker, to reg, from *span) {
		w.loadRun(to, from, w.over[d].start+w.integer(shift), w.over[d].n)
	})
}

// loadRun points a register at n elements of a buffer, and copies them only if they reach outside it.
func (w *worker) loadRun(to reg, from *span, start, n int) {
	if from.holds(start, n) {
		w.regs[to].Data = from.at(start)
		w.expectLoad(from, start, n)
		return
	}
	w.regs[to].Data = w.homes[to]
	vec.MoverOf(from.size).GatherRun(w.at(to), from.data, from.len, start, n)
}

// indices returns in as I64, or as I32 if that is its type.
func (c *compiler) indices(in *fusion.Instr) (r reg, narrow bool) {
	if in.Type == elem.I32 || in.Type.Size() == 8 {
		return c.value(in), in.Type == elem.I32
	}
	return c.cast(c.domainOf(in), c.value(in), elem.I64, in.Type), false
}

// costOfRandomAccess is what Kernel.cost counts for a read or write at a computed place.
const costOfRandomAccess = 48

func (c *compiler) gather(in *fusion.Instr) reg {
	if shift := c.shiftPerSegment(in.Args[0]); shift != nil {
		return c.gatherRuns(in, shift)
	}
	d := c.domainOf(in)
	at, narrow := c.indices(in.Args[0])
	switch {
	case d.phase() == eachTile:
		c.cost += costOfRandomAccess
	case !narrow && !mayBeNarrow(in.Buffer):
		return c.gatherScalar(in, at)
	}
	return c.reader(in, c.result(in), tuple{at}, func(w *worker, to reg, from *span) {
		if move, n := vec.MoverOf(from.size), w.over[d].n; narrow {
			move.Gather32(w.at(to), from.data, from.len, elements[int32](w, at, n))
		} else {
			move.Gather(w.at(to), from.data, from.len, elements[int64](w, at, n))
		}
	})
}

func (c *compiler) gatherScalar(in *fusion.Instr, at reg) reg {
	buffer, dst := c.buffers[in.Buffer], c.result(in)
	c.emit(c.domainOf(in), nil, func(w *worker) {
		if from, i := &w.run.buffers[buffer], w.integer(at); from.holds(i, 1) {
			w.splat(dst).Load(from.at(i), from.size)
		} else {
			*w.splat(dst) = vec.Splat{}
		}
	})
	return dst
}

func (c *compiler) bufferCapacity(in *fusion.Instr) reg {
	buffer, dst := c.buffers[in.Buffer], c.result(in)
	c.fix(dst, func(w *worker) { w.splat(dst).Set(elem.Int(elem.Index, int64(w.run.buffers[buffer].len))) })
	return dst
}

func (c *compiler) search(in *fusion.Instr) reg {
	if len(in.Args) == 3 {
		return c.searchParts(in)
	}
	d, buffer := c.domainOf(in), c.buffers[in.Buffer]
	keys, length, dst := c.value(in.Args[0]), c.value(in.Args[1]), c.result(in)
	keyType := in.Args[0].Type
	c.cost += 16 * costOfRandomAccess
	c.produce(d, dst, tuple{keys}, func(w *worker) {
		sorted, search := &w.run.buffers[buffer], vec.SearchOf(keyType)
		if sorted.size != keyType.Size() {
			search = vec.SearchNarrow
		}
		n := min(max(w.integer(length), 0), sorted.len)
		search(elements[int64](w, dst, w.over[d].n), w.at(keys), sorted.data, n, in.Op == elem.Le)
	})
	return dst
}

// searchParts compiles a Search in which each key has its own part of the buffer. Neighbours that share one go together.
func (c *compiler) searchParts(in *fusion.Instr) reg {
	d, buffer, args, dst := c.domainOf(in), c.buffers[in.Buffer], c.valuesOf(in.Args), c.vector(elem.Index)
	search, size := vec.SearchOf(in.Args[0].Type), in.Args[0].Type.Size()
	if d.phase() != eachTile {
		dst = c.result(in)
	}
	c.cost += 8 * costOfRandomAccess
	c.produce(d, dst, args, func(w *worker) {
		sorted, n := &w.run.buffers[buffer], w.over[d].n
		found, starts, ends := elements[int64](w, dst, n), elements[int64](w, args[1], n), elements[int64](w, args[2], n)
		for first, next := 0, 0; first < n; first = next {
			for next < n && starts[next] == starts[first] && ends[next] == ends[first] {
				next++
			}
			start, end := max(int(starts[first]), 0), min(int(ends[first]), sorted.len)
			if start >= end {
				clear(found[first:next])
				continue
			}
			search(found[first:next], w.element(args[0], first, size), sorted.at(start), end-start, in.Op == elem.Le)
		}
	})
	return dst
}

// findStores notes the values that can be computed straight into the buffer that they are stored in.
func (c *compiler) findStores(instrs []*fusion.Instr) {
	for _, in := range instrs {
		if in.Code == fusion.Store && len(in.Args) == 1 && c.domainOf(in).phase() == eachTile {
			value := in.Args[0]
			for keepsBits(value) {
				value = value.Args[0]
			}
			c.stores[value] = in
		}
	}
}

// result returns a new register for in, whose step must write no more elements than its domain has.
func (c *compiler) result(in *fusion.Instr) reg {
	d := c.domainOf(in)
	dst, store := c.register(d, in.Type), c.stores[in]
	if store == nil || store.Scope != in.Scope {
		return dst
	}
	buffer := c.buffers[store.Buffer]
	c.emit(d, tuple{dst}, func(w *worker) {
		to, start := &w.run.buffers[buffer], w.over[d].start+store.Index
		if to.holds(start, w.over[d].n) {
			w.regs[dst].Data = to.at(start)
			w.expectIfShort(to, start, w.over[d].n)
		} else {
			w.regs[dst].Data = w.homes[dst]
		}
	})
	return dst
}

func (c *compiler) store(in *fusion.Instr) {
	d, buffer, parts := c.domainOf(in), c.buffers[in.Buffer], c.valuesOf(in.Args)
	if d.phase() != eachTile {
		c.storeScalars(in, parts)
		return
	}
	move := vec.MoverOf(in.Buffer.Type.Size())
	c.emit(d, parts, func(w *worker) {
		to := &w.run.buffers[buffer]
		for k, part := range parts {
			start := (w.over[d].start+in.Index)*len(parts) + k
			if !to.holds(start, 1) || to.at(start) == w.at(part) {
				continue
			}
			if n := min(w.over[d].n, intmath.CeilDiv(to.len-start, len(parts))); n > 0 {
				move.Space(to.at(start), w.at(part), n, len(parts))
			}
		}
	})
}

func (c *compiler) storeScalars(in *fusion.Instr, parts tuple) {
	buffer := c.buffers[in.Buffer]
	for k, part := range parts {
		at := in.Index*len(parts) + k
		c.emit(c.domainOf(in), tuple{part}, func(w *worker) {
			if to := &w.run.buffers[buffer]; to.holds(at, 1) {
				vec.CopyElement(to.at(at), w.at(part), to.size)
			}
		})
	}
}

// targetsKey names the places that scatters have in common, as the aggregates of one grouping do.
type targetsKey struct {
	at, mask *fusion.Instr
	typ      elem.Type
	domain   domain
}

// targets returns the places that in writes to as type t, and -1 outside its mask.
func (c *compiler) targets(in *fusion.Instr, t elem.Type) reg {
	key := targetsKey{in.Args[0], in.Mask, t, c.domainOf(in)}
	if at, known := c.targeted[key]; known {
		return at
	}
	d, at := c.domainOf(in), c.value(in.Args[0])
	if from := in.Args[0].Type; from.Size() != t.Size() {
		at = c.cast(d, at, t, from)
	}
	if in.Mask != nil {
		args := tuple{c.value(in.Mask), at, c.constant(elem.Int(t, -1))}
		at = c.mapInto(c.vector(t), d, elem.Where, t, args)
	}
	c.targeted[key] = at
	return at
}

func (c *compiler) scatter(in *fusion.Instr) {
	if rank := in.Args[0]; rank.Code == fusion.RadixRank && rank.Mask == nil && in.Mask == nil && in.Op == 0 {
		c.scatterByDigit(in, rank)
		return
	}
	d, buffer := c.domainOf(in), c.buffers[in.Buffer]
	var at, value reg
	index := elem.I64
	if s := c.onlyWinners(in); s != nil {
		d, at, value = s.domain, c.ofWinners(s, in.Args[0].Args[1]), c.ofWinners(s, in.Args[1])
	} else {
		if in.Op != 0 && in.Args[0].Type == elem.I32 {
			index = elem.I32
		}
		at, value = c.targets(in, index), c.value(in.Args[1])
		c.cost += costOfRandomAccess
	}
	if in.Op != 0 {
		c.update(in, d, at, index, value)
		return
	}
	move := vec.MoverOf(in.Buffer.Type.Size())
	c.emit(d, tuple{at, value}, func(w *worker) {
		to := &w.run.buffers[buffer]
		move.Scatter(to.data, w.at(value), to.len, elements[int64](w, at, w.over[d].n))
	})
}
