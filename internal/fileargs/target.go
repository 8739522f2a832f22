package fileargs

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
)

// Stdout is the path that stands for standard output.
const Stdout = "-"

// Target is a file to write outputs to.
type Target struct {
	Path    string
	Outputs []string
	// Format is that of a path whose name gives none.
	Format string
	// bare says that the file is meant for one output, so that JSON needs no object around it.
	bare bool
}

// ParseTargets reads arguments of the forms NAME=FILE, for one of the outputs, and FILE, for all of
// them. Arguments with the same file share it.
func ParseTargets(arguments, outputs []string, format string) ([]Target, error) {
	var targets []Target
	for _, argument := range arguments {
		name, path := cutName(argument)
		if err := files.CheckFormat(files.WithFormat(path, format)); err != nil {
			return nil, err
		}
		names := outputs
		if name != "" {
			if !slices.Contains(outputs, name) {
				return nil, UnknownName("output", name, outputs)
			}
			names = []string{name}
		}
		at := slices.IndexFunc(targets, func(t Target) bool { return t.Path == path })
		if at < 0 {
			at, targets = len(targets), append(targets, Target{Path: path, Format: format})
		}
		t := &targets[at]
		t.bare = name != "" && len(t.Outputs) == 0 && strings.EqualFold(filepath.Ext(files.WithFormat(path, format)), ".json")
		for _, name := range names {
			if !slices.Contains(t.Outputs, name) {
				t.Outputs = append(t.Outputs, name)
			}
		}
	}
	return targets, nil
}

// Write writes the target's outputs in its format. It calls output for the value of each.
func (t Target) Write(w io.Writer, output func(name string) (host.Array, error)) error {
	var columns []files.Column
	for _, name := range t.Outputs {
		a, err := output(name)
		if err != nil {
			return err
		}
		columns = append(columns, files.Column{Name: name, Array: a})
	}
	if t.bare {
		columns[0].Name = ""
	}
	return files.Encode(w, files.WithFormat(t.Path, t.Format), columns...)
}
