package weftbeam

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/pipeline"
)

// plan is a job, and what was found out about it before it started. It travels to the workers inside each DoFn.
type plan struct {
	Job
	ID     string   // tells this run from others of the same job, whose files may have changed
	Cut    []string // the inputs that the parts give
	Passes int
	Parts  int64
}

// task is the parts of one file.
type task struct {
	Path   string
	First  int64    // the number of its first part, among all
	Cuts   []int    // if there are several parts, each is the row groups between two of these
	Starts [][]byte // of each part, after the first pass
}

func (t task) parts() int64 { return int64(len(t.Cuts) - 1) }

// parsed is a job's text, read.
type parsed struct {
	*pipeline.Pipeline
	rows    fileargs.Source
	tables  []fileargs.Source
	params  fileargs.Params
	targets []fileargs.Target
}

func (j Job) parse() (p parsed, err error) {
	if p.Pipeline, err = pipeline.Parse(j.Name, []byte(j.YAML)); err != nil {
		return p, err
	}
	for _, argument := range j.In {
		source, err := fileargs.ParseSource(argument)
		if err != nil {
			return p, err
		}
		p.tables = append(p.tables, source)
	}
	if len(p.tables) == 0 || p.tables[0].Path == "" || p.tables[0].Path == files.Stdin {
		return p, errors.New("the first input must name the files whose rows are to be cut")
	}
	p.rows, p.tables = p.tables[0], p.tables[1:]
	if p.params, err = fileargs.ParseParams(j.Set, p.Params); err == nil {
		err = p.params.Complete(p.Params)
	}
	if err != nil {
		return p, err
	}
	p.targets, err = fileargs.ParseTargets(j.Out, p.Outputs, "")
	return p, err
}

// newPlan checks all that can be checked without reading rows.
func newPlan(ctx context.Context, job Job) (*plan, []task, error) {
	text, err := job.parse()
	if err != nil {
		return nil, nil, err
	}
	tasks, err := listTasks(ctx, text.rows.Path)
	if err != nil {
		return nil, nil, err
	}
	last := tasks[len(tasks)-1]
	p := &plan{Job: job, ID: rand.Text(), Parts: last.First + last.parts()}
	if p.Cut, err = text.cutInputs(ctx, tasks[0].Path); err != nil {
		return nil, nil, err
	}
	device, split, err := p.compile(text, "cpu")
	if err != nil {
		return nil, nil, err
	}
	defer device.Close()
	p.Passes = split.Passes()
	return p, tasks, errors.Join(text.checkTargets(split.Streamed()), p.checkFiles(text, split.Streamed(), tasks))
}

// cutInputs returns the inputs that one of the files of rows gives. The other sources must give the rest.
func (p parsed) cutInputs(ctx context.Context, path string) (cut []string, err error) {
	p.rows.Path = path
	err = withData(ctx, slices.Concat([]fileargs.Source{p.rows}, p.tables), p.Inputs, func(data *fileargs.Data) error {
		if err = data.Complete(); err == nil {
			cut, err = data.PartInputs(p.Graph)
		}
		if tied := slices.IndexFunc(cut, data.IsApartFromPart); tied >= 0 {
			return fmt.Errorf("the input %s has the same rows as those that are cut, so it must be a column of the same files", cut[tied])
		}
		return err
	})
	return cut, err
}

// compile opens a device, and splits the pipeline on it.
func (p *plan) compile(text parsed, name string) (*exec.Device, *exec.Split, error) {
	device, err := exec.Open(name, exec.MemoryLimit(p.MemoryLimit))
	if err != nil {
		return nil, nil, err
	}
	var split *exec.Split
	program, err := device.Compile(text.Graph)
	if err == nil {
		split, err = program.Split(p.Cut...)
	}
	if err != nil {
		return nil, nil, errors.Join(err, device.Close())
	}
	return device, split, nil
}

// checkTargets requires a place for each streamed output, apart from the other outputs.
func (p parsed) checkTargets(streamed []string) error {
	for _, name := range streamed {
		if !slices.ContainsFunc(p.targets, func(t fileargs.Target) bool { return slices.Contains(t.Outputs, name) }) {
			return fmt.Errorf("the output %s has rows for each part, and needs files: pass --out %[1]s=FILE", name)
		}
	}
	for _, t := range p.targets {
		if holdsRows(t, streamed) && slices.ContainsFunc(t.Outputs, func(name string) bool { return !slices.Contains(streamed, name) }) {
			return fmt.Errorf("%s cannot hold both the rows of parts, %q, and results of the whole: pass --out NAME=FILE for each", t.Path, streamed)
		}
	}
	return nil
}

func holdsRows(t fileargs.Target, streamed []string) bool {
	return slices.ContainsFunc(t.Outputs, func(name string) bool { return slices.Contains(streamed, name) })
}

// checkFiles refuses an output that has no folder to go in, or that would replace an input.
func (p *plan) checkFiles(text parsed, streamed []string, tasks []task) error {
	var inputs, outputs []string
	for _, t := range tasks {
		inputs = append(inputs, t.Path)
	}
	for _, source := range text.tables {
		inputs = append(inputs, source.Path)
	}
	for _, t := range text.targets {
		if !holdsRows(t, streamed) {
			outputs = append(outputs, t.Path)
			continue
		}
		for part := range p.Parts {
			outputs = append(outputs, numbered(t.Path, part, p.Parts))
		}
	}
	return checkWritable(outputs, inputs)
}
