// Package pipeline turns a YAML document into a graph.
//
//	inputs:
//	  price: f32[n]
//	params:
//	  limit: {type: f32, default: 0.05}
//	steps:
//	  drop: 1 - price / cummax(price)
//	  days: flatnonzero(drop > limit)
//	outputs: [days]
//
// # Loading and running
//
// [Load] reads a file, and [Parse] reads text. Both check every step, and give a [Pipeline] or an [*Error]
// with the line and column. Compile its Graph with package exec, and bind and read by name: the graph's
// inputs, parameters and outputs have the names that the document gives them. The Pipeline's [Input] and
// [Param] values say what a run needs.
//
// # For tools
//
// [Families] lists the operations that a step can use, and [Schema] gives a JSON Schema for editors.
//
// The manual describes the format in docs/pipelines.md, and the operations in docs/operations.md.
package pipeline

import (
	"io"
	"os"
	"time"

	"github.com/weft/weft/graph"
)

// The limits on a document. One that passes any of them is refused before its graph is built.
const (
	MaxBytes      = 2 << 20  // of the document, and of its text with every alias written out
	MaxEntries    = 25_000   // keys and list items in all
	MaxNesting    = 16       // levels of YAML mappings and lists, and of list<...>
	MaxKey        = 256      // bytes in a key
	MaxExpression = 64 << 10 // bytes in one step
)

// Pipeline is a loaded document.
type Pipeline struct {
	Name, Description string
	Graph             *graph.Graph
	// Inputs, Params and Outputs are in the document's order.
	Inputs  []Input
	Params  []Param
	Outputs []string
	Expect  Expect
}

// Input is an array, a list or a scalar that a run must be given.
type Input struct {
	Name string
	Type Type
	Fill *graph.Scalar // what replaces nulls and empty cells, or nil if they are errors
	Unit time.Duration // what a time in a file is counted in; zero means seconds

	Column  string // the column of a file that holds it, or "" for that of its name
	NullsOf string // if the key "missing" made it, the input whose null rows it marks
}

// Param is a scalar that may change from run to run.
type Param struct {
	Name    string
	Type    graph.DType
	Default *graph.Scalar // nil if a run must set it
}

// Expect is what a document demands of its plan.
type Expect struct {
	Launches *int // the most that the GPU plan may take, or nil for any number
}

// Load reads the pipeline in a file. If the document is wrong, the error is an [*Error].
func Load(path string) (*Pipeline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads the pipeline in text. If it is wrong, the error is an [*Error] that names the given file.
func Parse(file string, text []byte) (*Pipeline, error) {
	doc, err := readDocument(newSource(file, text))
	if err != nil {
		return nil, err
	}
	if doc.Graph, err = build(doc); err != nil {
		return nil, err
	}
	return &doc.Pipeline, nil
}
