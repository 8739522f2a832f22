package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/internal/spool"
)

// outputs holds the outputs of a run where the run left them, until close.
type outputs struct {
	names   []string
	result  *exec.Result
	chunked map[string]*convert.Builder // those that arrived chunk by chunk
	folder  spool.Folder                // where large ones of those go
	arrays  map[string]exec.Array       // those that array has returned
}

func (o *outputs) addChunk(rows exec.Piece) (err error) {
	for name, a := range rows {
		if o.chunked[name] == nil {
			o.chunked[name] = convert.BuilderLike(a, &o.folder)
		}
		o.chunked[name].Append(a)
		err = errors.Join(err, o.chunked[name].Err())
	}
	return err
}

// array returns an output in the host's memory. It copies only from a GPU, and only once.
func (o *outputs) array(name string) (a exec.Array, err error) {
	if a, ok := o.arrays[name]; ok {
		return a, nil
	}
	if rows := o.chunked[name]; rows != nil {
		a, err = rows.Array()
	} else {
		a, err = o.result.View(name)
	}
	if err == nil {
		o.arrays[name] = a
	}
	return a, err
}

// print shows each output, or else where it was written.
func (o *outputs) print(w io.Writer, targets []fileargs.Target) error {
	paths := map[string][]string{}
	for _, target := range targets {
		for _, name := range target.Outputs {
			paths[name] = append(paths[name], target.Path)
		}
	}
	for _, name := range o.names {
		line, err := o.describe(name, paths[name])
		if err != nil {
			return err
		}
		fmt.Fprintln(w, line)
	}
	return nil
}

func (o *outputs) describe(name string, writtenTo []string) (string, error) {
	if writtenTo == nil && o.chunked[name] == nil {
		return report.PreviewOutput(o.result, name)
	}
	a, err := o.array(name)
	switch {
	case err != nil:
		return "", err
	case writtenTo == nil:
		return report.Preview(name, a), nil
	}
	return fmt.Sprintf("%s: %s, written to %s", name, report.TypeOf(a), strings.Join(writtenTo, ", ")), nil
}

func (o *outputs) close() error { return errors.Join(o.result.Close(), o.folder.Close()) }
