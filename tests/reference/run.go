// Package reference is a slow, plain interpreter of the pipeline language, for tests to compare
// against. It imports nothing from the rest of the module.
//
// Guards work by poison. A faulty element carries its fault through element-wise operations, where
// drops the branch that it does not take, and any other use of the element reports the fault.
package reference

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

var (
	// ErrInvalid marks a program that breaks the language's rules whatever the data.
	ErrInvalid = errors.New("invalid program")
	// ErrOpen marks a run whose outcome the language leaves open, or that is too large to try.
	ErrOpen = errors.New("no single right answer")
)

// Fault is the failure of a run.
type Fault struct {
	Step     string
	Cause    string
	Position int // in the operation's result, or -1 if the fault has no one place

	Turns []int64 // of the loops around the step, the outermost first

	order int // counts the operations before the one at fault
}

// Error returns the step, the cause and the position.
func (f *Fault) Error() string {
	return fmt.Sprintf("step %s: %s at %d in the turns %v", f.Step, f.Cause, f.Position, f.Turns)
}

// earliest returns the fault that wins, of two that may be nil.
func earliest(a, b *Fault) *Fault {
	if a == nil || b != nil && cmp.Or(b.order-a.order, b.Position-a.Position) < 0 {
		return b
	}
	return a
}

func (v *Value) poison() *Fault {
	var first *Fault
	for _, n := range v.Data {
		first = earliest(first, n.fault)
	}
	return first
}

// Step is an expression and the names of its results, separated by commas.
type Step struct {
	Names, Expr string
	Loop        *Loop // in place of Expr

	takes map[string]bool // the names that the loop takes from outside
}

// NamesOf returns the names of the results of steps.
func NamesOf(steps []Step) []string { return slices.Concat(each(steps, Step.Results)...) }

// defines reports whether a name is that of one of the results of s, or of its loop.
func (s Step) defines(name string) bool {
	own, _, _ := strings.Cut(name, ".")
	return slices.Contains(s.Results(), own)
}

// Results returns the names of s's results.
func (s Step) Results() []string { return strings.Split(strings.ReplaceAll(s.Names, " ", ""), ",") }

// Scope holds what names stand for.
type Scope map[string]*Value

// Bind gives a name to an input, and to each of its dimensions.
func (s Scope) Bind(name string, declared Declared, v *Value) {
	s[name] = v.with(v.Type, v.Data)
	if declared.Depth > 0 && len(declared.Dims) > 0 {
		s.bindVectors(name, declared.Dims[0])
		return
	}
	for axis, dim := range declared.Dims {
		if dim == "1" {
			s[name].ones |= 1 << (v.Axes() - 1 - axis)
		} else if s[dim] == nil {
			s[dim] = size(v.Shape[axis])
		}
	}
}

// machine is the state of one run.
type machine struct {
	scope    Scope
	locals   map[string]any // a lambda's parameters
	step     string
	order    int
	turns    []int64
	largest  int // the size of the largest input
	reported *Fault
	// doubted is the earliest fault of which the language does not say whether it is reported.
	doubted *Fault
}

// failed is the result of an operation that faulted as a whole, and of all that depend on it.
var failed = &Value{}

// Run returns the outputs of steps, which are in dependency order. Its error is a [*Fault], or wraps
// [ErrInvalid] or [ErrOpen].
func Run(inputs Scope, steps []Step, outputs []string) (results Scope, err error) {
	defer rescue(&err)
	m := &machine{scope: maps.Clone(inputs)}
	for _, v := range inputs {
		requireSettled(v.width != unknownWidth, "an input has no vectors, or some of a wrong length")
		m.largest = max(m.largest, len(v.Data))
		for _, level := range v.Offsets {
			m.largest = max(m.largest, len(level))
		}
	}
	wanted := map[string]bool{}
	want(wanted, outputs...)
	m.runSteps(needed(steps, wanted))
	results = Scope{}
	for _, name := range outputs {
		results[name] = m.scope[name]
		m.reported = earliest(m.reported, results[name].poison())
	}
	return results, m.verdict()
}

func (m *machine) runSteps(steps []Step) {
	for _, step := range steps {
		if m.step = step.Names; step.Loop != nil {
			m.runLoop(step)
			continue
		}
		values, names := spread(m.eval(parse(step.Expr))), step.Results()
		if values[0] == failed {
			values = slices.Repeat(values[:1], len(names))
		}
		require(len(values) == len(names), "another number of results")
		for i, name := range names {
			requireSettled(len(values[i].Data) <= max(1<<18, 8*m.largest), "a result far outgrows the inputs")
			m.scope[name] = values[i]
		}
	}
}

// Eval returns the results of one expression. It reports no fault that a later where could hide.
func Eval(scope Scope, expr string) (results []*Value, err error) {
	defer rescue(&err)
	m := &machine{scope: scope}
	return spread(m.eval(parse(expr))), m.verdict()
}

func (m *machine) verdict() error {
	switch {
	case earliest(m.reported, m.doubted) != m.reported:
		return fmt.Errorf("%w: %v may or may not be guarded", ErrOpen, m.doubted.Error())
	case m.reported != nil:
		return m.reported
	}
	return nil
}

// needed returns the steps that give the wanted names, and adds to those the names that the steps use.
func needed(steps []Step, wanted map[string]bool) (kept []Step) {
	for _, step := range slices.Backward(steps) {
		if !slices.ContainsFunc(step.Results(), func(name string) bool { return wanted[name] }) {
			continue
		}
		if want(wanted, step.Expr); step.Loop != nil {
			loop, takes := step.Loop.needed(step.Names, wanted)
			step.Loop, step.takes = &loop, takes
			maps.Copy(wanted, takes)
		}
		kept = slices.Insert(kept, 0, step)
	}
	return kept
}

// want adds the names in some expressions, which may be empty, to a set.
func want(wanted map[string]bool, expressions ...string) {
	for _, text := range slices.DeleteFunc(slices.Clone(expressions), func(text string) bool { return text == "" }) {
		syntax.Walk(parse(text), func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Ident:
				wanted[node.Name] = true
			case *syntax.DotExpr:
				wanted[resultName(node)], wanted[node.X.(*syntax.Ident).Name] = true, true
				return false
			}
			return true
		})
	}
}

// resultName returns the name of a loop's result, such as "search.depth".
func resultName(e *syntax.DotExpr) string { return e.X.(*syntax.Ident).Name + "." + e.Name.Name }

func parse(text string) syntax.Expr {
	expr, err := new(syntax.FileOptions).ParseExpr("", spell(text), 0)
	require(err == nil, "bad syntax")
	return expr
}

// The interpreter gives up by panicking: with a *Fault for one operation, or a refusal for the run.
type refusal struct{ error }

func rescue(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		panic(cause)
	}
}

func require(holds bool, otherwise string) {
	if !holds {
		panic(refusal{fmt.Errorf("%w: %s", ErrInvalid, otherwise)})
	}
}

func requireSettled(holds bool, otherwise string) {
	if !holds {
		panic(refusal{fmt.Errorf("%w: %s", ErrOpen, otherwise)})
	}
}

func requireSmall(n int) { requireSettled(n <= 9<<20, "too many elements") }
