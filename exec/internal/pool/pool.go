// Package pool keeps a device's memory for reuse, within a limit.
package pool

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/internal/intmath"
)

const (
	// granule is what the size of every pooled block is a multiple of.
	granule = 256
	// alwaysKept is how much a pool may hold, however little was ever in use.
	alwaysKept = 64 << 20
	// sizeClasses is more than sizeClass can give.
	sizeClasses = 8 * 64
)

// Pool is a cache of blocks in size classes. It holds at most twice what was ever in use at once.
type Pool struct {
	limit int64
	owner Owner

	mu     sync.Mutex
	all    map[driver.Ptr]Memory // nil once closed
	idle   [sizeClasses][]*Block // by size, and within a class the latest last
	held   int64                 // idle, in use or being allocated
	unused int64                 // idle
	peak   int64                 // the most that was in use
}

// Owner can return blocks to a pool that is short of them.
type Owner interface {
	// Shrink gives back what is cheap to spare. It is called before the pool grows.
	Shrink() error
	// Spare frees all that can be spared. It is called before the pool gives up.
	Spare() error
}

// New returns an empty pool.
func New(limit int64, owner Owner) *Pool {
	return &Pool{limit: limit, owner: owner, all: map[driver.Ptr]Memory{}}
}

// Limit returns the most bytes that may be in use and idle together.
func (p *Pool) Limit() int64 { return p.limit }

// BlockSize returns the size of the smallest block that holds size bytes.
func BlockSize(size int64) int64 { return intmath.RoundUp(size, granule) }

// Get returns a block of at least size bytes, with one user.
func (p *Pool) Get(a Allocator, size int64) (b *Block, err error) {
	if size > p.limit {
		return nil, p.exceeded(size)
	}
	size = BlockSize(max(size, 1))
	if b = p.reuse(size); b == nil {
		if b, err = p.getAfter(p.owner.Shrink, a, size); errors.Is(err, fail.ErrOutOfMemory) {
			b, err = p.getAfter(p.owner.Spare, a, size)
		}
		if err != nil {
			return nil, err
		}
	}
	b.users.Store(1)
	if b.exposed.Load() { // a load is cheaper than a store
		b.exposed.Store(false)
	}
	return b, nil
}

// getAfter calls makeRoom, and then takes an idle block or allocates one.
func (p *Pool) getAfter(makeRoom func() error, a Allocator, size int64) (*Block, error) {
	if err := makeRoom(); err != nil {
		return nil, err
	}
	if b := p.reuse(size); b != nil {
		return b, nil
	}
	m, err := p.grow(a, size)
	if err != nil {
		return nil, err
	}
	return p.adopt(m), nil
}

func (p *Pool) exceeded(size int64) error {
	return fmt.Errorf("%w: %d bytes more would pass the limit of %d", fail.ErrOutOfMemory, size, p.limit)
}

// classShift returns the log of the width of size's class. There are eight classes to each doubling.
func classShift(size int64) int { return max(bits.Len64(uint64(size))-4, 0) }

// sizeClass numbers the classes.
func sizeClass(size int64) int {
	shift := classShift(size)
	return 8*shift + int(size>>shift)
}

// reuse takes an idle block that wastes at most a quarter, or returns nil.
func (p *Pool) reuse(size int64) *Block {
	maxSize := size + size/4
	p.mu.Lock()
	defer p.mu.Unlock()
	for class := sizeClass(size); class <= sizeClass(maxSize); class++ {
		for i := len(p.idle[class]) - 1; i >= 0; i-- {
			if b := p.idle[class][i]; size <= b.Size && b.Size <= maxSize {
				p.take(class, i)
				p.peak = max(p.peak, p.held-p.unused)
				return b
			}
		}
	}
	return nil
}

func (p *Pool) take(class, i int) *Block {
	idle := p.idle[class]
	b, last := idle[i], len(idle)-1
	idle[i], idle[last] = idle[last], nil
	p.idle[class] = idle[:last]
	p.unused -= b.Size
	return b
}

func (p *Pool) put(b *Block) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := &p.idle[sizeClass(b.Size)]; p.all != nil {
		*idle = append(*idle, b)
		p.unused += b.Size
	}
}

// adopt makes a block of m. If its users forget it, the garbage collector returns m to the pool.
func (p *Pool) adopt(m Memory) *Block {
	b := &Block{Memory: m, pool: p}
	b.cleanup = runtime.AddCleanup(b, p.reclaim, m)
	return b
}

func (p *Pool) reclaim(m Memory) {
	p.mu.Lock()
	open := p.all != nil
	p.mu.Unlock()
	if open {
		p.put(p.adopt(m))
	}
}

func (p *Pool) grow(a Allocator, size int64) (Memory, error) {
	size, evicted, err := p.reserve(size)
	if err != nil {
		return Memory{}, err
	}
	var m Memory
	if err = freeAll(a, evicted); err == nil {
		m, err = a.Allocate(size)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.held -= size
		return Memory{}, err
	}
	p.all[m.Address] = m
	return m, nil
}

// reserve counts a new block against the limit. It returns the size to give that block, and the
// idle memory that must be freed to make room.
func (p *Pool) reserve(size int64) (int64, []Memory, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	used := p.held - p.unused
	if size > p.limit-used {
		return 0, nil, p.exceeded(size)
	}
	if size <= p.limit/2-used {
		// Round up to the next class, so that the block still fits when the size grows a little.
		size = intmath.RoundUp(size, 1<<classShift(size))
	}
	p.held += size
	p.peak = max(p.peak, used+size)
	return size, p.evict(min(p.limit, max(2*p.peak, alwaysKept))), nil
}

// evict gives up idle blocks, largest first, until the pool holds no more than maxHeld.
func (p *Pool) evict(maxHeld int64) (evicted []Memory) {
	for class := range slices.Backward(p.idle[:]) {
		for p.held > maxHeld && len(p.idle[class]) > 0 {
			b := p.take(class, 0)
			b.cleanup.Stop()
			delete(p.all, b.Address)
			p.held -= b.Size
			evicted = append(evicted, b.Memory)
		}
	}
	return evicted
}

// Trim frees all idle memory.
func (p *Pool) Trim(a Allocator) error {
	p.mu.Lock()
	evicted := p.evict(0)
	p.peak = p.held
	p.mu.Unlock()
	return freeAll(a, evicted)
}

// Close frees all memory, in use or not.
func (p *Pool) Close(a Allocator) error {
	p.mu.Lock()
	all := slices.Collect(maps.Values(p.all))
	p.all, p.held, p.unused = nil, 0, 0
	clear(p.idle[:])
	p.mu.Unlock()
	return freeAll(a, all)
}

// Usage returns the bytes that are in use, and those that are idle.
func (p *Pool) Usage() (inUse, idle int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held - p.unused, p.unused
}

func freeAll(a Allocator, all []Memory) (err error) {
	for _, m := range all {
		err = errors.Join(err, a.Free(m))
	}
	return err
}
