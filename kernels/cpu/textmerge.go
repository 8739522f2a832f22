package cpu

import (
	"bytes"
	"sort"
	"unsafe"

	"github.com/weft/weft/fusion"
)

// textMerger is one pass of a merge sort of strings.
type textMerger struct {
	order, bytes, starts, ends *span
	length, run                int
	descending                 bool

	// The next element, where it can come from, and where those two runs end.
	at, a, b, second, end int
}

func (c *compiler) mergeText(in *fusion.Instr) reg {
	d, args, dst := c.domainOf(in), c.valuesOf(in.Args[:3]), c.result(in)
	var arrays []int
	for _, array := range in.Args[3:] {
		arrays = append(arrays, c.buffers[array.Buffer])
	}
	c.cost += 4 * costOfRandomAccess
	c.produce(d, dst, args[:1], func(w *worker) {
		buffers, n := w.run.buffers, w.over[d].n
		m := textMerger{
			order: &buffers[arrays[0]], bytes: &buffers[arrays[1]], starts: &buffers[arrays[2]], ends: &buffers[arrays[3]],
			length: w.integer(args[1]), run: max(w.integer(args[2]), 1), descending: in.Reverse,
		}
		merged := elements[int64](w, dst, n)
		for i, at := range elements[int64](w, args[0], n) {
			merged[i] = int64(m.element(int(at)))
		}
	})
	return dst
}

// element returns one element of the result. That takes a search, unless it follows the one before.
func (m *textMerger) element(at int) int {
	if at < 0 || at >= m.length {
		return 0
	}
	if at != m.at || at == m.end {
		m.seek(at)
	}
	from := &m.a
	if m.b < m.end && (m.a == m.second || m.overtakes(m.b, m.a)) {
		from = &m.b
	}
	m.at, *from = at+1, *from+1
	return m.order.index(*from - 1)
}

// seek is a merge-path search: it finds how many of the elements before one come from each run.
func (m *textMerger) seek(at int) {
	before := at % (2 * m.run)
	first := at - before
	m.second = min(first+m.run, m.length)
	m.end = min(m.second+m.run, m.length)
	low, high := max(before-(m.end-m.second), 0), min(before, m.second-first)
	taken := low + sort.Search(high-low, func(i int) bool { return m.overtakes(m.second+before-1-low-i, first+low+i) })
	m.a, m.b = first+taken, m.second+before-taken
}

// overtakes reports whether an element of the second run goes before one of the first.
func (m *textMerger) overtakes(later, earlier int) bool {
	if m.descending {
		later, earlier = earlier, later
	}
	return bytes.Compare(m.text(later), m.text(earlier)) < 0
}

func (m *textMerger) text(place int) []byte {
	row, all := m.order.index(place), unsafe.Slice((*byte)(m.bytes.data), m.bytes.len)
	start := min(max(m.starts.index(row), 0), len(all))
	return all[start:min(max(m.ends.index(row), start), len(all))]
}
