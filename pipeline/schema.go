package pipeline

import (
	"encoding/json"
	"strings"

	"github.com/weft/weft/internal/convert"
)

type object = map[string]any

// Schema returns a JSON Schema of the document, with which editors check and complete pipelines.
func Schema() []byte {
	schema := record(object{
		"name":        object{"type": "string"},
		"description": object{"type": "string"},
		"inputs": mapping("The arrays and lists that a run is given.",
			declaration(typeSchema(`(list *< *)*`, ` *(\[.*\])?[> ]*`, "f32[n]", "f32[m, n]", "list<f32>"), object{
				"column":  object{"description": "The column of a file that holds it.", "type": anyScalar},
				"fill":    object{"type": anyScalar},
				"missing": object{"description": "The name of a bool vector that marks its nulls.", "type": "string"},
				"unit":    object{"description": "What a time in a file is counted in.", "enum": convert.UnitNames()},
			})),
		"params": mapping("Scalars that may change from run to run.",
			declaration(typeSchema("", "", typeNames()...), object{"default": object{"type": anyScalar}})),
		"steps": reference("steps"),
		"outputs": object{
			"description": "The steps whose values a run gives.",
			"type":        "array", "items": object{"type": "string"}, "minItems": 1, "uniqueItems": true,
		},
		"expect": record(object{
			"launches": object{"description": "The most launches that weft check allows.", "type": "integer", "minimum": 0},
		}),
	}, "outputs")
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "Weft pipeline"
	schema["definitions"] = object{
		"steps":      mapping("Names and their expressions, in any order.", object{"anyOf": []object{reference("expression"), loopSchema()}}),
		"expression": stepSchema(),
	}
	text, _ := json.MarshalIndent(schema, "", "  ") // it holds only maps, slices and scalars
	return append(text, '\n')
}

var anyScalar = []string{"string", "number", "boolean"}

func record(properties object, required ...string) object {
	return object{
		"type": "object", "properties": properties, "additionalProperties": false,
		"required": append([]string{}, required...),
	}
}

func mapping(description string, values object) object {
	return object{"description": description, "type": []string{"object", "null"}, "additionalProperties": values}
}

func typeSchema(before, after string, examples ...string) object {
	pattern := "^" + before + "(" + strings.Join(typeNames(), "|") + ")" + after + "$"
	return object{"type": "string", "pattern": pattern, "examples": examples}
}

func declaration(spelling, keys object) object {
	keys["type"] = spelling
	return object{"anyOf": []object{spelling, record(keys, "type")}}
}

func reference(definition string) object { return object{"$ref": "#/definitions/" + definition} }

func loopSchema() object {
	expression := reference("expression")
	return record(object{
		"state":   mapping("What the loop carries from turn to turn, and its first values.", expression),
		"for":     mapping("Arrays or lists of which each turn gets the next element or row.", expression),
		"while":   expression,
		"limit":   expression,
		"steps":   reference("steps"),
		"next":    mapping("The state for the next turn.", expression),
		"collect": mapping("Values to keep from each turn.", expression),
	})
}

// stepSchema offers each operation as a snippet, in the form that the YAML language server reads.
func stepSchema() object {
	var snippets []object
	for _, family := range Families() {
		for _, op := range family.Operations {
			snippets = append(snippets, object{"label": op.Signature, "description": op.Meaning, "body": op.Example})
		}
	}
	return object{"type": anyScalar, "defaultSnippets": snippets}
}
