package vec

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
)

// plainPair reduces the terms of two rows one at a time, as a microkernel must.
func plainPair(key pairKey, depth int, left, right func(k int) elem.Scalar) elem.Scalar {
	t, carried := key.t, Carried(key.reduction, key.t)
	total, run := elem.Identity(key.reduction, carried), elem.Scalar{Type: t}
	for k := range depth {
		gap := elem.Sub.Eval(t, left(k), right(k))
		term := map[Term]elem.Scalar{
			Product: elem.Mul.Eval(t, left(k), right(k)), Sum: elem.Add.Eval(t, left(k), right(k)),
			SquaredDifference: elem.Mul.Eval(t, gap, gap), AbsoluteDifference: elem.Abs.Eval(t, gap),
		}[key.term]
		if carried == t {
			total = key.reduction.Eval(t, total, term)
		} else if run = elem.Add.Eval(t, run, term); (k+1)%PairRun == 0 || k+1 == depth {
			total, run = elem.Add.Eval(carried, total, elem.Cast.Eval(carried, run)), elem.Scalar{Type: t}
		}
	}
	return total
}

func TestMicrokernelsReduceEachPairInOrder(t *testing.T) {
	for _, s := range everySet {
		for key := range s.pairsFor {
			for _, size := range [][3]int{{1, 1, 1}, {stripRows + 3, 3, 2}, {6, 35, PairRun + 3}} {
				rows, columns, depth, r, step := size[0], size[1], size[2], newRandom(size[0]), key.t.Size()
				a, b := r.values(key.t, rows*depth, 200), r.values(key.t, columns*depth, 200)
				for _, strides := range [][2]int{{1, columns}, {depth, 1}} {
					got := r.values(Carried(key.reduction, key.t), rows*columns, 200)
					s.pairs(key.reduction, key.term, key.t)(unsafe.Pointer(&got.Data[0]), rows, columns, depth,
						Matrix{unsafe.Pointer(&a.Data[0]), depth * step, step},
						Matrix{unsafe.Pointer(&b.Data[0]), strides[0] * step, strides[1] * step}, new(PairScratch))
					for at := range rows * columns {
						want := plainPair(key, depth,
							func(k int) elem.Scalar { return a.At(at/columns*depth + k) },
							func(k int) elem.Scalar { return b.At(at%columns*strides[0] + k*strides[1]) })
						require.Equal(t, fmt.Sprint(want), fmt.Sprint(got.At(at)), "%v of %v, at %d", key, size, at)
					}
				}
			}
		}
	}
}
