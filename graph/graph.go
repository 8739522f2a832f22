package graph

import (
	"sync"

	"github.com/weft/weft/graph/ir"
)

// MaxRank is the most dimensions that an array may have.
const MaxRank = 8

// Graph holds inputs, the steps that follow from them, and outputs. Make one with [New].
type Graph struct {
	builder *ir.Builder
	err     *Error
	nodes   []*Node // in order of creation, and so each after its operands
	inputs  []*ir.Port
	outputs []*Node

	inputNames, outputNames map[string]bool
	dims                    map[string]*ir.Node
	// capacities holds the room set aside for each length that only the data can tell.
	capacities map[*ir.Node]*ir.Capacity
	// offsetsOf and lengthsOf recognise what Offsets and Lengths gave, which needs no second check.
	offsetsOf, lengthsOf map[*ir.Node]*ir.Rows

	windows map[*ir.Rows]bool // the rows that are windows

	// loop is the innermost one whose body is being built, and region is where steps now go: see [ir.Loop].
	loop   *loop
	loops  []*ir.Loop
	region int

	step      *step // that of the latest operation
	frontEnd  bool  // step comes from SetStep
	finishing sync.Mutex
}

// New returns an empty graph.
func New() *Graph {
	return &Graph{
		builder:    ir.NewBuilder(),
		inputNames: map[string]bool{}, outputNames: map[string]bool{},
		dims:       map[string]*ir.Node{},
		capacities: map[*ir.Node]*ir.Capacity{},
		offsetsOf:  map[*ir.Node]*ir.Rows{}, lengthsOf: map[*ir.Node]*ir.Rows{},
		windows: map[*ir.Rows]bool{},
	}
}

// Err returns the first build error of g, as an [*Error], or nil.
func (g *Graph) Err() error {
	if g == nil || g.builder == nil {
		return &Error{Message: "the graph does not come from graph.New"}
	}
	if g.err == nil {
		return nil
	}
	return g.err
}

// Error is a build error: a call that was given a wrong type, shape or option.
type Error struct {
	Step     string // the step's name, or else the operation that was called
	Position string // such as "main.go:12"
	Message  string
}

// Error returns the position, the step and the message.
func (e *Error) Error() string {
	text := e.Message
	for _, prefix := range []string{e.Step, e.Position} {
		if prefix != "" {
			text = prefix + ": " + text
		}
	}
	return text
}
