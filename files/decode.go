package files

import (
	"errors"
	"io/fs"
	"iter"
	"slices"

	"github.com/weft/weft/files/internal/table"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/recycle"
)

// A batch is some consecutive rows of one file.
type batch struct {
	arrays []host.Array
	file   *member
}

// release lets the memory of b's values serve a later batch, unless it may be the file's own.
func (b batch) release() {
	for i := 0; i < len(b.arrays) && !b.file.source.isInMemory(); i++ {
		recycle.Put(b.arrays[i].Values.Data)
	}
}

// decode yields the batches of all the files, and ends with the first error.
func (f *File) decode(requests []Request) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		if len(f.members) == 0 {
			yield(batch{}, fs.ErrClosed)
			return
		}
		p := pass{File: f, requests: requests}
		defer p.closeUpTo(nil)
		var current *member
		row := 0
		for b, err := range table.InOrder(p.jobs) {
			if b.file != current {
				p.closeUpTo(b.file)
				current, row = b.file, b.file.firstRow
			}
			if fault, ok := errors.AsType[openError](err); ok {
				err = fault.error
			} else if err != nil {
				err = b.file.inFile(table.FromRow(row, err))
			} else if len(b.arrays) > 0 {
				row += convert.Rows(b.arrays[0])
			}
			if !yield(b, err) || err != nil {
				return
			}
		}
	}
}

// openError is one that names its file already.
type openError struct{ error }

// A pass is one reading of all the files.
type pass struct {
	*File
	requests []Request
	turns    []turn // of the files whose batches are not all used yet
}

type turn struct {
	file     *member
	isOpened bool // for this pass alone
}

// jobs yields the work of decoding each batch. It opens a file when its turn comes.
func (p *pass) jobs(yield func(func() (batch, error)) bool) {
	for _, m := range p.members {
		p.turns = append(p.turns, turn{&m, m.source == nil})
		for decode := range m.batches(p.requests, p.options) {
			job := func() (batch, error) {
				arrays, err := table.Guarded(decode)
				return batch{arrays, &m}, err
			}
			if !yield(job) {
				return
			}
		}
	}
}

// closeUpTo closes the files that the pass opened before next.
func (p *pass) closeUpTo(next *member) {
	for ; len(p.turns) > 0 && p.turns[0].file != next; p.turns = p.turns[1:] {
		if p.turns[0].isOpened {
			_ = p.turns[0].file.close() // Nothing was written to it.
		}
	}
}

// batches returns the batches of one file, each with an array for each request.
func (m *member) batches(requests []Request, options Options) iter.Seq[table.Batch] {
	if m.source == nil {
		if err := m.open(options); err != nil {
			return slices.Values([]table.Batch{table.Decoded(nil, openError{err})})
		}
	}
	h := m.located(requests...)
	selections, err := h.findEach(requests)
	if err != nil {
		return slices.Values([]table.Batch{table.Decoded(nil, err)})
	}
	if len(requests) == 0 {
		return slices.Values([]table.Batch{table.Decoded([]host.Array{}, nil)})
	}
	var wanted []table.Request
	for i, r := range requests {
		as := convert.Type{Elem: r.Elem, Shape: r.Shape, Depth: r.Depth, Fill: r.Fill, Unit: r.Unit, Order: options.DateOrder, Missing: r.Missing}
		if selections[i].stacked || r.isScalar() && !h.Whole {
			as.Shape = []int{0}
		}
		for _, column := range selections[i].columns {
			wanted = append(wanted, table.Request{Column: column, As: as})
		}
	}
	return func(yield func(table.Batch) bool) {
		for decode := range h.Batches(wanted) {
			if !yield(func() ([]host.Array, error) { return assemble(selections, decode) }) {
				return
			}
		}
	}
}

// assemble decodes a batch, and returns the array that each selection makes of its columns.
func assemble(selections []selection, decode table.Batch) ([]host.Array, error) {
	columns, err := decode()
	arrays := make([]host.Array, len(selections))
	for i := 0; i < len(selections) && err == nil; i++ {
		n := len(selections[i].columns)
		if arrays[i] = columns[0]; selections[i].stacked {
			arrays[i], err = stack(columns[:n])
		}
		columns = columns[n:]
	}
	return arrays, err
}
