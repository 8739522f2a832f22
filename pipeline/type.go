package pipeline

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/dtype"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/suggest"
)

// Type is the declared type of an input: a scalar, an array if it has Dims, or a list if it has Depth.
type Type struct {
	Elem  graph.DType
	Dims  []Dim
	Depth int // 1 for a list, 2 for a list of lists, and so on
	// Vector holds the one dimension of the vectors in a list of them. Those are bound as rows, and count towards Depth.
	Vector []Dim
}

// Dim is one dimension of an array: a name, or else a fixed size.
type Dim struct {
	Name string
	Size int
}

// String returns the name or the size.
func (d Dim) String() string { return fmt.Sprint(d.nameOrSize()) }

func (d Dim) nameOrSize() any {
	if d.Name != "" {
		return d.Name
	}
	return d.Size
}

// String returns t as a document spells it.
func (t Type) String() string {
	text, depth := t.Elem.String(), t.Depth-len(t.Vector)
	if dims := slices.Concat(t.Dims, t.Vector); len(dims) > 0 {
		text += "[" + strings.Join(each(dims, Dim.String), ", ") + "]"
	}
	return strings.Repeat("list<", depth) + text + strings.Repeat(">", depth)
}

var typeForm = regexp.MustCompile(`^((?:list *< *)*)(\w+) *(?:\[(.*)\])?([> ]*)$`)

func parseType(p phrase) (Type, error) {
	parts := typeForm.FindStringSubmatch(strings.TrimSpace(p.text))
	if parts == nil || strings.Count(parts[1], "<") != strings.Count(parts[4], ">") {
		return Type{}, p.errorf("%.60q is not a type; types look like f32, f32[n], f32[n, 3], list<f32> and list<f32[d]>", p.text)
	}
	t := Type{Depth: strings.Count(parts[1], "<")}
	if t.Depth > MaxNesting {
		return t, p.errorf("the list nests deeper than the limit of %d levels", MaxNesting)
	}
	var known bool
	if t.Elem, known = elem.ParseType(parts[2]); !known {
		return t, p.errorAt(len(parts[1]), "%s", unknownType(parts[2]))
	}
	if parts[3] == "" {
		return t, nil
	}
	for text := range strings.SplitSeq(parts[3], ",") {
		text = strings.TrimSpace(text)
		if size, err := strconv.Atoi(text); err == nil && size >= 0 {
			t.Dims = append(t.Dims, Dim{Size: size})
		} else if isName(text) {
			t.Dims = append(t.Dims, Dim{Name: text})
		} else {
			return t, p.errorf("a dimension is a name or a size, not %.60q", text)
		}
	}
	switch {
	case t.Depth > 0 && len(t.Dims) > 1:
		return t, p.errorf("a list holds elements, vectors or lists, not matrices")
	case t.Depth > 0:
		t.Depth, t.Dims, t.Vector = t.Depth+1, nil, t.Dims
	}
	return t, nil
}

func typeNames() []string {
	var names []string
	for _, t := range dtype.Types() {
		names = append(names, t.String())
	}
	return names
}

// shortenType turns NumPy's name for a type into ours.
var shortenType = strings.NewReplacer("bfloat", "bf", "float", "f", "uint", "u", "int", "i", "double", "f64",
	"string", "str", "text", "str", "timestamp", "time", "datetime64", "time", "datetime", "time", "date", "time")

func unknownType(name string) string {
	hint := suggest.Hint(shortenType.Replace(name), typeNames())
	return "unknown type " + strconv.Quote(name) + " (the types are " + strings.Join(typeNames(), ", ") + ")" + hint
}
