package chunks

import (
	"maps"
	"slices"
	"sort"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/hostmem"
)

// Piece holds some consecutive rows of several inputs or outputs, by name.
type Piece map[string]host.Array

func (p Piece) names() []string { return slices.Sorted(maps.Keys(p)) }

func (p Piece) only(names []string) Piece { return only(p, names) }

func only[M ~map[string]V, V any](m M, names []string) M {
	some := maps.Clone(m)
	maps.DeleteFunc(some, func(name string, _ V) bool { return !slices.Contains(names, name) })
	return some
}

func (p Piece) values() values { return valuesOf(p.bindings()) }

func (p Piece) bindings() (bindings []run.Binding) {
	for _, name := range p.names() {
		bindings = append(bindings, run.Binding{Kind: run.FromArray, Port: run.Ref{Name: name}, Array: p[name]})
	}
	return bindings
}

// rows returns the most rows that one of the arrays has, and whether all have as many.
func (p Piece) rows() (maxRows int, even bool) {
	counts := map[int]bool{}
	for _, a := range p {
		counts[convert.Rows(a)], maxRows = true, max(maxRows, convert.Rows(a))
	}
	return maxRows, len(counts) == 1
}

func (p Piece) bytes() (bytes int64) {
	for _, a := range p {
		bytes += int64(len(a.Values.Data))
		for _, level := range a.Offsets {
			bytes += int64(len(level.Data))
		}
	}
	return bytes
}

// cutBy returns the rows from start up to end of each array.
func (p Piece) cutBy(cut func(a host.Array, start, end int) host.Array, start, end int) Piece {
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

// gathering joins pieces into one, in Go's memory.
type gathering struct {
	builders map[string]*convert.Builder
	bytes    int64
}

func (g *gathering) add(rows Piece) error {
	// A slice that grows needs room for its copy too.
	g.bytes += rows.bytes()
	if err := hostmem.Check(g.bytes); err != nil {
		return fail.NoRoom(g.bytes, err)
	}
	if g.builders == nil {
		g.builders = map[string]*convert.Builder{}
	}
	for name, a := range rows {
		if g.builders[name] == nil {
			g.builders[name] = convert.BuilderLike(a, nil)
		}
		g.builders[name].Append(a)
	}
	return nil
}

func (g *gathering) piece() (_ Piece, err error) {
	joined := Piece{}
	for name, rows := range g.builders {
		if joined[name], err = rows.Array(); err != nil {
			return nil, err
		}
	}
	return joined, nil
}
