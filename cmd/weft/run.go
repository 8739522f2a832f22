package main

import (
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/internal/spool"
	"github.com/weft/weft/pipeline"
)

type runOptions struct {
	runFlags
	outs []string
	json bool
	// partial is the file to write a partial to, and start the one to begin a later pass from.
	partial, start string
}

func (o *runOptions) register(command *cobra.Command) {
	o.runFlags.register(command)
	command.Flags().StringArrayVar(&o.outs, "out", nil, "write to a `TARGET`: NAME=FILE for one output, or FILE for all; - is standard output")
	command.Flags().BoolVar(&o.json, "json", false, "print every output in full, as one JSON object")
}

func runCommand() *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run PIPELINE",
		Short: "Run a pipeline on files or on values",
		Long:  "Run a pipeline. Files are .npy, .npz, .arrow, .parquet, .csv, .json or .jsonl, and convert to the declared types.",
		Example: `  weft run drawdown.yaml --in price=prices.csv:close
  weft run argwhere.yaml --in 'x=[[0,3],[4,0]]' --json
  weft run moves.yaml --in prices.parquet --set limit=0.1 --out days=days.npy
  weft run q6.yaml --in 2024.parquet --partial 2024.arrow`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command, args[0]) },
	}
	o.register(command)
	command.Flags().StringVar(&o.partial, "partial", "", "take the first --in as one part of the rows, and write what weft merge needs of it to a `FILE`")
	command.Flags().StringVar(&o.start, "start", "", "with --partial, make a later pass from the `FILE` that weft merge --next wrote for this part")
	command.MarkFlagsMutuallyExclusive("partial", "json")
	return onPipelines(command, false)
}

func (o *runOptions) run(command *cobra.Command, file string) error {
	if o.start != "" && o.partial == "" {
		return usageError{errors.New("--start needs --partial")}
	}
	return o.withOutputs(command, file, []string{o.start}, func(j *job, out *outputs) error {
		if o.partial != "" {
			return o.runPart(command, j, out)
		}
		return o.runWhole(command, j, out)
	})
}

// withOutputs has work fill the outputs of the pipeline in file, and then writes and prints them. It overwrites none of the inputs.
func (o *runOptions) withOutputs(command *cobra.Command, file string, inputs []string, work func(*job, *outputs) error) error {
	p, err := pipeline.Load(file)
	if err != nil {
		return err
	}
	out := &outputs{names: p.Outputs, json: o.json, partialPath: o.partial, arrays: map[string]exec.Array{}, chunked: map[string]*convert.Builder{}}
	if out.targets, err = fileargs.ParseTargets(o.outs, p.Outputs, o.reading.Format); err != nil {
		return err
	}
	switch {
	case out.printed() != nil && o.json:
		return usageError{errors.New("--json and --out - both write to standard output: choose one")}
	case out.printed() != nil && o.partial == fileargs.Stdout:
		return usageError{errors.New("--partial - and --out - both write to standard output: choose one")}
	}
	return o.withJob(command, append(inputs, file), p, out.files(), func(j *job) error {
		defer out.close()
		out.folder = spool.Folder{Path: j.tempDir, Hold: j.spillAbove}
		if err := work(j, out); err != nil {
			return err
		}
		if err := writeFiles(command.Context(), out.files()); err != nil {
			return err
		}
		return out.print(command.OutOrStdout())
	})
}

// runWhole runs the job into out, in chunks if it has a large table to decode, may not fit in memory, or has several devices.
// One that cannot be cut is still tried whole, since its filters may keep little;
// if that fails, the error names the step that prevents chunks.
func (o *runOptions) runWhole(command *cobra.Command, j *job, out *outputs) error {
	if err := j.data.Complete(); err != nil {
		return err
	}
	source, err := j.data.Stream(min(minStreamedBytes, int64(j.spillAbove)), pieceBytes*j.device.Count())
	if err != nil {
		return err
	}
	program, err := o.compile(command, j)
	if err != nil {
		return err
	}
	if source != nil {
		if refused, err := j.runInChunks(command, program, source, out); !refused {
			return err
		}
		if err := j.data.ReadAll(); err != nil {
			return err
		}
	}
	fits, err := program.Fits(j.bindings()...)
	if err != nil {
		return err
	}
	if !fits || j.device.Count() > 1 {
		if refused, err := j.runInChunks(command, program, nil, out); !refused {
			return err
		}
	}
	out.result, err = program.Run(command.Context(), j.bindings()...)
	return err
}

// A table of minStreamedBytes or more is run as it is decoded, in pieces of about pieceBytes.
const minStreamedBytes, pieceBytes = 16 << 20, 4 << 20

// runInChunks reports whether the program cannot be cut, in which case nothing has run. source may be nil.
func (j *job) runInChunks(command *cobra.Command, program *exec.Program, source iter.Seq2[exec.Piece, error], out *outputs) (refused bool, err error) {
	chunks := exec.Chunks{Source: source, Sink: out.addChunk}
	if source == nil { // The length of a source is not known beforehand.
		bar := newProgress(command.ErrOrStderr())
		defer bar.erase()
		chunks.Progress = bar.show
	}
	out.result, err = program.RunInChunks(command.Context(), chunks, j.bindings()...)
	_, refused = errors.AsType[*exec.ChunkError](err)
	return refused, err
}
