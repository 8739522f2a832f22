package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/fileargs"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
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
	out := &outputs{names: p.Outputs, arrays: map[string]exec.Array{}, chunked: map[string]*convert.Builder{}}
	var toWrite []safefile.File
	for _, target := range targets {
		toWrite = append(toWrite, safefile.File{Path: target.Path, Write: func(w io.Writer) error { return target.Write(w, out.array) }})
	}
	return o.withJob(command, file, p, toWrite, func(j *job) error {
		defer out.close()
		if err := j.run(command, o.noFuse, out); err != nil {
			return err
		}
		if err := writeFiles(command.Context(), toWrite); err != nil {
			return err
		}
		if o.json {
			return fileargs.Target{Path: ".json", Outputs: p.Outputs}.Write(command.OutOrStdout(), out.array)
		}
		return out.print(command.OutOrStdout(), targets)
	})
}

// run runs the job into out, in chunks if it may not fit in memory. One that cannot be cut into chunks is
// still tried whole, since its filters may keep little; if that fails, the error names the step that prevents chunks.
func (j *job) run(command *cobra.Command, noFuse bool, out *outputs) error {
	if err := j.data.Complete(); err != nil {
		return err
	}
	program, err := j.device.Compile(j.Graph, compileOptions(noFuse)...)
	if err != nil {
		return err
	}
	fits, err := program.Fits(j.bindings()...)
	if err != nil {
		return err
	}
	if !fits {
		out.folder = spool.Folder{Path: j.tempDir, Hold: j.spillAbove}
		bar := newProgress(command.ErrOrStderr())
		out.result, err = program.RunInChunks(command.Context(), exec.Chunks{Sink: out.addChunk, Progress: bar.show}, j.bindings()...)
		bar.erase()
		if _, refused := errors.AsType[*exec.ChunkError](err); !refused {
			return err
		}
	}
	out.result, err = program.Run(command.Context(), j.bindings()...)
	return err
}
