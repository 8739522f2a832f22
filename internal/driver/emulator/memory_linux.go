package emulator

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/intmath"
)

const (
	// canary differs from the poisons, so that copying unwritten memory out of bounds shows too.
	canary = 0xc3
	// guardBytes of address space on each side of an allocation fault when touched.
	guardBytes = 1 << 20
	// alignment is the widest access. CUDA's 256 would leave stray reads that much room to hide.
	alignment = 16
	// graveyardSize freed allocations keep their addresses, so that a use after Free faults.
	graveyardSize = 64
)

// poisons fill fresh memory.
var poisons = [...]byte{0xa5, 0x5a}

// region is an allocation. It ends as close to a guard as its alignment allows:
//
//	| guard | before | data | after | guard |
type region struct {
	mapping             []byte
	before, data, after []byte
	host                bool
}

func newRegion(size int, host bool, poison byte) (*region, error) {
	span := intmath.RoundUp(size, os.Getpagesize())
	mapping, err := unix.Mmap(-1, 0, span+2*guardBytes, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	pages := mapping[guardBytes:][:span]
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		_ = unix.Munmap(mapping)
		return nil, err
	}
	start := span - intmath.RoundUp(size, alignment)
	end := start + size
	r := &region{mapping: mapping, before: pages[:start], data: pages[start:end:end], after: pages[end:], host: host}
	fill(r.data, poison)
	r.setCanaries()
	return r, nil
}

func (r *region) setCanaries() {
	fill(r.before, canary)
	fill(r.after, canary)
}

func (r *region) start() driver.Ptr { return driver.Address(r.data) }

func (r *region) String() string {
	return fmt.Sprintf("the allocation of %d bytes at %#x", len(r.data), r.start())
}

func fill(b []byte, value byte) {
	if len(b) > 0 {
		b[0] = value
	}
	for done := 1; done < len(b); done *= 2 {
		copy(b[done:], b[:done])
	}
}

func filledWith(b []byte, value byte) bool { return bytes.Count(b, []byte{value}) == len(b) }

// within returns the size bytes of b that start at p, or nil if b does not hold them all.
func within(b []byte, p driver.Ptr, size int64) []byte {
	offset := int64(p - driver.Address(b))
	if offset < 0 || size < 0 || size > int64(len(b))-offset {
		return nil
	}
	return b[offset:][:size]
}

func (d *device) Alloc(size int64) (driver.Ptr, error) {
	data, err := d.allocate("Alloc", size, false)
	return driver.Address(data), err
}

func (d *device) AllocHost(size int) ([]byte, error) {
	return d.allocate("AllocHost", int64(size), true)
}

func (d *device) Free(p driver.Ptr) error { return d.release("Free", p, false) }

func (d *device) FreeHost(b []byte) error { return d.release("FreeHost", driver.Address(b), true) }

func (d *device) allocate(call string, size int64, host bool) (data []byte, err error) {
	err = d.do(call, func() *driver.Error {
		if size <= 0 {
			return invalid("%d bytes", size)
		}
		if size > memoryBytes-d.used {
			return failure(driver.OutOfMemory, "out of memory")
		}
		r, err := newRegion(int(size), host, poisons[d.random.IntN(len(poisons))])
		if err != nil {
			return failure(driver.OutOfMemory, "%v", err)
		}
		d.regions = append(d.regions, r)
		d.used += size
		data = r.data
		return nil
	})
	return data, err
}

func (d *device) release(call string, p driver.Ptr, host bool) error {
	return d.do(call, func() *driver.Error {
		i := slices.IndexFunc(d.regions, func(r *region) bool { return r.start() == p && r.host == host })
		if i < 0 {
			return invalid("no allocation starts at %#x", p)
		}
		r := d.regions[i]
		d.regions = slices.Delete(d.regions, i, i+1)
		d.used -= int64(len(r.data))
		// Neither call can fail on a whole private mapping.
		_ = unix.Madvise(r.mapping, unix.MADV_DONTNEED)
		_ = unix.Mprotect(r.mapping, unix.PROT_NONE)
		d.graveyard = append(d.graveyard, r.mapping)
		d.bury(graveyardSize)
		return nil
	})
}

// bury unmaps all but the newest keep of the freed allocations.
func (d *device) bury(keep int) {
	for len(d.graveyard) > keep {
		_ = unix.Munmap(d.graveyard[0])
		d.graveyard = d.graveyard[1:]
	}
}

// find returns the size bytes at p, if one allocation of the given side holds them.
func (d *device) find(p driver.Ptr, size int64, host bool) ([]byte, *driver.Error) {
	for _, r := range d.regions {
		if b := within(r.data, p, size); b != nil && r.host == host {
			return b, nil
		}
	}
	side := "device"
	if host {
		side = "pinned host"
	}
	return nil, invalid("%d bytes at %#x are not all in one allocation of %s memory", size, p, side)
}

func (d *device) Owns(p driver.Ptr) bool {
	return d.do("Owns", func() *driver.Error {
		_, err := d.find(p, 1, false)
		return err
	}) == nil
}

func (d *device) Upload(dst driver.Ptr, src []byte, s driver.Stream) error {
	return d.transfer("Upload", dst, src, s, func(onDevice []byte) { copy(onDevice, src) })
}

func (d *device) Download(dst []byte, src driver.Ptr, s driver.Stream) error {
	return d.transfer("Download", src, dst, s, func(onDevice []byte) { copy(dst, onDevice) })
}

// transfer checks both ends of a copy and then calls move with the device's end.
func (d *device) transfer(call string, p driver.Ptr, pinned []byte, s driver.Stream, move func([]byte)) error {
	return d.queue(call, s, func() *driver.Error {
		if len(pinned) == 0 {
			return nil
		}
		if _, err := d.find(driver.Address(pinned), int64(len(pinned)), true); err != nil {
			return err
		}
		onDevice, err := d.find(p, int64(len(pinned)), false)
		if err == nil {
			move(onDevice)
		}
		return err
	})
}

func (d *device) Zero(dst driver.Ptr, size int64, s driver.Stream) error {
	return d.queue("Zero", s, func() *driver.Error {
		if size == 0 {
			return nil
		}
		b, err := d.find(dst, size, false)
		clear(b)
		return err
	})
}

// strayWrite describes a write next to an allocation, or returns "". It mends the canaries, so that
// the next launch is judged afresh.
func (d *device) strayWrite() string {
	var found string
	for _, r := range d.regions {
		switch {
		case !filledWith(r.before, canary):
			found = fmt.Sprintf("stray write before the start of %v", r)
		case !filledWith(r.after, canary):
			found = fmt.Sprintf("stray write past the end of %v", r)
		default:
			continue
		}
		r.setCanaries()
	}
	return found
}

// locate says where an address that faulted lies, or returns "".
func (d *device) locate(p driver.Ptr) string {
	for _, r := range d.regions {
		if within(r.mapping, p, 1) != nil {
			return fmt.Sprintf(", offset %d in %v", int64(p-r.start()), r)
		}
	}
	if slices.ContainsFunc(d.graveyard, func(mapping []byte) bool { return within(mapping, p, 1) != nil }) {
		return ", in freed memory"
	}
	return ""
}
