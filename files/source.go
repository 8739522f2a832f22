package files

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/convert"
)

// Source says where the data of one input, or of several, comes from.
type Source struct {
	Input  string // "" binds every input that has a column of its name in the file
	Path   string
	Column string // "" means the column named as the input, or the only one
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
		if char != ':' {
			continue
		}
		if _, err := formatOf(rest[:i]); err != nil {
			continue
		}
		if name == "" {
			return Source{}, fmt.Errorf("%s names a column but no input: write NAME=%[1]s", argument)
		}
		return Source{Input: name, Path: rest[:i], Column: rest[i+1:]}, nil
	}
	return Source{Input: name, Path: rest}, nil
}

func isLiteral(text string) bool {
	return text == "" || text[0] == '[' || text[0] == '"' || text == "true" || text == "false" || !isWord(text)
}

// A binding is an input with the columns that hold it: one, or one for each column of a matrix.
type binding struct {
	input   string
	as      convert.Type
	columns []int
	stacked bool
}

// bind finds the columns that a source stands for.
func (t table) bind(s Source, inputs []Input) ([]binding, error) {
	var bindings []binding
	var wanted []string
	for _, input := range inputs {
		if s.Input != "" && s.Input != input.Name {
			continue
		}
		b, err := t.bindInput(s, input)
		if err != nil {
			return nil, err
		}
		if len(b.columns) > 0 {
			bindings = append(bindings, b)
		}
		wanted = append(wanted, cmp.Or(s.Column, input.Name))
	}
	if len(bindings) == 0 {
		return nil, t.missing(wanted)
	}
	return bindings, nil
}

// bindInput returns a binding with no columns if the table has none for the input.
func (t table) bindInput(s Source, input Input) (b binding, err error) {
	b = binding{input: input.Name, as: input.Type}
	if b.columns, err = t.find(cmp.Or(s.Column, input.Name)); err != nil || len(b.columns) > 0 {
		return b, err
	}
	isMatrix, takesAll := len(input.Type.Shape) == 2, s.Input != "" && s.Column == ""
	switch {
	case isMatrix && s.Column != "":
		b.columns, err = t.find(strings.Split(s.Column, ",")...)
	case isMatrix:
		b.columns = t.numbered(input.Name)
	}
	b.stacked = len(b.columns) > 0
	if !b.stacked && takesAll && (isMatrix || len(t.names) == 1) {
		for column := range t.names {
			b.columns = append(b.columns, column)
		}
		b.stacked = len(b.columns) > 1
	}
	return b, err
}

// find returns the column of each name, or nil if one is missing.
func (t table) find(names ...string) (columns []int, err error) {
	for _, name := range names {
		matches := t.matching(func(other string) bool { return other == name })
		if len(matches) == 0 && t.looseNames {
			matches = t.matching(func(other string) bool { return sameLooseName(other, name) })
		}
		switch len(matches) {
		case 0:
			return nil, nil
		case 1:
			columns = append(columns, matches[0])
		default:
			return nil, fmt.Errorf("the name %q is ambiguous: %d columns have it", name, len(matches))
		}
	}
	return columns, nil
}

func (t table) matching(matches func(name string) bool) (columns []int) {
	for column, name := range t.names {
		if matches(name) {
			columns = append(columns, column)
		}
	}
	return columns
}

func sameLooseName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// matrixColumn names column i of a matrix in a table.
func matrixColumn(matrix string, i int) string { return matrix + "_" + strconv.Itoa(i) }

// numbered returns the run of columns that holds a matrix.
func (t table) numbered(matrix string) (columns []int) {
	first := slices.Index(t.names, matrixColumn(matrix, 0))
	for i := first; first >= 0 && i < len(t.names) && t.names[i] == matrixColumn(matrix, i-first); i++ {
		columns = append(columns, i)
	}
	return columns
}

// missing returns the error for a table that has none of the wanted columns.
func (t table) missing(wanted []string) error {
	if slices.Equal(t.names, []string{""}) {
		return fmt.Errorf("the file holds one array with no name or columns: write NAME=FILE for one of %s", quoted(wanted))
	}
	err := fmt.Errorf("no column is named %s; the columns are %s", quoted(wanted), quoted(t.names))
	if t.advice == nil {
		return err
	}
	return withAdvice(err, t.advice(wanted))
}

func quoted(names []string) string {
	const most = 100
	var list []string
	for _, name := range names[:min(len(names), most)] {
		list = append(list, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		list = append(list, fmt.Sprintf("and %d more", len(names)-most))
	}
	return cmp.Or(strings.Join(list, ", "), "none")
}
