package nth

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
)

// rowAndOrder returns n values below a limit, and their indices after a stable sort.
func rowAndOrder(n int, limit uint32) (row []uint32, order []int) {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	for i := range n {
		row, order = append(row, r.Uint32N(limit)), append(order, i)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(row[i], row[j]) })
	return row, order
}

func TestColumnIsThatOfAStableSort(t *testing.T) {
	s := NewSelector(elem.U32, false)
	for _, n := range []int{1, 2, 77, minSampled - 1, minSampled, 2*piecesPerGoroutine*pieceLen + 5} {
		for _, limit := range []uint32{1, 2, 1000, 1 << 31} {
			row, order := rowAndOrder(n, limit)
			for _, rank := range []int{0, n / 100, n / 2, n - 1} {
				require.Equal(t, order[rank], s.Column(unsafe.Pointer(&row[0]), n, rank), "rank %d of %d below %d", rank, n, limit)
			}
		}
	}
}

func TestAMisleadingSampleChangesNothing(t *testing.T) {
	var s selector[uint32]
	row, order := rowAndOrder(3*pieceLen, 1000)
	for _, guess := range [][2]uint32{{0, 0}, {3, 9}, {500, 500}, {900, 5000}, {2000, 3000}} {
		for _, rank := range []int{0, len(row) / 2, len(row) - 1} {
			require.Equal(t, order[rank], s.columnBetween(row, rank, guess[0], guess[1]), "rank %d with the guess %v", rank, guess)
		}
	}
}
