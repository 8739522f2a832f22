// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns `; did you mean "NAME"?` for the first of the known names that is nearest to word,
// or "" if none is near.
func Hint(word string, known []string) string {
	best, least := "", (len(word)+1)/3+1
	for _, name := range known {
		if max(len(word)-len(name), len(name)-len(word)) >= least {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
