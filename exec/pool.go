package exec

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/driver"
)

// memory is a range that kernels can use.
type memory struct {
	address driver.Ptr
	size    int64
	host    []byte // the same range, if the host can reach it too
}

func hostMemory(b []byte) memory { return memory{driver.Address(b), int64(len(b)), b} }

type allocator interface {
	// allocate fails with ErrOutOfMemory if there is no room.
	allocate(size int64) (memory, error)
	free(memory) error
}

// block is memory with a count of its users. When the last has gone, it returns to its pool.
type block struct {
	memory
	pool    *pool // nil if the memory is someone else's
	users   atomic.Int32
	cleanup runtime.Cleanup
}

func (b *block) retain() { b.users.Add(1) }

// release does nothing to a nil block.
func (b *block) release() {
	if b != nil && b.users.Add(-1) == 0 && b.pool != nil {
		b.pool.put(b)
	}
}

const (
	// granule is what the size of every pooled block is a multiple of.
	granule = 256
	// alwaysKept is how much a pool may hold, however little was ever in use.
	alwaysKept = 64 << 20
	// sizeClasses is more than sizeClass can give.
	sizeClasses = 8 * 64
)

// pool keeps a device's memory for reuse, within a limit. It holds at most twice what was ever in
// use at once.
type pool struct {
	limit int64

	mu     sync.Mutex
	all    map[driver.Ptr]memory // nil once closed
	idle   [sizeClasses][]*block // by size, and within a class the latest last
	held   int64                 // idle, in use or being allocated
	unused int64                 // idle
	peak   int64                 // the most that was in use
}

func newPool(limit int64) *pool { return &pool{limit: limit, all: map[driver.Ptr]memory{}} }

// get returns a block of at least size bytes, with one user.
func (p *pool) get(a allocator, size int64) (*block, error) {
	if size > p.limit {
		return nil, p.exceeded(size)
	}
	size = roundUp(max(size, 1), granule)
	b := p.reuse(size)
	if b == nil {
		m, err := p.grow(a, size)
		if err != nil {
			return nil, err
		}
		b = p.adopt(m)
	}
	b.users.Store(1)
	return b, nil
}

func (p *pool) exceeded(size int64) error {
	return fmt.Errorf("%w: %d bytes more would pass the limit of %d", ErrOutOfMemory, size, p.limit)
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

// sizeClass numbers the sizes, with eight classes to each doubling.
func sizeClass(size int64) int {
	shift := max(bits.Len64(uint64(size))-4, 0)
	return 8*shift + int(size>>shift)
}

// reuse takes an idle block that wastes at most a quarter, or returns nil.
func (p *pool) reuse(size int64) *block {
	most := size + size/4
	p.mu.Lock()
	defer p.mu.Unlock()
	for class := sizeClass(size); class <= sizeClass(most); class++ {
		for i := len(p.idle[class]) - 1; i >= 0; i-- {
			if b := p.idle[class][i]; size <= b.size && b.size <= most {
				p.take(class, i)
				p.peak = max(p.peak, p.held-p.unused)
				return b
			}
		}
	}
	return nil
}

func (p *pool) take(class, i int) *block {
	idle := p.idle[class]
	b, last := idle[i], len(idle)-1
	idle[i], idle[last] = idle[last], nil
	p.idle[class] = idle[:last]
	p.unused -= b.size
	return b
}

func (p *pool) put(b *block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := &p.idle[sizeClass(b.size)]; p.all != nil {
		*idle = append(*idle, b)
		p.unused += b.size
	}
}

// adopt makes a block of m. If its users forget it, the garbage collector returns m to the pool.
func (p *pool) adopt(m memory) *block {
	b := &block{memory: m, pool: p}
	b.cleanup = runtime.AddCleanup(b, p.reclaim, m)
	return b
}

func (p *pool) reclaim(m memory) {
	p.mu.Lock()
	open := p.all != nil
	p.mu.Unlock()
	if open {
		p.put(p.adopt(m))
	}
}

func (p *pool) grow(a allocator, size int64) (memory, error) {
	size, evicted, err := p.reserve(size)
	if err != nil {
		return memory{}, err
	}
	var m memory
	if err = freeAll(a, evicted); err == nil {
		m, err = a.allocate(size)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.held -= size
		return memory{}, err
	}
	p.all[m.address] = m
	return m, nil
}

// reserve counts a new block against the limit. It returns the size to give that block, and the
// idle memory that must be freed to make room.
func (p *pool) reserve(size int64) (int64, []memory, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	used := p.held - p.unused
	if size > p.limit-used {
		return 0, nil, p.exceeded(size)
	}
	if size <= p.limit/2-used {
		// At the start of a class, a size that changes a little finds its block again.
		size = roundUp(size, 1<<(bits.Len64(uint64(size))-4))
	}
	p.held += size
	p.peak = max(p.peak, used+size)
	return size, p.evict(min(p.limit, max(2*p.peak, alwaysKept))), nil
}

// evict gives up idle blocks, largest first, until the pool holds no more than most.
func (p *pool) evict(most int64) (evicted []memory) {
	for class := range slices.Backward(p.idle[:]) {
		for p.held > most && len(p.idle[class]) > 0 {
			b := p.take(class, 0)
			b.cleanup.Stop()
			delete(p.all, b.address)
			p.held -= b.size
			evicted = append(evicted, b.memory)
		}
	}
	return evicted
}

// trim frees all idle memory.
func (p *pool) trim(a allocator) error {
	p.mu.Lock()
	evicted := p.evict(0)
	p.peak = p.held
	p.mu.Unlock()
	return freeAll(a, evicted)
}

// close frees all memory, in use or not.
func (p *pool) close(a allocator) error {
	p.mu.Lock()
	all := slices.Collect(maps.Values(p.all))
	p.all, p.held, p.unused = nil, 0, 0
	clear(p.idle[:])
	p.mu.Unlock()
	return freeAll(a, all)
}

func (p *pool) usage() Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Usage{InUse: p.held - p.unused, Pooled: p.unused, Limit: p.limit}
}

func freeAll(a allocator, all []memory) (err error) {
	for _, m := range all {
		err = errors.Join(err, a.free(m))
	}
	return err
}
