package cpu

import (
	"runtime"
	"sync/atomic"
	"time"
)

// spinTime is how long a goroutine spins before it sleeps or ends. Waking a core takes about as long,
// and so does the work on a block.
const spinTime = 50 * time.Microsecond

// spin reports whether something happens within spinTime.
func spin(happened func() bool) bool {
	if happened() {
		return true
	}
	for start := time.Now(); time.Since(start) < spinTime; {
		if happened() {
			return true
		}
	}
	return false
}

// semaphore is a counting semaphore that never blocks.
type semaphore struct{ atomic.Int64 }

// take decrements s if it is positive, and reports whether it was.
func (s *semaphore) take() bool {
	for n := s.Load(); n > 0; n = s.Load() {
		if s.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// A helper goroutine spins for a while after a run, since the next kernel is likely to follow sooner than
// a core could be woken for it. Whoever decrements idleWorkers must then send a run to jobs.
var (
	idleWorkers semaphore
	jobs        = make(chan *run, runtime.NumCPU())
)

// workerGroup is the helper goroutines of a run. The lead waits only for those that joined before the work ran out.
type workerGroup struct {
	vacancies semaphore
	drawn     chan struct{} // is closed when no block is left
	left      chan struct{} // gets a token from each helper that joined
}

func (r *run) workWith(helpers int) {
	r.drawn, r.left = make(chan struct{}), make(chan struct{}, helpers)
	r.vacancies.Store(int64(helpers))
	r.startWorkers(helpers)
	r.work(r.lead)
	close(r.drawn)
	for range helpers - int(r.vacancies.Swap(0)) {
		spin(func() bool { return len(r.left) > 0 })
		<-r.left
	}
}

func (r *run) startWorkers(helpers int) {
	for ; helpers > 0 && idleWorkers.take(); helpers-- {
		jobs <- r
	}
	if helpers == 0 {
		return
	}
	for range helpers {
		go serve(r)
	}
	// The scheduler keeps the newest goroutine for this core, and lets others take it only after a sleep.
	go func() {}()
}

// serve helps r, and then each run that arrives while it spins. It may start so late that r is over, or has
// been reused for other data. That is safe, since a vacancy always belongs to r's current work.
func serve(r *run) {
	for ; r != nil; r = awaitJob() {
		if r.vacancies.take() {
			r.help()
			r.left <- struct{}{}
		}
	}
}

// awaitJob returns the next run to help, or nil.
func awaitJob() *run {
	runtime.Gosched() // a lead that slept is waiting for this core
	if spare := idleWorkers.Add(1) < int64(runtime.GOMAXPROCS(0)); spare {
		var r *run
		if spin(func() bool { r = pollJob(); return r != nil }) {
			return r
		}
	}
	if idleWorkers.take() {
		return nil
	}
	return <-jobs
}

func pollJob() *run {
	select {
	case r := <-jobs:
		return r
	default:
		return nil
	}
}
