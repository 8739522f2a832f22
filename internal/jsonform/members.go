package jsonform

import (
	"fmt"
	"slices"
	"strconv"
)

// Members finds the members of objects, at any depth, that hold no objects themselves.
type Members struct {
	root   member
	tokens tokens
}

// Scan adds the members of each value in data. firstLine is the number of data's first line.
func (s *Members) Scan(data []byte, firstLine int) error {
	for s.tokens.reset(data); !s.tokens.done(); {
		if err := s.scan(&s.root); err != nil {
			return fmt.Errorf("line %d: %w", firstLine+s.tokens.linesBefore(s.tokens.InputOffset()), plainly(err))
		}
	}
	return nil
}

func (s *Members) scan(m *member) error {
	opening, err := s.tokens.ReadToken()
	for kind, more := opening.Kind(), true; more && err == nil; {
		switch kind {
		case '[':
			if more, err = s.tokens.inArray(); more {
				err = s.scan(m)
			}
		case '{':
			var key []byte
			if key, more, err = s.tokens.nextKey(); more {
				err = s.scan(s.inner(m, key))
			}
		default:
			more = false
		}
	}
	return err
}

// inner returns the member of m that has a key. The numbers of rows, in a column that pandas wrote, are not members.
func (s *Members) inner(m *member, key []byte) *member {
	if inner := m.byKey[string(key)]; inner != nil {
		return inner
	}
	if m.inner == nil && s.tokens.StackDepth() == 2 && s.root.byKey[m.key] == m {
		if _, err := strconv.Atoi(string(key)); err == nil {
			return m
		}
	}
	return m.child(string(key))
}

// Paths returns the keys that lead to each member, in order of first appearance. If there was no object, that is one empty path.
func (s *Members) Paths() [][]string { return s.root.appendPaths(nil, nil) }

func (m *member) appendPaths(paths [][]string, path []string) [][]string {
	if m.inner == nil {
		return append(paths, path)
	}
	for _, inner := range m.inner {
		paths = inner.appendPaths(paths, append(slices.Clip(path), inner.key))
	}
	return paths
}
