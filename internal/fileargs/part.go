package fileargs

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/planner/chunk"
)

// In a run on one part of the rows, the first source is that part.

// part is what the first source gives.
type part struct {
	inputs   []string
	paths    []string      // of all the sources that give those
	request  files.Request // for the first of the inputs
	firstRow int64         // in its file, if it is some row groups
}

// add notes a source, with its file if it has one, and the inputs that it gives.
func (p *part) add(s Source, file *files.File, inputs []pipeline.Input) {
	if p.inputs == nil {
		p.inputs = namesOf(inputs)
	}
	if file != nil && len(inputs) > 0 && slices.Equal(p.inputs, namesOf(inputs)) {
		p.paths, p.request = append(p.paths, s.Path), s.request(file, inputs[0])
	}
}

// PartInputs returns the inputs to cut: those of the first source that have rows, and any others that must have as many.
func (d *Data) PartInputs(g *graph.Graph) (cut []string, err error) {
	m, err := g.Module()
	if err != nil {
		return nil, err
	}
	for _, group := range chunk.Groups(m) {
		if slices.ContainsFunc(group, func(name string) bool { return slices.Contains(d.part.inputs, name) }) {
			cut = append(cut, group...)
		}
	}
	if cut == nil {
		return nil, errors.New("the first --in is the part, and must give an input whose first axis has a named size")
	}
	return cut, nil
}

// IsApartFromPart reports whether an input comes from another source than the first.
func (d *Data) IsApartFromPart(name string) bool {
	return slices.ContainsFunc(d.declared(), func(in pipeline.Input) bool { return in.Name == name }) && !slices.Contains(d.part.inputs, name)
}

// OnlyRowGroups makes the part the row groups from start up to end of the only source, which is a Parquet file.
func (d *Data) OnlyRowGroups(start, end int) error {
	file := d.unread[0].file
	if err := file.OnlyRowGroups(start, end); err != nil {
		return err
	}
	for _, rows := range file.RowGroups()[:start] {
		d.part.firstRow += rows
	}
	return nil
}

// Pieces returns the rows of the named inputs, in pieces of about pieceBytes if they are decoded as one table.
// It leaves just the other inputs in Arrays.
func (d *Data) Pieces(cut []string, pieceBytes int) (iter.Seq2[exec.Piece, error], error) {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	for _, t := range d.unread {
		if slices.Equal(sorted(t.names), sorted(cut)) && t.file.EncodedBytes() > 0 {
			return t.pieces(pieceBytes), d.readAllBut(t)
		}
	}
	err := d.ReadAll()
	piece := exec.Piece{}
	for _, name := range cut {
		piece[name] = d.Arrays[name]
		delete(d.Arrays, name)
	}
	return func(yield func(exec.Piece, error) bool) { yield(piece, nil) }, err
}

// Locate returns err. If it is a fault in the part, it names the file, and counts the row from that file's first.
func (d *Data) Locate(err error) error {
	fault, ok := errors.AsType[*exec.PartFault](err)
	if !ok || fault.Row < 0 {
		return err
	}
	var paths []string
	for _, pattern := range d.part.paths {
		more, _ := files.Expand(pattern) // It has been read already.
		paths = append(paths, more...)
	}
	inFile := exec.PartFault{Fault: fault.Fault, Row: fault.Row + d.part.firstRow}
	for i, path := range paths {
		if i == len(paths)-1 {
			return fmt.Errorf("%s: %w", path, &inFile)
		}
		rows, failure := d.countRows(path)
		if failure != nil {
			break
		}
		if inFile.Row < rows {
			return fmt.Errorf("%s: %w", path, &inFile)
		}
		inFile.Row -= rows
	}
	return err
}

// countRows reads one of the part's files again, to count its rows.
func (d *Data) countRows(path string) (rows int64, err error) {
	file, err := files.Open(path, d.options)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for batch, err := range file.Batches(d.part.request) {
		if err != nil {
			return 0, err
		}
		rows += int64(convert.Rows(batch[0]))
	}
	return rows, nil
}
