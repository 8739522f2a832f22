package driver

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodeParamsHaveTheLayoutOfTheHeader(t *testing.T) {
	var p nodeParams
	assert.EqualValues(t, 8, unsafe.Offsetof(p.grid))
	assert.EqualValues(t, 20, unsafe.Offsetof(p.block))
	assert.EqualValues(t, 40, unsafe.Offsetof(p.args))
	assert.EqualValues(t, 72, unsafe.Sizeof(p))
}

// ledger is a Driver that only notes what is allocated.
type ledger struct {
	Driver
	allocated int
}

func (l *ledger) Alloc(int64) (Ptr, error) { l.allocated++; return 256, nil }
func (l *ledger) Free(Ptr) error           { l.allocated--; return nil }

func TestMonitorFailsOneCallAndStillReleases(t *testing.T) {
	inner := &ledger{}
	m := Watch(inner)
	m.Fail(1, OutOfMemory)
	_, err := m.Alloc(1)
	assert.ErrorIs(t, err, OutOfMemory)
	p, err := m.Alloc(1)
	require.NoError(t, err)

	m.Fail(1, InvalidValue)
	assert.ErrorIs(t, m.Free(p), InvalidValue)
	assert.Zero(t, inner.allocated)
	assert.Equal(t, Counts{Calls: 3, Allocations: 1}, m.Counts())
}
