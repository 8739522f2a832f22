// Package run carries out a program on a back end: it binds the inputs, chooses a plan, gives its
// buffers memory, launches it again while a capacity is too small, and collects the result.
//
// Its exported types are what those of package exec wrap, and their documentation is there.
package run

import (
	"cmp"
	"errors"
	"sync"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
	"github.com/weft/weft/exec/internal/syncx"
	"github.com/weft/weft/internal/panics"
)

// Device is a back end, its pool, and the programs compiled for it.
type Device struct {
	Info    backend.Info
	backend backend.Backend
	pool    *pool.Pool
	gate    syncx.Gate

	programs  syncx.Set[*Program]
	results   [placements]syncx.Set[*Result] // the open ones with an oversized part, and with an aliased one
	shrinking sync.Mutex
}

// NewDevice takes over b. A memory limit of 0 means all the memory.
func NewDevice(b backend.Backend, memoryLimit int64) *Device {
	d := &Device{Info: b.Info(), backend: b}
	d.pool = pool.New(min(cmp.Or(memoryLimit, d.Info.Memory), d.Info.Memory), d)
	return d
}

// Limit returns the memory limit.
func (d *Device) Limit() int64 { return d.pool.Limit() }

// Usage returns the bytes that are in use, and those that are pooled.
func (d *Device) Usage() (inUse, pooled int64) { return d.pool.Usage() }

// use calls f, unless the device is closed, and keeps it open meanwhile.
func (d *Device) use(f func() error) (err error) {
	if !d.gate.Enter() {
		return fail.Closed("device")
	}
	defer d.gate.Leave()
	defer panics.Recover(&err)
	return f()
}

// Trim is Spare for a caller that is not already using the device.
func (d *Device) Trim() error { return d.use(d.Spare) }

// Spare implements [pool.Owner].
func (d *Device) Spare() error {
	err := d.Shrink()
	for _, p := range d.programs.Items() {
		err = errors.Join(err, p.trim())
	}
	return errors.Join(err, d.pool.Trim(d.backend))
}

// Close waits for the runs in flight, and frees everything.
func (d *Device) Close() error {
	return d.gate.Close(func() (err error) {
		for _, p := range d.programs.Items() {
			err = errors.Join(err, p.Close())
		}
		return errors.Join(err, d.pool.Close(d.backend), d.backend.Close())
	})
}
