package fileargs

import (
	"cmp"
	"iter"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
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

// UnreadBytes returns about how much there is still to read.
func (d *Data) UnreadBytes() (bytes int64) {
	for _, t := range d.unread {
		bytes += max(t.file.Size(), t.file.EncodedBytes())
	}
	return bytes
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
		for batch, err := range joined(t.file.Batches(t.requests...), pieceBytes) {
			piece := exec.Piece{}
			for i, a := range batch {
				piece[t.names[i]] = a
			}
			if !yield(piece, err) {
				return
			}
		}
	}
}

// joined yields the rows of the batches in batches of at least minBytes, but for the last, and for those of a quarter
// of that, which are not worth a copy.
func joined(batches iter.Seq2[[]host.Array, error], minBytes int) iter.Seq2[[]host.Array, error] {
	return func(yield func([]host.Array, error) bool) {
		var held heldRows
		for batch, err := range batches {
			goOn := true
			if err != nil || !held.any && 4*bytesOf(batch) >= minBytes {
				goOn = yield(batch, err) && err == nil
			} else if held.add(batch); held.bytes >= minBytes {
				goOn = yield(held.take())
			}
			if !goOn {
				return
			}
		}
		if held.any {
			yield(held.take())
		}
	}
}

func bytesOf(batch []host.Array) (bytes int) {
	for _, a := range batch {
		bytes += convert.Bytes(a)
	}
	return bytes
}

// heldRows are the batches that wait to be joined.
type heldRows struct {
	builders []*convert.Builder
	any      bool
	bytes    int
}

func (h *heldRows) add(batch []host.Array) {
	for i, a := range batch {
		if i == len(h.builders) {
			h.builders = append(h.builders, convert.BuilderLike(a, nil))
		}
		h.builders[i].Append(a)
	}
	h.any, h.bytes = true, h.bytes+bytesOf(batch)
}

// take returns the rows, which are valid until the next add.
func (h *heldRows) take() (batch []host.Array, err error) {
	batch = make([]host.Array, len(h.builders))
	for i := 0; i < len(batch) && err == nil; i++ {
		batch[i], err = h.builders[i].Array()
		h.builders[i].Reset()
	}
	h.any, h.bytes = false, 0
	return batch, err
}
