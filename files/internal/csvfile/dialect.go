package csvfile

import "bytes"

// A dialect says how cells are told apart.
type dialect struct {
	separator string // one character
	// spaced says that a space follows every separator of the header, and so is no part of the text below it.
	spaced bool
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
	start := len(text) - len(d.separator)
	return start >= 0 && text[start] == d.separator[0] && (len(d.separator) == 1 || string(text[start:]) == d.separator)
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
