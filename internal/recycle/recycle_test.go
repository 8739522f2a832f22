package recycle

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABufferHasItsSizeAndWastesAtMostAQuarter(t *testing.T) {
	for size := minBytes - 1; size < 16*minBytes; size += size / 7 {
		Put(make([]byte, size-1))
		b := Get(size)
		assert.Len(t, b, size)
		assert.LessOrEqual(t, cap(b), size+size/4)
		Put(b)
	}
}
