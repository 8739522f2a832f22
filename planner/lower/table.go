package lower

import (
	"fmt"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const (
	// A hashed table has at least minSlots, and slotsPerKey for each key.
	minSlots, slotsPerKey = 16, 2
	// It is then doubled, by up to spareSlots. On a GPU it is doubled again, since a warp waits for its longest search.
	spareSlots, spareSlotsOnAGPU = 1 << 17, 1 << 23
	// keysPerFilterWord gives a Bloom filter 16 bits for each key, so that it stops about 49 in 50 of the keys that are absent.
	keysPerFilterWord = 2
	// A table is direct if its words span at most minSpan, or spanPerKey for each key up to maxSpan.
	minSpan, spanPerKey, maxSpan = 1 << 13, 16, 1 << 29
	// goldenRatio spreads the bits of a seed.
	goldenRatio = 0x9e3779b97f4a7c15
)

// table is an ir.Table and its layout.
type table struct {
	node   *ir.Node
	layout ir.TableLayout
}

// hashFunction is one of a family of hash functions. If it fails on a run's keys, the run is repeated with another.
type hashFunction struct{ seed, multiplier *ir.Node }

func (l *lowering) newHashFunction() hashFunction {
	first := l.Size(1)
	if l.limits.BadHash {
		first = l.Size(0)
	}
	seed := l.AddCapacity(ir.Capacity{Guess: first, Seed: true})
	return hashFunction{seed, l.Or(l.Mul(l.Cast(elem.U64, seed), l.word(goldenRatio)), l.word(1))}
}

// rehashWhere has the run repeated with another hash function if bad holds anywhere.
func (l *lowering) rehashWhere(bad *ir.Node, h hashFunction) {
	fault := ir.Fault{Step: l.Step, Cause: ir.OutOfMemory, Format: "no hash function tells the keys apart in the memory for them", Grow: h.seed}
	l.AddCheck(l.Check(fault, bad))
}

// hashedLayout returns the layout of a hashed table with room for some keys, and no filter.
func (l *lowering) hashedLayout(keys *ir.Node, h hashFunction) ir.TableLayout {
	slots := l.Add(l.Product(keys, l.Size(slotsPerKey)), l.Size(minSlots))
	slots = l.Add(slots, l.Map(elem.Min, slots, l.Size(spareSlots)))
	if l.limits.SlowLaunches {
		slots = l.Add(slots, l.Map(elem.Min, slots, l.Size(spareSlotsOnAGPU)))
	}
	return ir.TableLayout{Slots: slots, Filter: l.Size(0), Multiplier: h.multiplier}
}

func (l *lowering) buildTable(words, rows *ir.Node, layout ir.TableLayout) table {
	defer func(part string) { l.Part = part }(l.Part)
	l.Part = "building a table of keys"
	return table{l.Table(words, rows, layout), layout}
}

// smallIf returns the layout, marked Small if it has no more keys than a limit that is not 0.
func (l *lowering) smallIf(layout ir.TableLayout, keys *ir.Node, limit int64) ir.TableLayout {
	layout.Small = limit > 0 && l.atMost(keys, limit)
	return layout
}

func (l *lowering) probe(t table, words *ir.Node) *ir.Node { return l.Probe(t.node, words, t.layout) }

// limitRows refuses more rows than 32 bits can number.
func (l *lowering) limitRows(n *ir.Node, what string) {
	format := fmt.Sprintf("a length of %%v is more than the %d rows that %s takes", ir.MaxTableRows, what)
	l.AddCheck(l.Check(ir.Fault{Step: l.Step, Cause: ir.BadLength, Format: format}, l.exceeds(l.Bound(n), ir.MaxTableRows), l.Bound(n)))
}

// keyCount returns the I64 number of distinct words in t.
func (l *lowering) keyCount(t table) *ir.Node {
	return l.Cast(elem.I64, l.Gather(t.node, l.Size(ir.TableCount)))
}

// overflowed reports whether some word is missing from the hashed table t.
func (l *lowering) overflowed(t table) *ir.Node {
	return l.Differ(l.Gather(t.node, l.Size(ir.TableOverflow)), l.Zero(elem.U32))
}

// wordRange returns the least and the greatest word in t.
func (l *lowering) wordRange(t table) (least, greatest *ir.Node) {
	read := func(at int64) *ir.Node {
		low, high := l.Cast(elem.U64, l.Gather(t.node, l.Size(at))), l.Cast(elem.U64, l.Gather(t.node, l.Size(at+1)))
		return l.Or(low, l.shiftLeft(high, 32))
	}
	return l.Map(elem.Not, read(ir.TableLeast)), read(ir.TableGreatest)
}

// wantedSpan returns the I64 slots of the direct table for count words in a range, or 0 if a hashed one suits them better.
func (l *lowering) wantedSpan(least, greatest, count *ir.Node) *ir.Node {
	limit := l.Clamp(l.Mul(count, l.Int64(spanPerKey)), l.Int64(minSpan), l.Int64(maxSpan))
	reach := l.Sub(greatest, least)
	return l.Where(l.And(l.Less(l.Int64(0), count), l.Less(reach, l.Cast(elem.U64, limit))), l.Add(l.Cast(elem.I64, reach), l.Int64(1)), l.Int64(0))
}

// checkSpan returns the check that the words of t fit its span, unless that is 0 and so t is hashed. It reports the span wanted.
func (l *lowering) checkSpan(fault ir.Fault, t table) *ir.Node {
	least, greatest := l.wordRange(t)
	span := l.Cast(elem.U64, fault.Grow)
	outside := l.And(l.Less(least, greatest), l.Map(elem.Ge, l.Sub(greatest, least), span))
	return l.Check(fault, l.And(l.Differ(span, l.word(0)), outside), l.wantedSpan(least, greatest, l.keyCount(t)))
}

// checkNeed returns the check that a capacity is at least the I64 need.
func (l *lowering) checkNeed(fault ir.Fault, need *ir.Node) *ir.Node {
	return l.Check(fault, l.Less(l.Cast(elem.I64, fault.Grow), need), need)
}

// markedRows returns the Index rows that some marks of t stand for, and whether each has one.
func (l *lowering) markedRows(t table, places *ir.Node) (rows, present *ir.Node) {
	marks := l.Gather(t.node, l.Add(places, l.Size(ir.TableHeader)))
	return l.Cast(elem.Index, l.Map(elem.Not, marks)), l.Differ(marks, l.Zero(elem.U32))
}
