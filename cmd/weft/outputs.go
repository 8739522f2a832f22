package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/internal/spool"
)

// outputs holds the outputs of a run where the run left them, until close.
type outputs struct {
	names   []string
	targets []fileargs.Target
	json    bool

	// A run that is not finished has no result. It has a note to print, and may have a partial to write.
	note, partialPath string
	partial           *exec.Partial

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

// only leaves just the named outputs. It is an error, for the given reason, if another was asked for by name.
func (o *outputs) only(names []string, reason string) error {
	for i, t := range o.targets {
		isOther := func(name string) bool { return !slices.Contains(names, name) }
		at, kept := slices.IndexFunc(t.Outputs, isOther), slices.DeleteFunc(slices.Clone(t.Outputs), isOther)
		if at >= 0 && (len(kept) == 0 || len(t.Outputs) < len(o.names)) {
			return fmt.Errorf("%s: the output %s %s", t.Path, t.Outputs[at], reason)
		}
		o.targets[i].Outputs = kept
	}
	o.names = names
	return nil
}

// files returns the files to write.
func (o *outputs) files() (toWrite []safefile.File) {
	for _, target := range o.targets {
		toWrite = append(toWrite, safefile.File{Path: target.Path, Write: func(w io.Writer) error { return target.Write(w, o.array) }})
	}
	if o.partialPath != "" {
		toWrite = append(toWrite, safefile.File{Path: o.partialPath, Write: func(w io.Writer) error { return writePartial(w, o.partial) }})
	}
	return slices.DeleteFunc(toWrite, func(f safefile.File) bool { return f.Path == fileargs.Stdout })
}

// printed returns the target that is standard output, or nil.
func (o *outputs) printed() *fileargs.Target {
	if at := slices.IndexFunc(o.targets, func(t fileargs.Target) bool { return t.Path == fileargs.Stdout }); at >= 0 {
		return &o.targets[at]
	}
	return nil
}

// print writes what goes to standard output.
func (o *outputs) print(w io.Writer) (err error) {
	switch {
	case o.printed() != nil:
		return o.printed().Write(w, o.array)
	case o.partialPath == fileargs.Stdout:
		return writePartial(w, o.partial)
	case o.json && len(o.names) == 0:
		_, err = fmt.Fprintln(w, "{}")
	case o.json:
		return fileargs.Target{Path: fileargs.Stdout, Outputs: o.names, Format: "json"}.Write(w, o.array)
	case o.result != nil || len(o.chunked) > 0:
		err = o.summarize(w)
	}
	switch {
	case o.partial != nil:
		fmt.Fprintf(w, "%s, written to %s\n", o.note, o.partialPath)
	case o.note != "":
		fmt.Fprintln(w, o.note)
	}
	return err
}

// summarize shows each output, or else where it was written.
func (o *outputs) summarize(w io.Writer) error {
	paths := map[string][]string{}
	for _, target := range o.targets {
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
