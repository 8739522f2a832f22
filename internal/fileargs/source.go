// Package fileargs parses the command's --in and --out arguments, and matches them with a pipeline's
// inputs and outputs.
package fileargs

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/files"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/pipeline"
)

// Source says where the data of one input, or of several, comes from.
type Source struct {
	Input  string // "" binds every input that has its column in the file
	Path   string // of a file or a folder, or a pattern, or "-"
	Column string // "" means the column that the input declares or is named as, or the only one
	Text   string // the value itself, as JSON, in place of a file
}

var namedArgument = regexp.MustCompile(`(?s)^([\pL_][\pL\pN_]*)=(.*)$`)

// cutName splits NAME=REST. The name is "" if the argument does not start with one.
func cutName(argument string) (name, rest string) {
	if match := namedArgument.FindStringSubmatch(argument); match != nil {
		return match[1], match[2]
	}
	return "", argument
}

// ParseSource reads FILE, NAME=FILE, NAME=FILE:COLUMN or NAME=JSON.
func ParseSource(argument string) (Source, error) {
	name, rest := cutName(argument)
	if name != "" && isLiteral(rest) {
		return Source{Input: name, Text: rest}, nil
	}
	for i, char := range rest {
		if char != ':' || !namesData(rest[:i]) || exists(rest) {
			continue
		}
		if name == "" {
			return Source{}, fmt.Errorf("%s names a column but no input: write NAME=%[1]s", argument)
		}
		return Source{Input: name, Path: rest[:i], Column: rest[i+1:]}, nil
	}
	return Source{Input: name, Path: rest}, nil
}

// namesData reports whether path can be told from the start of a longer one.
func namesData(path string) bool {
	return path == files.Stdin || files.CheckFormat(path) == nil || strings.ContainsAny(path, "*?") || exists(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isLiteral(text string) bool {
	return text == "" || text[0] == '[' || text[0] == '"' || text == "true" || text == "false" || convert.IsNumber(text)
}

// request returns what s reads from a file for an input, whether or not the file has it.
func (s Source) request(file *files.File, input pipeline.Input) files.Request {
	r := requestFor(input, s.Column)
	other := r
	switch {
	case file.Has(r):
	case s.Column == "" && input.Column == "":
		if other.Columns = nil; file.Has(other) {
			return other
		}
	case len(r.Shape) == 2:
		r.Columns = strings.Split(r.Columns[0], ",")
	}
	return r
}

// requestFor returns the request for an input from a column or, if that is "", from the one that the input declares or is named as.
func requestFor(input pipeline.Input, column string) files.Request {
	column = cmp.Or(column, input.Column, input.Name)
	r := files.Request{Columns: []string{column}, Elem: input.Type.Elem, Depth: input.Type.Depth, Fill: input.Fill, Unit: input.Unit}
	for _, dim := range input.Type.Dims {
		r.Shape = append(r.Shape, dim.Size)
	}
	return r
}

// requestsFor returns an input's request r and, if another input marks its nulls, that one's too, with their names.
func (d *Data) requestsFor(input pipeline.Input, r files.Request) ([]string, []files.Request) {
	at := slices.IndexFunc(d.inputs, func(other pipeline.Input) bool { return other.NullsOf == input.Name })
	if at < 0 {
		return []string{input.Name}, []files.Request{r}
	}
	marks := r
	marks.Missing, r.Fill = true, cmp.Or(r.Fill, &graph.Scalar{Type: r.Elem})
	return []string{input.Name, d.inputs[at].Name}, []files.Request{r, marks}
}

// UnknownName returns the error for a name that is none of the pipeline's inputs, say, or of its outputs.
func UnknownName(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("the pipeline has no %s %q, nor any other", kind, name)
	}
	return fmt.Errorf("the pipeline has no %s %q, only %s%s", kind, name, strings.Join(known, ", "), suggest.Hint(name, known))
}
