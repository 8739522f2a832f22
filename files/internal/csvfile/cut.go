package csvfile

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// This file finds the cells in text, without copying them. A row ends in LF, CRLF or CR. A quote opens a quoted
// cell only at the cell's start, so the one in 5" nail is text. encoding/csv can do neither that nor tell an empty
// cell from a quoted one, and is several times slower.

// cut fills g with the rows of text. It stops at a quote that is not closed, or that is closed in the middle of a cell
// on a later line, and so is more likely a stray.
func (g *grid) cut(text []byte) {
	separator := g.separator[len(g.separator)-1]
	g.text, g.marks = text, appendCandidates(g.marks[:0], text, separator)
	if len(g.separator) > 1 || bytes.IndexByte(text, '"') >= 0 {
		g.marks = g.outsideQuotes(text, g.marks)
	}
	g.bounds, g.starts = withLength(g.bounds, 2*len(g.marks)+1), withLength(g.starts, len(g.marks)+1)
	bounds, starts := splitRows(text, separator, g.marks, g.bounds, g.starts)
	g.bounds, g.starts = g.bounds[:bounds], g.starts[:starts]
}

func withLength(s []int32, n int) []int32 { return slices.Grow(s[:0], n)[:n] }

// splitRows fills a grid's bounds and starts from the marks that are separators or line ends, and returns their lengths.
func splitRows(text []byte, separator byte, marks, bounds, starts []int32) (nBounds, nStarts int) {
	bounds[0], starts[0], nBounds, nStarts = -1, 0, 1, 1
	for _, at := range marks {
		bounds[nBounds] = at
		switch c := text[at]; {
		case c == separator:
			nBounds++
		case c == '\n' && at > 0 && text[at-1] == '\r': // The row has ended, and the next starts a byte later.
			bounds[nBounds-1] = at
		case c == '\n' || c == '\r':
			starts[nStarts], bounds[nBounds+1] = int32(nBounds+1), at
			nBounds, nStarts = nBounds+2, nStarts+1
		}
	}
	return nBounds, nStarts
}

// outsideQuotes keeps the marks that are whole separators or line ends, and are not in a quoted cell.
func (d dialect) outsideQuotes(text []byte, marks []int32) []int32 {
	kept, next := 0, d.pastQuotes(text, 0) // No cell ends before next.
	for _, mark := range marks {
		at := int(mark)
		if c := text[at]; at < next || c != '\n' && c != '\r' && !d.endsCell(text[:at+1]) {
			continue
		}
		marks[kept], kept = mark, kept+1
		if at+1 < len(text) && (text[at+1] == '"' || text[at+1] == ' ') {
			next = d.pastQuotes(text, at+1)
		}
	}
	return marks[:kept]
}

// appendCandidates appends the position of each byte of text that may be the separator or a line end.
func appendCandidates(marks []int32, text []byte, separator byte) []int32 {
	const stretch = 4096
	whole := len(text) &^ 63
	for start := 0; start < whole; start += stretch {
		marks = slices.Grow(marks, stretch)
		marks = marks[:len(marks)+findCandidates(marks[len(marks):cap(marks)], text[start:min(start+stretch, whole)], int32(start), separator)]
	}
	for at := whole; at < len(text); at++ {
		marks = append(marks, int32(at))
	}
	return marks
}

// findCandidates puts those positions in marks, 64 bytes at a time, and returns their number. text starts at position base.
func findCandidates(marks []int32, text []byte, base int32, separator byte) (n int) {
	for separators := ones * uint64(separator); len(text) >= 64; text, base = text[64:], base+64 {
		of := func(at int) uint64 { return candidatesIn(binary.LittleEndian.Uint64(text[at:]), separators) << at }
		for mask := of(0) | of(8) | of(16) | of(24) | of(32) | of(40) | of(48) | of(56); mask != 0; mask &= mask - 1 {
			marks[n] = base + int32(bits.TrailingZeros64(mask))
			n++
		}
	}
	return n
}

const ones = 0x0101010101010101

// candidatesIn returns a bit for each candidate in a word. A subtraction sets the top bit of each byte that is too
// small, and its borrow can only add candidates. The multiplication gathers those bits.
func candidatesIn(word, separators uint64) uint64 {
	others := word ^ separators
	return ((others-ones)&^others | (word-ones*('\r'+1))&^word) & (ones * 0x80) * 0x02040810204081 >> 56
}
