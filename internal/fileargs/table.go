package fileargs

import (
	"cmp"
	"iter"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/pipeline"
)

// A table is the inputs that come from the same files, and so are read in one pass.
type table struct {
	parts    []*files.File
	file     *files.File // the parts, end to end
	names    []string
	requests []files.Request
}

// addToTable adds an input to the table of the files that hold it.
func (d *Data) addToTable(input pipeline.Input, matches []match) error {
	var parts []*files.File
	for _, m := range matches {
		_, isLiteral := d.Arrays[input.Name]
		if isLiteral || !slices.Equal(m.peers, matches[0].peers) || !slices.Equal(m.request.Columns, matches[0].request.Columns) {
			return givenTwice(input.Name)
		}
		parts = append(parts, m.file)
	}
	if parts == nil {
		return nil
	}
	at := slices.IndexFunc(d.unread, func(t *table) bool { return slices.Equal(t.parts, parts) })
	if at < 0 {
		file := files.Concat(parts[0], parts[1:]...)
		at, d.unread, d.open = len(d.unread), append(d.unread, &table{parts: parts, file: file}), append(d.open, file)
	}
	t := d.unread[at]
	names, requests := d.requestsFor(input, matches[0].request)
	t.names, t.requests = append(t.names, names...), append(t.requests, requests...)
	return nil
}

// ReadAll reads every input that is not yet in Arrays.
func (d *Data) ReadAll() error { return d.readAllBut(nil) }

func (d *Data) readAllBut(kept *table) error {
	for _, t := range slices.Clone(d.unread) {
		if t == kept {
			continue
		}
		arrays, err := t.file.Read(t.requests...)
		if err != nil {
			return err
		}
		for i, name := range t.names {
			d.Arrays[name] = arrays[i]
		}
		d.unread = slices.DeleteFunc(d.unread, func(other *table) bool { return other == t })
	}
	return nil
}

// Stream leaves the largest table unread, if it has at least minBytes to decode, and returns its rows as pieces
// of about pieceBytes. It reads all other inputs into Arrays. If no table is left, it returns nil.
func (d *Data) Stream(minBytes int64, pieceBytes int) (iter.Seq2[exec.Piece, error], error) {
	if len(d.unread) == 0 {
		return nil, nil
	}
	t := slices.MaxFunc(d.unread, func(a, b *table) int { return cmp.Compare(a.file.EncodedBytes(), b.file.EncodedBytes()) })
	isScalar := func(r files.Request) bool { return len(r.Shape) == 0 && r.Depth == 0 }
	if size := t.file.EncodedBytes(); size == 0 || size < minBytes || slices.ContainsFunc(t.requests, isScalar) {
		return nil, d.ReadAll()
	}
	return t.pieces(pieceBytes), d.readAllBut(t)
}

// pieces joins small batches, since a run in chunks does some work for each piece.
func (t *table) pieces(pieceBytes int) iter.Seq2[exec.Piece, error] {
	return func(yield func(exec.Piece, error) bool) {
		var joined []*convert.Builder
		held, isFirst := 0, true
		flush := func() bool {
			piece, err := exec.Piece{}, error(nil)
			for i := 0; i < len(joined) && err == nil; i++ {
				piece[t.names[i]], err = joined[i].Array()
			}
			goOn := yield(piece, err) && err == nil
			for _, b := range joined {
				b.Reset()
			}
			held, isFirst = 0, false
			return goOn
		}
		for batch, err := range t.file.Batches(t.requests...) {
			if err != nil {
				yield(nil, err)
				return
			}
			for i, a := range batch {
				if i == len(joined) {
					joined = append(joined, convert.BuilderLike(a, nil))
				}
				joined[i].Append(a)
				held += convert.Bytes(a)
			}
			if held >= pieceBytes && !flush() {
				return
			}
		}
		if held > 0 || isFirst {
			flush()
		}
	}
}
