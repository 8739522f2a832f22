package pipeline

import (
	"errors"
	"slices"
	"strings"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// inDependencyOrder returns the steps with each after those that it uses. Steps that are written in
// such an order keep it.
func inDependencyOrder(steps []*step) ([]*step, error) {
	uses, err := dependencies(steps)
	if err != nil {
		return nil, err
	}
	sorted, err := topo.SortStabilized(uses, nil)
	if cycles, ok := errors.AsType[topo.Unorderable](err); ok {
		return nil, cycleError(stepsAt(steps, cycles[0]))
	}
	return stepsAt(steps, sorted), nil
}

// dependencies returns a graph of the steps' positions, with an edge from each step to its users.
func dependencies(steps []*step) (gonum.Directed, error) {
	uses := simple.NewDirectedGraph()
	producers := map[string]simple.Node{}
	for i, s := range steps {
		uses.AddNode(simple.Node(i))
		for _, name := range s.results {
			producers[name] = simple.Node(i)
		}
	}
	for i, s := range steps {
		var err error
		s.freeNames(func(name string) {
			if producer, ok := producers[name]; ok && int(producer) == i {
				err = s.key.errorf("a cycle: step %q uses itself", s.key.text)
			} else if ok {
				uses.SetEdge(simple.Edge{F: producer, T: simple.Node(i)})
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return uses, nil
}

func stepsAt(steps []*step, positions []gonum.Node) []*step {
	found := make([]*step, len(positions))
	for i, position := range positions {
		found[i] = steps[position.ID()]
	}
	return found
}

// maxNamed is how many steps of a cycle its error names.
const maxNamed = 20

func cycleError(cycle []*step) error {
	var names []string
	for _, s := range cycle {
		names = append(names, `"`+s.key.text+`"`)
	}
	if len(names) > maxNamed {
		names = slices.Replace(names, maxNamed, len(names), "and more")
	}
	return cycle[0].key.errorf("a cycle: these steps use each other: %s", strings.Join(names, ", "))
}
