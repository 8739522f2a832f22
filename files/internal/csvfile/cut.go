package csvfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"strings"
)

// This file finds the cells in text, without copying them. A row ends in LF, CRLF or CR. A quote opens a quoted
// cell only at the cell's start, so the one in 5" nail is text. encoding/csv can do neither that nor tell an empty
// cell from a quoted one, and is several times slower.

// A dialect says how cells are told apart.
type dialect struct {
	separator string // one character
	// spaced says that a space follows every separator of the header, and so is no part of the text below it.
	spaced bool
}

// A grid is text that has been cut into rows of cells.
type grid struct {
	dialect
	text []byte
	// bounds has, for each row, the position before its first cell and then that after each of its cells.
	bounds []int32
	// starts has the place of each row in bounds, and then the place where a further row would be.
	starts []int32
}

func (g *grid) rows() int { return len(g.starts) - 1 }

// width returns the number of cells in a row. An empty line has one.
func (g *grid) width(row int) int { return int(g.starts[row+1]-g.starts[row]) - 1 }

// offset returns where a row starts in the text. That after the last row is where the whole rows end.
func (g *grid) offset(row int) int { return int(g.bounds[g.starts[row]]) + 1 }

// line returns a row as it stands in the text, without its line end.
func (g *grid) line(row int) []byte { return g.text[g.offset(row):g.bounds[g.starts[row+1]-1]] }

// raw returns a cell as it stands in the text.
func (g *grid) raw(row, column int) []byte {
	at := int(g.starts[row]) + column
	return g.text[g.bounds[at]+1 : g.bounds[at+1]]
}

var errAfterQuote = errors.New(`text follows the quote that ends the cell: a quote inside a quoted cell must be doubled, as in "5"" nail"`)

// cell returns the text of a cell, and whether it is in quotes.
func (g *grid) cell(row, column int) (text []byte, isQuoted bool, err error) {
	text = g.raw(row, column)
	if len(g.separator) > 1 && column < g.width(row)-1 {
		text = text[:len(text)+1-len(g.separator)]
	}
	if g.spaced && column > 0 && len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	if len(text) == 0 || text[0] != '"' {
		return text, false, nil
	}
	end := closingQuote(text, 0)
	if end == len(text) || len(bytes.TrimSpace(text[end+1:])) > 0 {
		return text, true, errAfterQuote
	}
	if text = text[1:end]; bytes.IndexByte(text, '"') >= 0 {
		text = bytes.ReplaceAll(text, []byte(`""`), []byte(`"`))
	}
	return text, true, nil
}

// cells returns the cells of a row, without their outer spaces.
func (g *grid) cells(row int) []string {
	cells := make([]string, g.width(row))
	for column := range cells {
		text, _, _ := g.cell(row, column)
		cells[column] = strings.TrimSpace(string(text))
	}
	return cells
}

// cut fills g with the rows of text. It stops at a quote that is not closed, or that is closed in the middle of a cell
// on a later line, and so is more likely a stray.
func (g *grid) cut(text []byte) {
	bounds, starts := append(g.bounds[:0], -1), append(g.starts[:0], 0)
	separator, hasQuotes := g.separator[len(g.separator)-1], bytes.IndexByte(text, '"') >= 0
	next := g.pastQuotes(text, 0) // No cell ends before this.
	for base := 0; base < len(text); base += 64 {
		for mask := candidates(text[base:], separator); mask != 0; mask &= mask - 1 {
			at := base + bits.TrailingZeros64(mask)
			switch c := text[at]; {
			case at < next:
				continue
			case c == separator && (c < 0x80 || g.endsCell(text[:at+1])):
				bounds = append(bounds, int32(at))
			case c == '\n' || c == '\r':
				bounds = append(bounds, int32(at))
				if c == '\r' && at+1 < len(text) && text[at+1] == '\n' {
					at++
				}
				starts, bounds, next = append(starts, int32(len(bounds))), append(bounds, int32(at)), at+1
			default:
				continue
			}
			if hasQuotes {
				next = g.pastQuotes(text, at+1)
			}
		}
	}
	g.text, g.bounds, g.starts = text, bounds, starts
}

