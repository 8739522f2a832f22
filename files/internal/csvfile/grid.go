package csvfile

import (
	"bytes"
	"errors"
	"strings"
)

// A grid is text that has been cut into rows of cells.
type grid struct {
	dialect
	text []byte
	// bounds has, for each row, the position before its first cell and then that after each of its cells.
	bounds []int32
	// starts has the place of each row in bounds, and then the place where a further row would be.
	starts []int32

	marks []int32 // the positions that cut looks at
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
