package cpu

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/intmath"
	"github.com/weft/weft/internal/panics"
)

// costPerWorker is the least work that is worth waking another core, in the unit of Kernel.cost.
const costPerWorker = 1 << 20

// run is the state that the workers of one Run share.
type run struct {
	kernel  *Kernel
	ctx     context.Context
	args    []elem.Scalar
	buffers []span

	schedule schedule
	planned  bool    // the schedule and the number of workers hold for each Run until the launch ends
	lead     *worker // the caller's goroutine
	chains   []chain
	workers  int
	takeTurn bool // several workers share the chains

	progress progress
	workerGroup
	panicked atomic.Pointer[error] // the first panic of any worker, which ends the run

	mu       sync.Mutex // guards the rest
	partials [][]byte   // for each of Kernel.partials, an element for each block
	tallies  []int
	failure  *Failure
}

func newRun(k *Kernel) *run {
	r := &run{
		kernel:   k,
		lead:     newWorker(k),
		chains:   make([]chain, k.chains),
		partials: make([][]byte, k.partials),
		tallies:  make([]int, k.tallies),
	}
	for i := range r.chains {
		r.chains[i].moved.L = new(sync.Mutex)
	}
	return r
}

func (r *run) bind(ctx context.Context, args []elem.Scalar, buffers []host.Vector) {
	r.ctx, r.args, r.lead.run = ctx, append(r.args, args...), r
	for _, v := range buffers {
		r.buffers = append(r.buffers, span{unsafe.Pointer(unsafe.SliceData(v.Data)), v.Len(), v.Type.Size()})
	}
	r.lead.perform(r.kernel.steps[binding])
}

func (r *run) unbind() {
	r.lead.leave()
	clear(r.buffers)
	r.ctx, r.args, r.buffers, r.schedule, r.planned = nil, r.args[:0], r.buffers[:0], schedule{}, false
}

func (r *run) execute() (*Failure, error) {
	k, lead := r.kernel, r.lead
	r.failure, lead.failure = nil, nil
	lead.perform(k.steps[setup])
	r.prepare()
	if r.workers == 1 {
		r.work(lead)
	} else {
		r.workWith(r.workers - 1)
	}
	if err := r.err(); err != nil {
		return nil, err
	}

	lead.failure = r.failure
	lead.perform(k.steps[finish])
	return lead.failure, nil
}

// err returns why the run must stop, or nil.
func (r *run) err() error {
	if err := r.panicked.Load(); err != nil {
		return *err
	}
	return r.ctx.Err()
}

// stopOnPanic, when deferred, makes a panic the run's error, and wakes the workers that wait for a turn.
func (r *run) stopOnPanic() {
	value := recover()
	if value == nil {
		return
	}
	r.panicked.CompareAndSwap(nil, new(panics.Error(value)))
	for i := range r.chains {
		r.chains[i].wake()
	}
}

// prepare readies the schedule, and the memory that the workers share.
func (r *run) prepare() {
	if s := &r.schedule; !r.planned {
		r.planSchedule()
		r.workers = max(min(s.blocks, s.pathLength()/intmath.CeilDiv(costPerWorker, s.cost)), 1)
		if r.workers > 1 {
			r.workers = min(r.workers, runtime.GOMAXPROCS(0))
		}
		r.lead.reserve(&r.kernel.layout, s.capacity())
		r.takeTurn, r.planned = r.workers > 1 && s.chained, r.kernel.fixedSchedule
	}
	r.progress.drawn, r.progress.cursor = atomic.Int64{}, point{}
	for i := range r.tallies {
		r.tallies[i] = 0
	}
	for i := range r.chains {
		r.chains[i].reset()
	}
}

func (r *run) help() {
	defer r.stopOnPanic()
	k := r.kernel
	w := k.workers.Get().(*worker)
	w.run, w.failure = r, nil
	w.reserve(&k.layout, r.schedule.capacity())
	copy(w.scalars, r.lead.scalars)
	r.work(w)
	if r.panicked.Load() == nil {
		w.leave()
		k.workers.Put(w)
	}
}

// work does blocks until none is left.
func (r *run) work(w *worker) {
	defer r.stopOnPanic()
	w.begun = false
	if s := &r.schedule; s.tiles == 1 {
		s.onlyTile(w)
		w.perform(r.kernel.steps[eachTile])
	} else {
		r.drawBlocks(w)
	}
	r.collect(w)
}

// drawBlocks always does a block's first tile, since in a chained schedule, where that is the whole block, a later one may be waiting for it.
func (r *run) drawBlocks(w *worker) {
	for r.err() == nil {
		b, ok := r.schedule.nextBlock(&r.progress)
		if !ok {
			break
		}
		var started time.Time
		if r.takeTurn {
			started = time.Now()
		}
		for more := true; more; more = !w.tile.closesBlock && r.err() == nil {
			r.schedule.nextTile(&b, w)
			w.performTile(r.kernel.steps[eachTile])
			w.begun = true
		}
		w.backOff(started)
	}
}

// collect adds what w found to the run's results.
func (r *run) collect(w *worker) {
	for i := range w.sums {
		w.sums[i].Finish()
	}
	if r.workers > 1 {
		r.mu.Lock()
		defer r.mu.Unlock()
	}
	for i, n := range w.tallies {
		r.tallies[i], w.tallies[i] = r.tallies[i]+n, 0
	}
	w.partials.merge(r.partials)
	for i := range w.bins {
		w.bins[i].merge(w)
	}
	if w.failure != nil && w.failure.precedes(r.failure) {
		r.failure = w.failure
	}
}
