package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/arrowio"
	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/fileargs"
)

// split compiles the job, cut along the given inputs.
func (o *runOptions) split(command *cobra.Command, j *job, inputs []string) (*exec.Split, error) {
	program, err := o.compile(command, j)
	if err != nil {
		return nil, err
	}
	return program.Split(inputs...)
}

// runPart makes one pass over the part that the first --in gives.
func (o *runOptions) runPart(command *cobra.Command, j *job, out *outputs) (err error) {
	if err := j.data.Complete(); err != nil {
		return err
	}
	cut, err := j.data.PartInputs(j.Graph)
	if err != nil {
		return err
	}
	split, err := o.split(command, j, cut)
	if err != nil {
		return err
	}
	var start *exec.Partial
	if o.start != "" {
		if start, err = readPartial(o.start); err != nil {
			return err
		}
	}
	var chunks exec.Chunks
	if len(out.targets) > 0 {
		if err := out.takeRows(split, start); err != nil {
			return err
		}
		chunks.Sink = out.addChunk
	}
	if chunks.Source, err = j.data.Pieces(cut, pieceBytes*j.device.Count()); err != nil {
		return err
	}
	out.partial, err = split.Run(command.Context(), start, chunks, j.bindings()...)
	out.note = describePartial(out.partial, split)
	return inFiles(j.data.Locate(err), o.start)
}

// takeRows readies the outputs for the rows of a part.
func (o *outputs) takeRows(split *exec.Split, start *exec.Partial) error {
	if passes := split.Passes(); passes > 1 && (start == nil || start.Pass < passes-1) {
		return fmt.Errorf("the pipeline takes %d passes, and only the last has rows for --out", passes)
	}
	if err := o.only(split.Streamed(), "is known only after `weft merge`"); err != nil {
		return err
	}
	for _, name := range o.names {
		if !slices.ContainsFunc(o.targets, func(t fileargs.Target) bool { return slices.Contains(t.Outputs, name) }) {
			return fmt.Errorf("the output %s needs an --out too: a part's rows go all to files, or all into its partial", name)
		}
	}
	return nil
}

func describePartial(p *exec.Partial, split *exec.Split) string {
	switch {
	case p == nil:
		return ""
	case split.Passes() == 1:
		return "partial of " + report.Count(int(p.Rows), "row")
	}
	return fmt.Sprintf("partial of %s, pass %d of %d", report.Count(int(p.Rows), "row"), p.Pass+1, split.Passes())
}

func readPartial(path string) (*exec.Partial, error) {
	read := os.ReadFile
	if path == files.Stdin {
		read = func(string) ([]byte, error) { return io.ReadAll(os.Stdin) }
	}
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	p, err := arrowio.UnmarshalPartial(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func writePartial(w io.Writer, p *exec.Partial) error {
	data, err := arrowio.MarshalPartial(p)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// inFiles returns err. If it is about one of some partials, it names that by its path.
func inFiles(err error, paths ...string) error {
	if refusal, ok := errors.AsType[*exec.PartialError](err); ok {
		return fmt.Errorf("%s: %s", paths[refusal.Index], refusal.Reason)
	}
	return err
}
