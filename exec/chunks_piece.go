package exec

import (
	"maps"
	"slices"
	"sort"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
)

func (p Piece) names() []string { return slices.Sorted(maps.Keys(p)) }

func (p Piece) only(names []string) Piece {
	some := maps.Clone(p)
	maps.DeleteFunc(some, func(name string, _ Array) bool { return !slices.Contains(names, name) })
	return some
}

func (p Piece) bindings() (bindings []Binding) {
	for _, name := range p.names() {
		bindings = append(bindings, BindArray(name, p[name]))
	}
	return bindings
}

// rows returns the most rows that one of the arrays has, and whether all have as many.
func (p Piece) rows() (most int, even bool) {
	counts := map[int]bool{}
	for _, a := range p {
		counts[convert.Rows(a)], most = true, max(most, convert.Rows(a))
	}
	return most, len(counts) == 1
}

func (p Piece) bytes() (bytes int64) {
	for _, a := range p {
		for _, v := range vectorsOf(a) {
			bytes += int64(len(v.Data))
		}
	}
	return bytes
}

// vectorsOf returns the values of a, and then its offsets.
func vectorsOf(a Array) []host.Vector { return append([]host.Vector{a.Values}, a.Offsets...) }

// cutBy returns the rows from start up to end of each array.
func (p Piece) cutBy(cut func(a Array, start, end int) Array, start, end int) Piece {
	rows := Piece{}
	for name, a := range p {
		rows[name] = cut(a, start, end)
	}
	return rows
}

func (p Piece) slice(start, end int) Piece { return p.cutBy(convert.Slice, start, end) }

// bytesOf returns the size of the rows from start up to end.
func (p Piece) bytesOf(start, end int) int64 { return p.cutBy(convert.Window, start, end).bytes() }

// reach returns where the rows from start must end to hold at most the given bytes, or else one row.
func (p Piece) reach(start int, bytes int64) int {
	rows, _ := p.rows()
	fitting := sort.Search(rows-start, func(i int) bool { return p.bytesOf(start, start+i+1) > bytes })
	return min(start+max(fitting, 1), rows)
}
