package cpu

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a goroutine spins before it sleeps or ends. That is about what it takes to
// wake a core, and covers the work on a block.
const patience = 50 * time.Microsecond

// spin reports whether something happens before patience runs out.
func spin(happened func() bool) bool {
	if happened() {
		return true
	}
	for start := time.Now(); time.Since(start) < patience; {
		if happened() {
			return true
		}
	}
	return false
}

// stock is a number of things that goroutines compete for.
type stock struct{ atomic.Int64 }

// take reports whether it got one.
func (s *stock) take() bool {
	for n := s.Load(); n > 0; n = s.Load() {
		if s.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// A helper lingers after a run, since the next kernel is likely to follow sooner than a core could
// be woken for it. Whoever takes one from lingering owes an invitation.
var (
	lingering   stock
	invitations = make(chan *run, runtime.NumCPU())
)

// crew is the helpers of a run. The lead waits only for those that got a seat before the work ran out.
type crew struct {
	seats stock
	drawn chan struct{} // is closed when no block is left
	left  chan struct{} // gets a token from each helper that had a seat
}

func (r *run) workWith(helpers int) {
	r.drawn, r.left = make(chan struct{}), make(chan struct{}, helpers)
	r.seats.Store(int64(helpers))
	r.invite(helpers)
	r.work(r.lead)
	close(r.drawn)
	for range helpers - int(r.seats.Swap(0)) {
		spin(func() bool { return len(r.left) > 0 })
		<-r.left
	}
}

func (r *run) invite(helpers int) {
	for ; helpers > 0 && lingering.take(); helpers-- {
		invitations <- r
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

// serve helps r, and then each run that invites it in time. It may come so late that r is over, or
// is in use again: a seat is always for the work at hand.
func serve(r *run) {
	for ; r != nil; r = linger() {
		if r.seats.take() {
			r.help()
			r.left <- struct{}{}
		}
	}
}

// linger returns the next run to help, or nil.
func linger() *run {
	runtime.Gosched() // a lead that slept is waiting for this core
	if spare := lingering.Add(1) < int64(runtime.GOMAXPROCS(0)); spare {
		var r *run
		if spin(func() bool { r = invitation(); return r != nil }) {
			return r
		}
	}
	if lingering.take() {
		return nil
	}
	return <-invitations
}

func invitation() *run {
	select {
	case r := <-invitations:
		return r
	default:
		return nil
	}
}
