package table

import (
	"fmt"
	"iter"
	"runtime"
)

// maxJobs bounds the memory that jobs hold on a machine with many cores.
const maxJobs = 32

// InOrder runs jobs on all cores, a few ahead of its caller, and yields their results in order.
// When it returns, no job is running.
func InOrder[T any, Job ~func() (T, error)](jobs iter.Seq[Job]) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		var running []chan result
		oldest := func() (T, error) {
			r := <-running[0]
			running = running[1:]
			return r.value, r.err
		}
		defer func() {
			for _, done := range running {
				<-done
			}
		}()
		for job := range jobs {
			done := make(chan result, 1)
			running = append(running, done)
			go func() {
				value, err := Guarded(job)
				done <- result{value, err}
			}()
			if len(running) > min(runtime.GOMAXPROCS(0), maxJobs) && !yield(oldest()) {
				return
			}
		}
		for len(running) > 0 && yield(oldest()) {
			continue
		}
	}
}

// SideBySide returns what job gives for 0 to n-1, on all cores, or else the first of its errors.
func SideBySide[T any](n int, job func(i int) (T, error)) (values []T, err error) {
	jobs := func(yield func(func() (T, error)) bool) {
		for i := range n {
			if !yield(func() (T, error) { return job(i) }) {
				return
			}
		}
	}
	for value, err := range InOrder(jobs) {
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// Guarded turns a panic in read into an error, since Arrow's readers panic on many damaged files.
func Guarded[T any](read func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is truncated, damaged or of another format (%v)", cause)
		}
	}()
	return read()
}
