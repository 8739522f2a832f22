package cpu

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/kernels/cpu/internal/vec"
)

// backOffFactor is the length of a helper's pause, as a multiple of the time that its stalled block took.
const backOffFactor = 8

// chain lets tiles update a carried value one after another, in the schedule's order.
//
// A tile does the bulk of its work before or after its turn, and tiles are drawn in order, so the
// earliest unfinished tile never waits.
type chain struct {
	turn     atomic.Int64 // the block that may go
	sleepers atomic.Int64
	count    int         // what a Rank carries
	next     vec.ByDigit // what a RadixRank carries
	moved    sync.Cond
	_        [48]byte // keeps the turns of two chains in different cache lines
}

// addChain returns a new chain's place in the run, for a value carried along each row or through the whole schedule.
func (c *compiler) addChain(byRow bool) int {
	c.carriesRows = c.carriesRows || byRow
	c.carriesFlat = c.carriesFlat || !byRow
	c.chains++
	return c.chains - 1
}

func (ch *chain) reset() {
	ch.turn.Store(0)
	ch.count = 0
}

// await waits for this tile's turn on a chain. The registers that hold the carried value are then the lead's.
func (w *worker) await(id int, carry tuple) {
	if !w.run.takeTurn {
		return
	}
	for _, r := range carry {
		w.regs[r].Data = w.run.lead.homes[r]
	}
	ch, mine := &w.run.chains[id], int64(w.tile.block)
	if !spin(func() bool { return ch.turn.Load() == mine }) { // the worker ahead has lost its core
		w.stalled = true
		ch.sleep(w.run, mine)
	}
}

func (ch *chain) sleep(r *run, turn int64) {
	ch.moved.L.Lock()
	defer ch.moved.L.Unlock()
	ch.sleepers.Add(1)
	for ch.turn.Load() != turn && r.panicked.Load() == nil {
		ch.moved.Wait()
	}
	ch.sleepers.Add(-1)
}

func (ch *chain) wake() {
	ch.moved.L.Lock()
	defer ch.moved.L.Unlock()
	ch.moved.Broadcast()
}

// pass ends this tile's turn on a chain.
func (w *worker) pass(id int) {
	if !w.run.takeTurn {
		return
	}
	ch := &w.run.chains[id]
	ch.turn.Add(1)
	if ch.sleepers.Load() > 0 {
		ch.wake()
		w.stalled = true
	}
}

// backOff pauses a helper after a block that stalled. With more workers than free cores, they would
// otherwise keep waiting for each other, and be slower together than one alone.
func (w *worker) backOff(started time.Time) {
	if w.stalled && w != w.run.lead {
		select {
		case <-time.After(backOffFactor * time.Since(started)):
		case <-w.run.drawn:
		}
	}
	w.stalled = false
}
