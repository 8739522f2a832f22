package run

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/exec/internal/backend"
	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/pool"
)

// placement says how a part of a result holds its block.
//
// A result takes over the blocks that its outputs lie in, since most results are closed at once and a
// copy would slow every run. Two kinds of block cannot stay with it for good. The device keeps a set of
// the results that have each kind, and copies a part to a block of its own only when it must.
type placement uint8

const (
	exclusive placement = iota
	// oversized is a block far larger than the output, which got it before its length was known.
	// It is copied when the pool would otherwise grow.
	oversized
	// aliased is a block that belongs to a caller's buffer too. It is copied on write.
	aliased
	placements
)

// isOversized reports whether a block wastes enough to be worth a copy.
func isOversized(v *backend.Vector) bool {
	const negligible = 4 << 10
	return v.Block.Size > v.Bytes()+v.Bytes()/2+negligible
}

// track puts a new result in the device's sets. It copies at once the parts in memory that the caller
// can write without telling Weft.
func (r *Result) track(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.parts {
		if t := r.parts[i].placement; t != exclusive && !r.tracked[t] {
			r.tracked[t] = true
			r.program.Device.results[t].Add(r)
		}
	}
	return r.relocate(ctx, r.parts, func(p *part) bool { return p.placement == aliased && p.block.Exposed() })
}

func (r *Result) untrack(t placement) {
	if r.tracked[t] {
		r.tracked[t] = false
		r.program.Device.results[t].Remove(r)
	}
}

// relocate copies the chosen among some parts to blocks of their own. An oversized one stays where it
// is if there is no room. The caller holds the lock.
func (r *Result) relocate(ctx context.Context, parts []part, chosen func(*part) bool) error {
	for i := range parts {
		p := &parts[i]
		if !chosen(p) {
			continue
		}
		v, err := r.program.Device.clone(ctx, p.vector())
		switch {
		case err == nil:
			p.block.Release()
			p.block, p.placement = v.Block, exclusive
		case p.placement != oversized || !errors.Is(err, fail.ErrOutOfMemory):
			return err
		}
	}
	return nil
}

// unalias relocates an output's aliased parts, before their blocks are handed out.
func (r *Result) unalias(out *output) error {
	data, _ := r.partsOf(out)
	return r.relocate(context.Background(), data, func(p *part) bool { return p.placement == aliased })
}

// beforeWriting makes every result that aliases b let go of it.
func (d *Device) beforeWriting(b *pool.Block) (err error) {
	if b.Users() <= 2 { // the buffer, and this use of it
		return nil
	}
	for _, r := range d.results[aliased].Items() {
		err = errors.Join(err, r.letGo(b))
	}
	return err
}

func (r *Result) letGo(b *pool.Block) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.relocate(context.Background(), r.parts, func(p *part) bool { return !r.closed && p.placement == aliased && p.block == b })
}

// Shrink implements [pool.Owner].
func (d *Device) Shrink() (err error) {
	if !d.shrinking.TryLock() { // shrinking takes blocks from the pool too
		return nil
	}
	defer d.shrinking.Unlock()
	for _, r := range d.results[oversized].Items() {
		err = errors.Join(err, r.shrink())
	}
	return err
}

// shrink relocates the oversized parts, unless the result or one of their blocks is in use.
func (r *Result) shrink() error {
	if !r.mu.TryLock() {
		return nil
	}
	defer r.mu.Unlock()
	if r.closed || slices.ContainsFunc(r.parts, func(p part) bool { return p.placement == oversized && p.block.Users() > r.usesOf(p.block) }) {
		return nil
	}
	r.untrack(oversized)
	return r.relocate(context.Background(), r.parts, func(p *part) bool { return p.placement == oversized })
}

func (r *Result) usesOf(b *pool.Block) (n int) {
	for i := range r.parts {
		if r.parts[i].block == b {
			n++
		}
	}
	return n
}
