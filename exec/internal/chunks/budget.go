package chunks

import "math"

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

// cut returns as many rows from start as the budget of a device allows: at most maxRows, and at least one if there is any.
func (p *pass) cut(device int, piece Piece, start, maxRows int) (end int, rows Piece) {
	for b := &p.budgets[device]; ; b.halve(piece, start, end) {
		end = start + min(piece.reach(start, b.input)-start, b.maxRows, maxRows)
		rows = piece.slice(start, end)
		// An error will come again when the chunk runs.
		if need, err := p.footprint(device, rows); err != nil || need-b.fixed <= b.maxAdded || end-start <= 1 {
			return end, rows
		}
	}
}
