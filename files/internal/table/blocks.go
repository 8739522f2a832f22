package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/weft/weft/host"
)

// A Block is a run of whole rows of a file of text. Unless it is empty, it ends in a line end.
type Block struct {
	Text []byte
	Line int // the number of its first line
}

const (
	// blockBytes is the size of a block that stays in a core's cache while it is cut and converted.
	blockBytes = 512 << 10
	maxRow     = 512 << 20
)

var freeBlocks sync.Pool

// A Position is the start of a line in a text.
type Position struct{ Offset, Line int }

// Start is the position of the first line.
var Start = Position{Line: 1}

// Blocks cuts the text from a position on into one block or more. lastRowEnd returns where the last whole row
// in some text ends, or 0.
func (t Text) Blocks(from Position, lastRowEnd func(text []byte) int) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		r, err := t.Reader()
		if err == nil {
			_, err = r.Discard(from.Offset)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			yield(Block{}, err)
			return
		}
		var text []byte
		for line, blocks := from.Line, 0; ; {
			more := max(blockBytes, len(text)) // A long row doubles the text, which is then searched again.
			text = slices.Grow(text, more+1)
			n, err := fill(r, text[len(text):][:more])
			text = text[:len(text)+n]
			if errors.Is(err, io.EOF) {
				if len(text) > 0 || blocks == 0 {
					yield(Block{withLineEnd(text), line}, nil)
				}
				return
			}
			end := lastRowEnd(text)
			if end == 0 && len(text) > maxRow {
				err = fmt.Errorf("the row on line %d is longer than the limit of %d MiB", line, maxRow>>20)
			}
			if err != nil {
				yield(Block{}, err)
				return
			}
			if end == 0 {
				continue
			}
			block := Block{text[:end], line}
			text, line, blocks = append(emptyBlock(), text[end:]...), line+CountLines(block.Text), blocks+1
			if !yield(block, nil) {
				return
			}
		}
	}
}

// fill is io.ReadFull, but keeps the end of the text apart from that of a compressed stream that was cut short.
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var read int
		read, err = r.Read(buffer[n:])
		n += read
	}
	return n, err
}

func emptyBlock() []byte {
	if free, ok := freeBlocks.Get().(*[]byte); ok {
		return (*free)[:0]
	}
	return make([]byte, 0, blockBytes+blockBytes/16)
}

func withLineEnd(text []byte) []byte {
	if n := len(text); n > 0 && text[n-1] != '\n' && text[n-1] != '\r' {
		return append(text, '\n')
	}
	return text
}

// CountLines returns the number of line ends in text, which are all CR, or else LF or CRLF.
func CountLines(text []byte) int {
	if n := bytes.Count(text, []byte("\n")); n > 0 {
		return n
	}
	return bytes.Count(text, []byte("\r"))
}

// ByBlock returns a batch for each block, which read decodes. The arrays must not share the block's memory.
func ByBlock(blocks iter.Seq2[Block, error], read func(Block) ([]host.Array, error)) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		for block, err := range blocks {
			batch := func() ([]host.Array, error) {
				if err != nil {
					return nil, err
				}
				defer freeBlocks.Put(&block.Text)
				return read(block)
			}
			if !yield(batch) {
				return
			}
		}
	}
}
