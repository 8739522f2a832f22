package table

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

const multiplier = 0x9e3779b97f4a7c15

func newTable(slots, filter int, multiplier uint64) Table {
	memory := make([]uint64, (ir.TableHeader+(1+slots+ir.MaxProbes)*ir.TableEntry+filter)/2+1)
	return At(elem.Slice[uint32](elem.Bytes(memory)), slots, filter, multiplier)
}

// draw returns words below a limit, the row of each, and a mask that keeps about one in some number, or nil if that is 0.
func draw(r *rand.Rand, n int, limit uint64, oneIn int) (words []uint64, rows []int64, mask []byte) {
	for i := range n {
		words, rows = append(words, r.Uint64N(limit)), append(rows, int64(i))
		if oneIn > 0 {
			mask = append(mask, count(r.IntN(oneIn) == 0))
		}
	}
	return words, rows, mask
}

// The larger tables and filters miss the cache, and so are prefetched.
func TestATableFindsTheFirstRowOfEachWord(t *testing.T) {
	for _, form := range []struct {
		slots, filter int
		multiplier    uint64
	}{{1 << 12, 0, 0}, {1 << 19, 0, 0}, {3001, 0, multiplier}, {3001, 700, multiplier}, {70_000, 300_000, multiplier}} {
		for _, oneIn := range []int{0, 1, 3, 500} {
			t.Run(fmt.Sprint(form, oneIn), func(t *testing.T) {
				r, table := rand.New(rand.NewPCG(uint64(oneIn), 1)), newTable(form.slots, form.filter, form.multiplier)
				words, rows, mask := draw(r, 4*1201, 2000, oneIn)
				var inserts sync.WaitGroup
				for from := 0; from < len(words); from += 1201 {
					to := from + 1201
					inserts.Go(func() {
						table.Insert(words[from:to], rows[from:to], mask[min(from, len(mask)):min(to, len(mask))], new(Scratch))
					})
				}
				inserts.Wait()
				first := map[uint64]int64{}
				for i, word := range words {
					if _, seen := first[word]; !seen && (mask == nil || mask[i] == 1) {
						first[word] = rows[i]
					}
				}
				require.EqualValues(t, len(first), table.header.count)

				words, rows, mask = draw(r, 3001, 5000, oneIn)
				table.Find(rows, words, mask, new(Scratch))
				for i, word := range words {
					want, present := first[word]
					if !present || mask != nil && mask[i] == 0 {
						want = -1
					}
					require.Equal(t, want, rows[i], "the word %d", word)
				}
			})
		}
	}
}

func TestATableThatOverflowsStillHasTheRangeOfItsWords(t *testing.T) {
	table := newTable(16, 0, multiplier)
	words, rows, _ := draw(rand.New(rand.NewPCG(1, 2)), 5000, 1<<40, 0)
	words[4000], words[4999] = 0, 1<<41
	table.Insert(words, rows, nil, new(Scratch))
	require.NotZero(t, table.header.overflowed)
	require.Equal(t, [2]uint64{0, 1 << 41}, [2]uint64{^table.header.notLeast, table.header.greatest})
}
