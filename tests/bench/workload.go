package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// The families of workloads. Most of the survey has no peers, and is held to the floor alone.
const (
	primitives = "primitives"
	pipelines  = "pipelines"
	jobs       = "jobs"
	queries    = "tpch"
	survey     = "survey"
)

// workload is a job for Weft.
type workload struct {
	name, family string
	// sizes are the listed ones. Any other will do that is like one of them in rank and in being a list.
	sizes  []size
	inputs func(size) []input
	// steps are a pipeline's, separated by semicolons. Those not named with a leading _ are its outputs.
	steps string
	// pipeline is a whole document, in place of steps.
	pipeline string
	// loop is plain Go that gives the right results. If it is nil, the CPU back end gives them.
	loop func(arrays) arrays
	// build makes the same graph through the Go API. Only workloads that have it are timed that way,
	// and through the command.
	build func() *graph.Graph
	// reads returns the bytes of input that must be read, if that is not all of them.
	reads func(arrays) int
	// varies makes every other call a little shorter.
	varies bool
	// slack is the absolute error allowed in a float result, if its terms can cancel.
	slack float64
	// peers are the only ones that it has, if any are listed.
	peers []string
}

// arrays are a workload's results, or its inputs with each list taken apart as its recipes are.
type arrays = []exec.Array

// input is one input of a pipeline.
type input struct {
	name, typ string
	recipes   []recipe // a list's offsets, outermost first, and then the values
}

// array declares an input such as "x[rows, cols]".
func array(declaration string, values recipe) input {
	name, dims, _ := strings.Cut(declaration, "[")
	return input{name, fmt.Sprintf("%v[%s", values.typ, dims), []recipe{values}}
}

// shaped declares an input whose dimensions are n0, n1 and so on.
func shaped(name string, values recipe) input {
	var dims []string
	for axis := range values.shape {
		dims = append(dims, fmt.Sprint("n", axis))
	}
	return array(name+"["+strings.Join(dims, ", ")+"]", values)
}

func list(name string, values recipe, levels ...recipe) input {
	typ := strings.Repeat("list<", len(levels)) + values.typ.String() + strings.Repeat(">", len(levels))
	return input{name, typ, append(levels, values)}
}

// workloads returns them all, in the order of the report.
func workloads() []*workload {
	var all []*workload
	add := func(family string, members []*workload) {
		for _, w := range members {
			w.family = family
		}
		all = append(all, members...)
	}
	add(primitives, primitiveWorkloads())
	add(pipelines, pipelineWorkloads())
	add(jobs, jobWorkloads())
	add(jobs, sumByKeyJobs())
	add(jobs, listJobs())
	add(jobs, joinJobs())
	add(queries, queryWorkloads())
	add(jobs, iterativeWorkloads())
	add(survey, applicationWorkloads())
	add(survey, slices.Concat(surveyWorkloads(), routeWorkloads(), chainWorkloads(), byKeySurvey(), windowSurvey(), joinSurvey(), probeWorkloads()))
	return all
}

func (w *workload) accepts(s size) bool {
	return slices.ContainsFunc(w.sizes, func(listed size) bool {
		return len(listed.shape) == len(s.shape) && (listed.rows == "") == (s.rows == "")
	})
}

// suits reports whether who can run the workload.
func (w *workload) suits(who string) bool {
	switch who {
	case inGo, command:
		return w.build != nil
	case loop:
		return w.loop != nil
	case weft, unfused:
		return true
	case duckDB:
		return w.family == queries
	}
	if len(w.peers) > 0 {
		return slices.Contains(w.peers, strings.TrimSuffix(who, "_graph"))
	}
	return w.family != survey && w.family != queries
}

// patience is for how long a case is timed, once it has had its fewest calls. The survey has many cases.
func (w *workload) patience() time.Duration {
	if w.family == survey {
		return 5 * time.Millisecond
	}
	return 20 * time.Millisecond
}

// benchCase is a workload at one size.
type benchCase struct {
	*workload
	size    size
	ports   []input
	recipes []recipe
}

