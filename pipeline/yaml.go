package pipeline

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/weft/weft/internal/suggest"
)

var top = place{1, 1}

// parseYAML returns the body of the one document in s.
func parseYAML(s *source) (ast.Node, error) {
	if len(s.text) > MaxBytes {
		return nil, s.errorAt(top, "the document is over the limit of %d bytes", MaxBytes)
	}
	tokens := lexer.Tokenize(s.text)
	if err := checkLimits(s, tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if yamlErr, ok := errors.AsType[yaml.Error](err); ok && yamlErr.GetToken() != nil {
		located := s.errorAt(placeOf(yamlErr.GetToken()), "%s", yamlErr.GetMessage())
		located.Message += quotingHint(located.Source)
		return nil, located
	} else if err != nil {
		return nil, s.errorAt(top, "%v", err)
	}
	docs := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	switch len(docs) {
	case 0:
		return nil, s.errorAt(top, "the document is empty; a pipeline has inputs, steps and outputs")
	case 1:
		return docs[0].Body, nil
	}
	return nil, s.errorAt(placeOf(docs[1].Body.GetToken()), "a file holds one pipeline, and this starts a second")
}

var (
	bracketsInBraces = regexp.MustCompile(`\{.*: +[^"'\[,]+[\[(]`)
	colonInValue     = regexp.MustCompile(`^[^{]*?: +[^"'{ ].*:( |$)`)
)

func quotingHint(line string) string {
	switch {
	case colonInValue.MatchString(line):
		return `; YAML needs quotes around a step that holds ": ", as a lambda does`
	case bracketsInBraces.MatchString(line):
		return "; between { and }, YAML needs quotes around a value that holds brackets or commas"
	}
	return ""
}

// checkLimits looks at the tokens because the parser's time grows with the square of a mapping's
// length, and its memory with the square of the nesting.
func checkLimits(s *source, tokens token.Tokens) error {
	var indents []int // the columns of the open block mappings and lists
	var brackets, entries int
	enter := func(t *token.Token) {
		entries++
		if brackets == 0 {
			open, _ := slices.BinarySearch(indents, t.Position.Column)
			indents = append(indents[:open], t.Position.Column)
		}
	}
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType, token.DocumentHeaderType, token.DocumentEndType:
			enter(t)
		case token.CollectEntryType:
			if t.Next != nil && t.Next.NextType() != token.MappingValueType {
				entries++
			}
		}
		if t.NextType() == token.MappingValueType {
			if len(t.Value) > MaxKey {
				return s.errorAt(placeOf(t), "the key is over the limit of %d bytes", MaxKey)
			}
			enter(t)
		}
		if len(indents)+brackets > MaxNesting {
			return s.errorAt(placeOf(t), "the document nests deeper than the limit of %d levels", MaxNesting)
		}
		if entries > MaxEntries {
			return s.errorAt(placeOf(t), "the document is over the limit of %d keys and list items", MaxEntries)
		}
	}
	return nil
}

// reader takes a YAML tree apart. It keeps the first error, and gives empty values from then on.
// It follows an alias only where the document's form expects a value, so aliases cannot multiply.
type reader struct {
	source  *source
	aliases map[*ast.AliasNode]ast.Node
	anchors map[string]ast.Node
	bytes   int // of the scalars read so far
	err     error
}

func newReader(s *source, root ast.Node) *reader {
	r := &reader{source: s, aliases: map[*ast.AliasNode]ast.Node{}, anchors: map[string]ast.Node{}}
	ast.Walk(r, root)
	return r
}

// Visit ties each alias to the latest anchor of its name.
func (r *reader) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.AnchorNode:
		r.anchors[node.Name.GetToken().Value] = node.Value
	case *ast.AliasNode:
		r.aliases[node] = r.anchors[node.Value.GetToken().Value]
	}
	return r
}

func (r *reader) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failf(at ast.Node, format string, args ...any) {
	if m, ok := at.(*ast.MappingNode); ok && !m.IsFlowStyle {
		at = m.Values[0].Key
	}
	if r.err == nil {
		r.err = r.source.errorAt(placeOf(at.GetToken()), format, args...)
	}
}

// resolve returns the value that node stands for, or nil after an error.
func (r *reader) resolve(node ast.Node) ast.Node {
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	if alias, ok := node.(*ast.AliasNode); ok {
		if node = r.aliases[alias]; node == nil {
			r.failf(alias, "no anchor before this alias has its name")
		}
	}
	if r.err != nil {
		return nil
	}
	return node
}

// scalar returns the text of node, which must be what the description says.
func (r *reader) scalar(node ast.Node, what string) phrase {
	p := phrase{source: r.source}
	switch value := r.resolve(node).(type) {
	case nil:
		return p
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		p.text, p.from = value.GetToken().Value, startOf(value.GetToken())
	case *ast.InfinityNode, *ast.NanNode:
		p.text, p.from = strings.ToLower(strings.Replace(value.GetToken().Value, ".", "", 1)), placeOf(value.GetToken())
	case *ast.LiteralNode:
		p.text, p.from = value.Value.Value, place{value.Start.Position.Line + 1, 1}
	default:
		r.failf(node, "expected %s", what)
	}
	if r.bytes += len(p.text); r.bytes > MaxBytes {
		r.failf(node, "with its aliases written out, the document is over the limit of %d bytes", MaxBytes)
	}
	return p
}

// startOf returns a place at or before t. The lexer's own column is too high if spaces follow t.
func startOf(t *token.Token) place {
	if t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
		return place{t.Position.Line, 1}
	}
	return place{t.Position.Line, t.Prev.Position.Column + 1}
}

// items returns the items of a list.
func (r *reader) items(node ast.Node, what string) []ast.Node {
	list, ok := r.resolve(node).(*ast.SequenceNode)
	if !ok {
		r.failf(node, "expected %s", what)
		return nil
	}
	return list.Values
}

// entries calls visit for each key and value of a mapping, which may be left blank.
func (r *reader) entries(node ast.Node, what string, visit func(key phrase, value ast.Node)) {
	switch mapping := r.resolve(node).(type) {
	case nil, *ast.NullNode:
	case *ast.MappingNode:
		for _, entry := range mapping.Values {
			if entry.Key.IsMergeKey() {
				r.failf(entry.Key, "a pipeline cannot merge mappings with <<")
			}
			if key := r.scalar(entry.Key, "a name"); r.err == nil {
				visit(key, entry.Value)
			}
		}
	default:
		r.failf(node, "expected %s", what)
	}
}

// fields returns the values of a mapping that may have only the given keys.
func (r *reader) fields(node ast.Node, keys ...string) map[string]ast.Node {
	found := map[string]ast.Node{}
	listed := strings.Join(keys, ", ")
	r.entries(node, "a mapping with the keys "+listed, func(key phrase, value ast.Node) {
		if !slices.Contains(keys, key.text) {
			r.keep(key.errorf("unknown key %q (the keys here are %s)%s", key.text, listed, suggest.Hint(key.text, keys)))
		}
		found[key.text] = value
	})
	return found
}
