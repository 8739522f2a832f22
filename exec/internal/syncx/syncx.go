// Package syncx has the concurrent containers that the parts of exec share.
package syncx

import (
	"errors"
	"maps"
	"slices"
	"sync"
)

// Gate counts the users of something, so that closing it can wait for them and turn new ones away.
// A user may leave on another goroutine than it entered on.
type Gate struct {
	users sync.RWMutex
	once  sync.Once
}

// Enter reports whether the gate is still open, and then counts a user.
func (g *Gate) Enter() bool { return g.users.TryRLock() }

// Leave undoes Enter.
func (g *Gate) Leave() { g.users.RUnlock() }

// Close shuts the gate for good and, the first time, calls release once all users have left.
func (g *Gate) Close(release func() error) (err error) {
	g.once.Do(func() {
		g.users.Lock()
		err = release()
	})
	return err
}

// Stack holds things for reuse. Unlike a sync.Pool it never drops one, and it gives back the
// latest, so a lone caller always gets the same.
type Stack[T any] struct {
	mu    sync.Mutex
	items []T
}

// Push adds an item.
func (s *Stack[T]) Push(item T) {
	s.mu.Lock()
	s.items = append(s.items, item)
	s.mu.Unlock()
}

// Pop takes the latest item, if there is one.
func (s *Stack[T]) Pop() (item T, ok bool) {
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

// Drain empties the stack, and hands each item to release.
func (s *Stack[T]) Drain(release func(T) error) (err error) {
	for item, ok := s.Pop(); ok; item, ok = s.Pop() {
		err = errors.Join(err, release(item))
	}
	return err
}

// Set is a set that is safe for concurrent use. Once it has grown, it allocates only in Items.
type Set[T comparable] struct {
	mu    sync.Mutex
	items map[T]struct{}
}

// Add puts an item in.
func (s *Set[T]) Add(item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.items == nil {
		s.items = map[T]struct{}{}
	}
	s.items[item] = struct{}{}
}

// Remove takes an item out, if it is in.
func (s *Set[T]) Remove(item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.items, item)
}

// Items returns a copy of the items, in any order.
func (s *Set[T]) Items() []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.items))
}
