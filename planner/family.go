package planner

import (
	"sync"

	"github.com/weft/weft/graph/ir"
	"github.com/weft/weft/internal/elem"
)

// Family holds the plans of one module: one for each set of strategies that runs have needed.
// It is safe for concurrent use.
//
// While a module is lowered, the passes ask whether some sizes are within limits. The same answers always
// give the same plan, so the plans are the leaves of a decision tree, which grows as runs arrive:
//
//	width <= 256? ── yes ── a rank sort
//	     └── no ── rows <= 256? ── yes ── a radix sort, with one pass for the row numbers
//	                    └── no ── not planned yet
type Family struct {
	// Module is the source. Each plan has a lowered one, with the same Inputs.
	Module  *ir.Module
	Options Options

	mu        sync.RWMutex
	root      decision
	questions *questions
}

// decision is a node of the tree. It has a question or a plan, or neither if no run has reached it.
type decision struct {
	question
	yes, no *decision
	plan    *Plan
}

// NewFamily returns the plans of m. Each is made when it is first asked for.
func NewFamily(m *ir.Module, opts Options) *Family {
	return &Family{Module: m, Options: opts, questions: newQuestions(m)}
}

// Select returns the plan for a first run in which the Params of the inputs have the given values.
func (f *Family) Select(value func(param *ir.Node) elem.Scalar) *Plan {
	return f.SelectAgain(value, func(_ *ir.Capacity, guess int64) int64 { return guess })
}

// SelectAgain is Select for a later run, in which size gives at least the size of each capacity.
func (f *Family) SelectAgain(value func(param *ir.Node) elem.Scalar, size func(c *ir.Capacity, guess int64) int64) *Plan {
	var sizes ir.Evaluator
	sizes.Param = func(param *ir.Node) elem.Scalar {
		if c := f.Module.Capacity(param); c != nil {
			return elem.Int(elem.Index, size(c, sizes.Value(c.Guess).Int()))
		}
		return value(param)
	}
	return f.follow(func(q question) bool { return sizes.Value(q.size).Int() <= q.limit })
}

// largeSize is what Large takes every size to be.
const largeSize = 1 << 28

// Large returns the plan for large inputs. It takes integer parameters to be large too, unless they have defaults.
func (f *Family) Large() *Plan {
	return f.Select(func(param *ir.Node) elem.Scalar {
		for _, in := range f.Module.Inputs {
			if in.Values == param && in.Default != nil {
				return *in.Default
			}
		}
		return elem.Cast.Eval(param.Type, elem.ScalarOf[float64](largeSize))
	})
}

// Static returns the plan that serves every run, or nil if it depends on their sizes.
func (f *Family) Static() *Plan {
	f.Large()
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.root.plan
}

// General returns the plan that can serve every run, however slowly.
func (f *Family) General() *Plan { return f.follow(func(question) bool { return false }) }

// All yields every plan that a run could select: the General one, and then those that differ from it in more and more choices.
func (f *Family) All(yield func(*Plan) bool) {
	for todo := [][]bool{nil}; len(todo) > 0; todo = todo[1:] {
		// Answer as given and then no, and come back for a yes to each of the further questions.
		given, path := todo[0], []bool(nil)
		plan := f.follow(func(question) bool {
			yes := len(path) < len(given) && given[len(path)]
			if len(path) >= len(given) {
				todo = append(todo, append(path[:len(path):len(path)], true))
			}
			path = append(path, yes)
			return yes
		})
		if !yield(plan) {
			return
		}
	}
}

// follow returns the plan that some answers lead to. It asks each question on the way once.
func (f *Family) follow(answer func(question) bool) *Plan {
	d, path := &f.root, make([]bool, 0, maxQuestions)
	f.mu.RLock()
	for d.size != nil {
		yes := answer(d.question)
		d, path = d.branch(yes), append(path, yes)
	}
	plan := d.plan
	f.mu.RUnlock()
	if plan != nil {
		return plan
	}
	return f.grow(path, answer)
}

func (d *decision) branch(yes bool) *decision {
	if yes {
		return d.yes
	}
	return d.no
}

// grow lowers the module, with the answers in path for the first questions, and adds its plan to the tree.
func (f *Family) grow(path []bool, answer func(question) bool) *Plan {
	f.mu.Lock()
	defer f.mu.Unlock()
	d := &f.root
	var asked []*ir.Node
	lowered := lowerModule(f.Module, f.Options, f.questions.sizes(func(q question) (yes bool) {
		if d.size == nil {
			*d = decision{question: q, yes: &decision{}, no: &decision{}}
		}
		if len(path) > 0 {
			yes, path = path[0], path[1:]
		} else {
			yes = answer(q)
		}
		d, asked = d.branch(yes), append(asked, q.size)
		return yes
	}))
	if d.plan == nil {
		d.plan = schedule(&Plan{Source: f.Module, Module: lowered, Options: f.Options, chosenBy: ir.Reachable(asked...)})
	}
	return d.plan
}
