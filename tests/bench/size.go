package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// size is the size of a case: an array's shape, or a list's number of values and the pattern of its rows.
type size struct {
	name  string
	shape []int
	rows  string // "even", "skewed", "giant" or "empty"; "" for an array
}

const maxElements = 1 << 36

var sizeSyntax = regexp.MustCompile(`^(?:2\^(\d\d?)|([1-9]\d*(?:x[1-9]\d*)*))(?:_(even|skewed|giant|empty))?$`)

// parseSize reads a name such as 1000003, 2^20, 1000000x33 or 2^26_skewed.
func parseSize(name string) (size, error) {
	match := sizeSyntax.FindStringSubmatch(name)
	if match == nil {
		return size{}, fmt.Errorf("size %q is not spelled like 1000003, 2^20, 1000000x33 or 2^26_skewed", name)
	}
	s := size{name: name, rows: match[3]}
	count := 1
	for text := range strings.SplitSeq(match[1]+match[2], "x") {
		n, err := strconv.Atoi(text)
		if match[1] != "" {
			n = 1 << min(n, 62)
		}
		if err != nil || n > maxElements/count {
			return size{}, fmt.Errorf("size %s has more than 2^36 elements", name)
		}
		count *= n
		s.shape = append(s.shape, n)
	}
	return s, nil
}

func (s size) count() int { return product(s.shape) }

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// sizes returns the sizes named in a constant, separated by spaces.
func sizes(names string) []size {
	var all []size
	for name := range strings.FieldsSeq(names) {
		s, err := parseSize(name)
		if err != nil {
			panic(err)
		}
		all = append(all, s)
	}
	return all
}
