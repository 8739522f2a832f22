package csvfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weft/weft/files/internal/table"
)

// This file chooses a file's separator and header together, from its first rows.

const (
	sampleRows = 100
	separators = ",;\t|"
)

// A sample is the start of a file, cut by one separator.
type sample struct {
	grid
	filled []sampleRow // the rows that are not blank
	// fixed says that the options put the header in the first of those.
	fixed bool
}

type sampleRow struct {
	number int
	cells  []string
}

// newSamples returns a sample for each separator that may be the file's, the usual one first.
func newSamples(head []byte, options Options) (samples []*sample) {
	possible := string(options.Usual) + strings.ReplaceAll(separators, string(options.Usual), "")
	if options.Separator != 0 {
		possible = string(options.Separator)
	}
	for _, separator := range possible {
		s := &sample{fixed: options.SkipLines > 0 || options.NoHeader}
		s.separator = string(separator)
		s.spaced = !options.NoHeader && isSpaced(head, s.separator)
		s.cut(head)
		for row := 0; row < s.rows() && len(s.filled) < sampleRows; row++ {
			if cells := s.cells(row); slices.ContainsFunc(cells, isFilled) {
				s.filled = append(s.filled, sampleRow{row, cells})
			}
		}
		if len(s.filled) > 0 {
			samples = append(samples, s)
		}
	}
	return samples
}

// isSpaced reports whether a space follows each separator, on the first line that has one.
func isSpaced(head []byte, separator string) bool {
	at := bytes.Index(head, []byte(separator))
	if at < 0 {
		return false
	}
	var line grid
	line.separator, line.spaced = separator, true
	line.cut(head[lastLineEnd(head[:at]) : at+firstLineEnd(head[at:])])
	if line.rows() == 0 || line.width(0) == 1 {
		return false
	}
	for column := 1; column < line.width(0); column++ {
		if !bytes.HasPrefix(line.raw(0, column), []byte(" ")) {
			return false
		}
	}
	return true
}

func isFilled(cell string) bool { return cell != "" }

func isWord(cell string) bool { return cell != "" && !isValue(cell) }

func withoutTrailingBlanks(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// filledWidth returns the most cells that a row has, without its trailing blanks.
func (s *sample) filledWidth() (width int) {
	for _, row := range s.filled {
		width = max(width, len(withoutTrailingBlanks(row.cells)))
	}
	return min(width, len(s.filled[0].cells))
}

// A header is a row of a sample that may hold the names of the columns.
type header struct {
	*sample
	at int // in filled
}

func (h header) names() []string { return withoutTrailingBlanks(h.filled[h.at].cells) }

// fits reports whether a row has the header's columns and no more.
func (h header) fits(row sampleRow) bool {
	return len(row.cells) >= len(h.names()) && len(withoutTrailingBlanks(row.cells)) <= len(h.names())
}

// fitting returns how many of the rows below the header fit it, and how many there are.
func (h header) fitting() (fit, all int) {
	for _, row := range h.filled[h.at+1:] {
		if h.fits(row) {
			fit++
		}
	}
	return fit, len(h.filled) - h.at - 1
}

func (r sampleRow) hasValue() bool { return slices.ContainsFunc(r.cells, isValue) }

// isTitle reports whether r is a comment, or has nothing after its first cell.
func (r sampleRow) isTitle() bool {
	return len(withoutTrailingBlanks(r.cells)) == 1 || strings.HasPrefix(r.cells[0], "#")
}

// isPossible reports whether what stands above h can be a preamble, rather than a table of which h is a row.
func (h header) isPossible() bool {
	row, above := h.filled[h.at], h.filled[:h.at]
	switch {
	case h.at == 0:
		return true
	case h.fixed:
		return false
	case !slices.ContainsFunc(above, func(r sampleRow) bool { return !r.isTitle() }):
		return true
	}
	isAfterGap := above[h.at-1].number < row.number-1
	return !row.hasValue() && (isAfterGap || h.at+1 < len(h.filled) && h.filled[h.at+1].hasValue())
}

// likeliestHeader returns the header that explains the most rows, without knowing any of its names.
func likeliestHeader(samples []*sample) header {
	best, bestScore := header{sample: samples[0]}, []int{-1}
	for _, s := range samples {
		h := s.firstHeader()
		if len(h.names()) == 1 && s != samples[0] {
			continue
		}
		explained, _ := h.fitting()
		if !h.filled[h.at].hasValue() && h.filled[len(h.filled)-1].hasValue() {
			explained += h.at
		}
		last := h.filled[len(h.filled)-1].cells
		words := len(slices.DeleteFunc(slices.Clone(last), isValue))
		if score := []int{explained, count(len(h.names()) > 1), -words}; slices.Compare(score, bestScore) > 0 {
			best, bestScore = h, score
		}
	}
	return best
}

// firstHeader returns the first row that is no title and that most of the rows below it fit, or else the first row.
func (s *sample) firstHeader() header {
	for at, row := range s.filled {
		h := header{s, at}
		isLastComment := strings.HasPrefix(row.cells[0], "#") && len(h.names()) > 1 && at+1 < len(s.filled) && s.filled[at+1].hasValue()
		if row.isTitle() && !isLastComment || !h.isPossible() || at > 0 && !slices.ContainsFunc(row.cells, isWord) {
			continue
		}
		if fit, all := h.fitting(); 2*fit >= all {
			return h
		}
	}
	return header{sample: s}
}

// headerWith returns the first header that has the most of the wanted names, or usual if none has more.
func headerWith(wanted []string, samples []*sample, usual header) header {
	best, bestScore := usual, usual.score(wanted)
	if slices.Equal(bestScore, []int{len(wanted), 1, 1}) {
		return usual
	}
	for _, s := range samples {
		for at := range s.filled {
			h := header{s, at}
			if score := h.score(wanted); score[0] > 0 && slices.Compare(score, bestScore) > 0 && h.isPossible() && (score[2] > 0 || s == samples[0]) {
				best, bestScore = h, score
			}
		}
	}
	return best
}

// score orders headers: by the wanted names that they have, by whether the next row fits, and by whether they have several columns.
func (h header) score(wanted []string) []int {
	found := 0
	for _, name := range wanted {
		first := table.MatrixColumn(name, 0)
		isName := func(cell string) bool { return table.SameName(cell, name) || table.SameName(cell, first) }
		found += count(slices.ContainsFunc(h.names(), isName))
	}
	return []int{found, count(h.at+1 == len(h.filled) || h.fits(h.filled[h.at+1])), count(len(h.names()) > 1)}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
