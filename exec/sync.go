package exec

import (
	"errors"
	"sync"
)

// gate counts the users of something, so that closing it can wait for them and turn new ones away.
// A user may leave on another goroutine than it entered on.
type gate struct {
	users sync.RWMutex
	once  sync.Once
}

func (g *gate) enter() bool { return g.users.TryRLock() }
func (g *gate) leave()      { g.users.RUnlock() }

// close shuts the gate for good and, the first time, calls release once all users have left.
func (g *gate) close(release func() error) (err error) {
	g.once.Do(func() {
		g.users.Lock()
		err = release()
	})
	return err
}

// stack holds things for reuse. Unlike a sync.Pool it never drops one, and it gives back the
// latest, so a lone caller always gets the same.
type stack[T any] struct {
	mu    sync.Mutex
	items []T
}

func (s *stack[T]) push(item T) {
	s.mu.Lock()
	s.items = append(s.items, item)
	s.mu.Unlock()
}

func (s *stack[T]) pop() (item T, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.items) - 1
	if last < 0 {
		return item, false
	}
	item, s.items[last] = s.items[last], item
	s.items = s.items[:last]
	return item, true
}

// drain empties the stack, and hands each item to release.
func (s *stack[T]) drain(release func(T) error) (err error) {
	for item, ok := s.pop(); ok; item, ok = s.pop() {
		err = errors.Join(err, release(item))
	}
	return err
}