func newCase(w *workload, s size) *benchCase {
	c := &benchCase{workload: w, size: s, ports: w.inputs(s)}
	for _, port := range c.ports {
		for i := range port.recipes {
			// Offsets keep the seed with which their rows were counted, and the columns of tables take none.
			if r := &port.recipes[i]; r.kind != "even" && r.kind != "skewed" && w.family != queries {
				r.seed = uint64(len(c.recipes) + 1)
			}
			c.recipes = append(c.recipes, port.recipes[i])
		}
	}
	return c
}

func (c *benchCase) String() string { return c.name + " " + c.size.name }

func (c *benchCase) inputBytes() (n int) {
	for _, r := range c.recipes {
		n += r.bytes()
	}
	return n
}

// sizeFlags returns the flags that give the command the case's named dimensions.
func (c *benchCase) sizeFlags() (flags string) {
	for _, port := range c.ports {
		_, dims, isArray := strings.Cut(strings.TrimSuffix(port.typ, "]"), "[")
		for axis, dim := range strings.Split(dims, ", ") {
			if isArray && dim[0] > '9' && !strings.Contains(flags, " "+dim+"=") {
				flags += fmt.Sprintf(" --size %s=%d", dim, port.recipes[0].shape[axis])
			}
		}
	}
	return flags
}

// document returns the case's pipeline in YAML.
func (c *benchCase) document() string {
	if c.pipeline != "" {
		return c.pipeline
	}
	var doc strings.Builder
	doc.WriteString("inputs:\n")
	for _, port := range c.ports {
		fmt.Fprintf(&doc, "  %s: %s\n", port.name, port.typ)
	}
	doc.WriteString("steps:\n")
	var outputs []string
	for step := range strings.SplitSeq(c.steps, ";") {
		step = strings.Join(strings.Fields(step), " ")
		fmt.Fprintf(&doc, "  %s\n", step)
		if names, _, _ := strings.Cut(step, ":"); names[0] != '_' {
			outputs = append(outputs, names)
		}
	}
	fmt.Fprintf(&doc, "outputs: [%s]\n", strings.Join(outputs, ", "))
	return doc.String()
}

// selection picks cases by patterns, in the syntax of path.Match.
type selection struct {
	workloads []string // of names and families
	sizes     []string
	largest   int // elements in a listed size, or 0 for any number
}

// cases returns the selected cases. A size that no selected workload lists goes to all that accept it.
func (sel selection) cases() ([]*benchCase, error) {
	var chosen []*workload
	var listed []size
	for _, w := range workloads() {
		if matches(sel.workloads, w.name) || matches(sel.workloads, w.family) {
			chosen = append(chosen, w)
			listed = append(listed, w.sizes...)
		}
	}
	for _, pattern := range sel.workloads {
		if !slices.ContainsFunc(chosen, func(w *workload) bool { return match(pattern, w.name) || match(pattern, w.family) }) {
			return nil, fmt.Errorf("no workload is named %q", pattern)
		}
	}
	extra, err := sel.unlisted(listed)
	if err != nil {
		return nil, err
	}

	var cases []*benchCase
	for _, w := range chosen {
		wanted := slices.DeleteFunc(slices.Clone(w.sizes), func(s size) bool {
			return !matches(sel.sizes, s.name) || sel.largest > 0 && s.count() > sel.largest
		})
		for _, s := range append(wanted, extra...) {
			if w.accepts(s) {
				cases = append(cases, &benchCase{workload: w, size: s})
			}
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("none of the workloads takes the sizes %s", strings.Join(sel.sizes, ", "))
	}
	// Counting the rows of a large list takes a while.
	var group sync.WaitGroup
	for i, c := range cases {
		group.Go(func() { cases[i] = newCase(c.workload, c.size) })
	}
	group.Wait()
	return cases, nil
}

func (sel selection) unlisted(listed []size) ([]size, error) {
	var extra []size
	for _, pattern := range sel.sizes {
		if slices.ContainsFunc(listed, func(s size) bool { return match(pattern, s.name) }) {
			continue
		}
		s, err := parseSize(pattern)
		if err != nil {
			return nil, err
		}
		extra = append(extra, s)
	}
	return extra, nil
}

func match(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return match(pattern, name) })
}
