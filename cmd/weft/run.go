package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/fileargs"
	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/internal/spool"
	"github.com/weft/weft/pipeline"
)

type runOptions struct {
	runFlags
	outs []string
	json bool
}

func runCommand() *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run PIPELINE",
		Short: "Run a pipeline on files or on values",
		Long:  "Run a pipeline. Files are .npy, .npz, .arrow, .parquet, .csv or .json, and convert to the declared types.",
		Example: `  weft run drawdown.yaml --in price=prices.csv:close
  weft run argwhere.yaml --in 'x=[[0,3],[4,0]]' --json
  weft run moves.yaml --in prices.parquet --set limit=0.1 --out days=days.npy`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command, args[0]) },
	}
	o.register(command)
	command.Flags().StringArrayVar(&o.outs, "out", nil, "write to a `TARGET`: NAME=FILE for one output, or FILE for all")
	command.Flags().BoolVar(&o.json, "json", false, "print every output in full, as one JSON object")
	return onPipelines(command, false)
}

func (o *runOptions) run(command *cobra.Command, file string) error {
	p, err := pipeline.Load(file)
	if err != nil {
		return err
	}
	targets, err := fileargs.ParseTargets(o.outs, p.Outputs)
	if err != nil {
		return err
	}
	var outputs []files.Column
	var saved []safefile.File
	for _, target := range targets {
		saved = append(saved, safefile.File{Path: target.Path, Write: func(w io.Writer) error { return target.Write(w, outputs) }})
	}
	streamed := &streamedOutputs{folder: spool.Folder{Path: spoolPath(saved)}, messages: command.ErrOrStderr()}
	defer streamed.folder.Close()
	err = o.carryOut(command, file, p, saved, func(j *job) (err error) {
		outputs, err = j.run(command.Context(), o.noFuse, streamed)
		return err
	})
	if err != nil {
		return err
	}
	if o.json {
		return files.Encode(command.OutOrStdout(), ".json", outputs...)
	}
	return preview(command.OutOrStdout(), outputs, targets)
}

func (j *job) run(ctx context.Context, noFuse bool, streamed *streamedOutputs) ([]files.Column, error) {
	if err := j.data.Complete(); err != nil {
		return nil, err
	}
	program, err := j.device.Compile(j.Graph, compileOptions(noFuse)...)
	if err != nil {
		return nil, err
	}
	result, err := j.runAnySize(ctx, program, streamed)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	outputs := make([]files.Column, len(j.Outputs))
	for i, name := range j.Outputs {
		outputs[i].Name = name
		if outputs[i].Array, err = streamed.array(result, name); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// preview prints each output, or else where it was written.
func preview(w io.Writer, outputs []files.Column, targets []fileargs.Target) error {
	paths := map[string][]string{}
	for _, target := range targets {
		for _, name := range target.Outputs {
			paths[name] = append(paths[name], target.Path)
		}
	}
	for _, out := range outputs {
		line := report.Preview(out.Name, out.Array)
		if written := paths[out.Name]; written != nil {
			line = fmt.Sprintf("%s: %s, written to %s", out.Name, report.TypeOf(out.Array), strings.Join(written, ", "))
		}
		if _, err := fmt.Fprintln(w, line); err != nil {
			return err
		}
	}
	return nil
}
