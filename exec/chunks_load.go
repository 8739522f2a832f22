package exec

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// mostChunkBytes of input are enough to keep the bus or the cores busy.
const mostChunkBytes = 128 << 20

// budget says how large chunks may be. It follows from the plan, the data and the limit alone, so
// that the same run is always cut in the same places.
type budget struct {
	fixed int64 // the footprint of a chunk with no rows
	most  int64 // what its rows may add to that
	input int64 // the bytes of input to try
}

// newBudget leaves room for the next chunk's input, for partials and for the pool's rounding.
func newBudget(limit, fixed int64) budget {
	most := max((limit-fixed)/3, limit/16)
	return budget{fixed: fixed, most: most, input: min(most-most/4, mostChunkBytes)}
}

// stretch is the rows of a piece from start up to end, on their way to the device.
type stretch struct {
	start, end int
	*loading
}

// cut starts to load as many rows from start as the budget allows, and at least one.
func (r *chunkedRun) cut(ctx context.Context, piece Piece, start int) *stretch {
	for {
		end := piece.reach(start, r.budget.input)
		rows := piece.slice(start, end)
		// An error will come again when the chunk runs.
		if need, err := r.footprint(rows); err != nil || need-r.budget.fixed <= r.budget.most || end-start <= 1 {
			return &stretch{start, end, r.program.device.load(ctx, rows)}
		}
		r.budget.input = rows.bytes() / 2
	}
}

// loading is arrays that are being copied to the device.
type loading struct {
	bindings []Binding // for use once wait has returned nil
	copies   errgroup.Group
	err      error
}

// load takes memory for the arrays, and starts to copy them there. The CPU reads them where they lie.
func (d *Device) load(ctx context.Context, arrays Piece) *loading {
	if _, isCPU := d.backend.(*cpuBackend); isCPU {
		return &loading{bindings: arrays.bindings()}
	}
	l := &loading{}
	for _, name := range arrays.names() {
		buffer := &Buffer{device: d, value: value{shape: arrays[name].Shape}}
		l.bindings = append(l.bindings, BindBuffer(name, buffer))
		for _, v := range vectorsOf(arrays[name]) {
			b, err := d.allocate(d.backend, int64(len(v.Data)))
			if err != nil {
				l.err = about(name, err)
				return l
			}
			buffer.parts = append(buffer.parts, vector{typ: v.Type, len: int64(v.Len()), block: b})
			l.copies.Go(func() error { return d.backend.write(ctx, b, v.Data) })
		}
	}
	return l
}

func (l *loading) wait() error { return cmp.Or(l.copies.Wait(), l.err) }

// close frees the memory, once nothing is copied to it any more.
func (l *loading) close() {
	_ = l.wait() // whoever needed the data has had the error
	closeBuffers(l.bindings)
}