// candidates returns a bit for each of the first 64 bytes of text that may be the separator or a line end.
func candidates(text []byte, separator byte) (mask uint64) {
	if len(text) < 64 {
		return 1<<len(text) - 1
	}
	chunk, separators := (*[64]byte)(text), ones*uint64(separator)
	of := func(at int) uint64 { return candidatesIn(binary.LittleEndian.Uint64(chunk[at:]), separators) << at }
	return of(0) | of(8) | of(16) | of(24) | of(32) | of(40) | of(48) | of(56)
}

const ones = 0x0101010101010101

// candidatesIn is candidates for the eight bytes of a word. A subtraction sets the top bit of each byte that is too
// small, and its borrow can only add candidates. The multiplication gathers those bits.
func candidatesIn(word, separators uint64) uint64 {
	others := word ^ separators
	return ((others-ones)&^others | (word-ones*('\r'+1))&^word) & (ones * 0x80) * 0x02040810204081 >> 56
}

// pastQuotes returns the position after the quotes of the cell at start, or start if it has none.
func (d dialect) pastQuotes(text []byte, start int) int {
	open := start
	if d.spaced && open < len(text) && text[open] == ' ' && d.endsCell(text[:open]) {
		open++
	}
	if open == len(text) || text[open] != '"' {
		return start
	}
	end := closingQuote(text, open) + 1
	if end < len(text) && text[end] != d.separator[0] && text[end] > ' ' && lastLineEnd(text[open:end]) > 0 {
		return len(text)
	}
	return end
}

// closingQuote returns the position of the quote that closes the one at open, or else the length of text.
func closingQuote(text []byte, open int) int {
	for at := open + 1; ; at += 2 {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return len(text)
		}
		if at += n; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

func (d dialect) endsCell(text []byte) bool {
	return len(text) >= len(d.separator) && string(text[len(text)-len(d.separator):]) == d.separator
}

// opensCell reports whether a quote that follows text is the start of a cell.
func (d dialect) opensCell(text []byte) bool {
	last := len(text) - 1
	return last < 0 || text[last] == '\n' || text[last] == '\r' || d.endsCell(text) || d.spaced && text[last] == ' ' && d.endsCell(text[:last])
}

// lastLineEnd returns the position after the last line end in text, or 0.
func lastLineEnd(text []byte) int {
	end := len(text)
	for end > 0 && text[end-1] != '\n' && text[end-1] != '\r' {
		end--
	}
	return end
}

// lastRowEnd returns where the last whole row of text ends, or 0. It leaves empty lines to the rows that follow them.
func (d dialect) lastRowEnd(text []byte) (end int) {
	text = bytes.TrimRight(text, " \t\r\n") // What is left of the last row is not whole.
	unquoted := 0
	for at := 0; at < len(text); {
		n := bytes.IndexByte(text[at:], '"')
		if n >= 0 && !d.opensCell(text[:at+n]) {
			at += n + 1
			continue
		}
		if n < 0 {
			n = len(text) - at
		}
		if line := lastLineEnd(text[unquoted : at+n]); line > 0 {
			end = unquoted + line
		}
		if at += n; at < len(text) {
			at = closingQuote(text, at) + 1
		}
		unquoted = at
	}
	filled := len(bytes.TrimRight(text[:end], " \t\r\n"))
	if filled == 0 {
		return 0
	}
	return filled + firstLineEnd(text[filled:])
}

// firstLineEnd returns the position after the first line end in text, or else its length.
func firstLineEnd(text []byte) int {
	at := bytes.IndexAny(text, "\r\n")
	switch {
	case at < 0:
		return len(text)
	case bytes.HasPrefix(text[at:], []byte("\r\n")):
		return at + 2
	}
	return at + 1
}
