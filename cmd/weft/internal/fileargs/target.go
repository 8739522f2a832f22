package fileargs

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/files"
)

// Target is a file to write outputs to.
type Target struct {
	Path    string
	Outputs []string
	// bare says that the file is meant for one output, so that JSON needs no object around it.
	bare bool
}

// ParseTargets reads arguments of the forms NAME=FILE, for one of the outputs, and FILE, for all of
// them. Arguments with the same file share it.
func ParseTargets(arguments, outputs []string) ([]Target, error) {
	var targets []Target
	for _, argument := range arguments {
		name, path := cutName(argument)
		if err := files.CheckFormat(path); err != nil {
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
			at, targets = len(targets), append(targets, Target{Path: path})
		}
		t := &targets[at]
		t.bare = name != "" && len(t.Outputs) == 0 && strings.EqualFold(filepath.Ext(path), ".json")
		for _, name := range names {
			if !slices.Contains(t.Outputs, name) {
				t.Outputs = append(t.Outputs, name)
			}
		}
	}
	return targets, nil
}

// Write writes those of the outputs that belong in the target, in its format.
func (t Target) Write(w io.Writer, outputs []files.Column) error {
	var columns []files.Column
	for _, name := range t.Outputs {
		columns = append(columns, outputs[slices.IndexFunc(outputs, func(c files.Column) bool { return c.Name == name })])
	}
	if t.bare {
		columns[0].Name = ""
	}
	return files.Encode(w, t.Path, columns...)
}
