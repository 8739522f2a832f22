package ir_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

func TestProductsOfLengthsAreOneNodeInAnyOrder(t *testing.T) {
	b := ir.NewBuilder()
	m, n := b.Param(elem.Index), b.Param(elem.Index)
	assert.Same(t, b.Product(m, b.Size(6), n), b.Product(b.Product(b.Size(2), n), b.Product(m, b.Size(3))))
}

func TestAProductOfLengthsSaturates(t *testing.T) {
	b := ir.NewBuilder()
	assert.True(t, b.Product(b.Size(1<<32), b.Size(1<<32)).Is(elem.MaxSize))
}

func TestLengthsThatDependOnDataHaveHostBounds(t *testing.T) {
	b := ir.NewBuilder()
	n := b.Param(elem.Index)
	count := b.Count(b.Input(elem.Bool, n))
	assert.False(t, count.Host)
	assert.Same(t, b.Product(n, b.Size(3)), b.Bound(b.Product(count, b.Size(3))))
}

func TestQuotientsNeedNoDivision(t *testing.T) {
	b := ir.NewBuilder()
	for _, d := range []int64{1, 2, 3, 7, 1 << 20, 1<<31 + 1, 1<<59 - 1} {
		for _, x := range []int64{0, d - 1, d, 5*d + 1, 1<<62 + 12345} {
			assert.True(t, b.Quot(b.Size(x), b.Size(d)).Is(x/d), "%d / %d", x, d)
			assert.True(t, b.Rem(b.Size(x), b.Size(d)).Is(x%d), "%d %% %d", x, d)
		}
	}
}

func TestAddingZeroIsDroppedOnlyForIntegers(t *testing.T) {
	b := ir.NewBuilder()
	plusZero := func(x *ir.Node) *ir.Node { return b.Map(elem.Add, x, b.Const(elem.Int(x.Type, 0))) }
	integer, float := b.Param(elem.I32), b.Param(elem.F32)
	assert.Same(t, integer, plusZero(integer))
	assert.NotSame(t, float, plusZero(float), "-0 + 0 is 0")
}
