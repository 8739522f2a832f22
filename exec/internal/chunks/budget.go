package chunks

import (
	"context"
	"math"

	"github.com/weft/weft/exec/internal/run"
)

// maxChunkBytes of input are enough to keep the bus or the cores busy.
const maxChunkBytes = 128 << 20

// budget says how large chunks may be. It follows from the plan, the data and the limit alone, so
// that the same run is always cut in the same places.
type budget struct {
	fixed    int64 // the footprint of a chunk with no rows
	maxAdded int64 // what its rows may add to that
	input    int64 // the bytes of input to try
	maxRows  int   // rows of no width take no input, but may give output
}

// newBudget leaves room for the next chunk's input, for partials and for the pool's rounding.
func newBudget(limit, fixed int64) budget {
	maxAdded := max((limit-fixed)/3, limit/16)
	return budget{fixed: fixed, maxAdded: maxAdded, input: min(maxAdded-maxAdded/4, maxChunkBytes), maxRows: math.MaxInt}
}

// halve makes later chunks smaller than the rows from start up to end, of which there are at least two.
func (b *budget) halve(piece Piece, start, end int) {
	if bytes := piece.bytesOf(start, end); bytes > 0 {
		b.input = bytes / 2
	} else {
		b.maxRows = (end - start) / 2
	}
}

// span is the rows of a piece from start up to end, on their way to the device.
type span struct {
	start, end int
	*run.Loading
}

// cut starts to load as many rows from start as the budget allows, and at least one.
func (r *pass) cut(ctx context.Context, piece Piece, start int) *span {
	for {
		end := start + min(piece.reach(start, r.budget.input)-start, r.budget.maxRows)
		rows := piece.slice(start, end)
		// An error will come again when the chunk runs.
		if need, err := r.footprint(rows); err != nil || need-r.budget.fixed <= r.budget.maxAdded || end-start <= 1 {
			return &span{start, end, r.program.Device.Load(ctx, rows.bindings()...)}
		}
		r.budget.halve(piece, start, end)
	}
}
