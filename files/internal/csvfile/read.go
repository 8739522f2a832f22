package csvfile

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
)

func (f *file) blocks() iter.Seq2[table.Block, error] { return f.Blocks(f.body, f.lastRowEnd) }

func (f *file) read(requests []table.Request) iter.Seq[table.Batch] {
	if !f.NoHeader && !slices.ContainsFunc(f.names, func(name string) bool { return !convert.IsNumber(name) }) {
		err := table.WithAdvice(fmt.Errorf("the header holds only numbers, such as %q", f.names[0]), noHeaderAdvice)
		return slices.Values([]table.Batch{table.Decoded(nil, err)})
	}
	takesNulls := slices.ContainsFunc(requests, func(r table.Request) bool { return r.As.Fill != nil || r.As.Missing })
	notations := f.notations(requests)
	return table.ByBlock(f.blocks(), func(text table.Block) ([]host.Array, error) {
		b, err := f.newBlock(text, takesNulls)
		defer freeBlocks.Put(b)
		if err != nil {
			return nil, err
		}
		return table.EachColumn(f.names, requests, func(i int) (host.Array, error) {
			return b.column(requests[i].Column, convert.NewColumn(requests[i].As, &notations[i]))
		})
	})
}

// notations returns one for each request.
func (f *file) notations(requests []table.Request) []convert.Notation {
	first := sync.OnceValue(func() *block {
		for text := range f.blocks() {
			b, _ := f.newBlock(text, false) // A block with an error has the rows above it.
			return b
		}
		return new(block)
	})
	notations := make([]convert.Notation, len(requests))
	for i, r := range requests {
		n := &notations[i]
		// Where semicolons stand between cells, a point is as likely to group thousands.
		n.Decimal, n.DoubtPoints = f.Decimal, f.separator == ";" && f.Separator == 0
		n.FirstCells = func(yield func([]byte) bool) { first().yieldCells(r.Column, yield) }
		n.Cells = func(yield func([]byte) bool) {
			if first().yieldCells(r.Column, yield) { // Few columns are searched further, so all share that block.
				f.yieldCells(r.Column, yield)
			}
		}
	}
	return notations
}

func (f *file) yieldCells(column int, yield func([]byte) bool) {
	for text := range f.blocks() {
		b, err := f.newBlock(text, false)
		if !b.yieldCells(column, yield) || err != nil {
			return
		}
		freeBlocks.Put(b)
	}
}

func (b *block) yieldCells(column int, yield func([]byte) bool) bool {
	for _, row := range b.data {
		if text, _, _ := b.grid.cell(int(row), column); !yield(text) {
			return false
		}
	}
	return true
}

// column converts the cells of one column.
func (b *block) column(column int, out *convert.Column) (host.Array, error) {
	out.Grow(len(b.data))
	add, isElement := b.adderFor(out), out.Type.Axes() == 1
	for n, row := range b.data {
		if isElement && out.AddPlain(b.grid.raw(int(row), column)) {
			continue
		}
		text, isQuoted, err := b.grid.cell(int(row), column)
		if err == nil {
			err = add(text, isQuoted)
		}
		if err != nil {
			return host.Array{}, table.WithAdvice(&convert.Error{Index: []int{n}, Line: b.lineOf(int(row)), Err: err}, b.cellAdvice(err, int(row)))
		}
	}
	return out.Array()
}

// adderFor returns a function that adds a cell to out: as an element, as text, or as a row in JSON.
func (b *block) adderFor(out *convert.Column) func(text []byte, isQuoted bool) error {
	switch t := out.Type; {
	case t.Axes() == 1:
		return func(text []byte, _ bool) error { return out.Add(text) }
	case t.TakesText(1) && (t.Elem == elem.Str || t.Depth == 1):
		isValid := b.Check(b.grid.text) == nil
		return func(text []byte, isQuoted bool) error {
			if len(text) == 0 && !isQuoted {
				return out.AddNull(1)
			}
			if out.AddText(text); isValid {
				return nil
			}
			return b.Check(text)
		}
	}
	var rows jsonform.Decoder
	rows.Add(nil, out)
	return func(text []byte, _ bool) error {
		if len(bytes.TrimSpace(text)) == 0 {
			return out.AddNull(1)
		}
		if err := b.Check(text); err != nil {
			return err
		}
		return rows.Value(text, 1)
	}
}
