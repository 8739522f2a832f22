package main

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/fileargs"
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
		Long:  "Run a pipeline. Files are .npy, .npz, .arrow, .parquet, .csv, .json or .jsonl, and convert to the declared types.",
		Example: `  weft run drawdown.yaml --in price=prices.csv:close
  weft run argwhere.yaml --in 'x=[[0,3],[4,0]]' --json
  weft run moves.yaml --in prices.parquet --set limit=0.1 --out days=days.npy`,
		RunE: func(command *cobra.Command, args []string) error { return o.run(command, args[0]) },
	}
	o.register(command)
	command.Flags().StringArrayVar(&o.outs, "out", nil, "write to a `TARGET`: NAME=FILE for one output, or FILE for all; - is standard output")
	command.Flags().BoolVar(&o.json, "json", false, "print every output in full, as one JSON object")
	return onPipelines(command, false)
}

func (o *runOptions) run(command *cobra.Command, file string) error {
	p, err := pipeline.Load(file)
	if err != nil {
		return err
	}
	targets, err := fileargs.ParseTargets(o.outs, p.Outputs, o.reading.Format)
	if err != nil {
		return err
	}
	printed, err := o.printed(targets, p.Outputs)
	if err != nil {
		return err
	}
	out := &outputs{names: p.Outputs, arrays: map[string]exec.Array{}, chunked: map[string]*convert.Builder{}}
	var toWrite []safefile.File
	for _, target := range targets {
		if target.Path != fileargs.Stdout {
			toWrite = append(toWrite, safefile.File{Path: target.Path, Write: func(w io.Writer) error { return target.Write(w, out.array) }})
		}
	}
	return o.withJob(command, file, p, toWrite, func(j *job) error {
		defer out.close()
		if err := j.run(command, o.noFuse, out); err != nil {
			return err
		}
		if err := writeFiles(command.Context(), toWrite); err != nil {
			return err
		}
		if printed != nil {
			return printed.Write(command.OutOrStdout(), out.array)
		}
		return out.print(command.OutOrStdout(), targets)
	})
}

// printed returns what goes to standard output in place of a summary, or nil.
func (o *runOptions) printed(targets []fileargs.Target, outputs []string) (*fileargs.Target, error) {
	switch at := slices.IndexFunc(targets, func(t fileargs.Target) bool { return t.Path == fileargs.Stdout }); {
	case at >= 0 && o.json:
		return nil, usageError{errors.New("--json and --out - both write to standard output: choose one")}
	case at >= 0:
		return &targets[at], nil
	case o.json:
		return &fileargs.Target{Path: fileargs.Stdout, Outputs: outputs, Format: "json"}, nil
	}
	return nil, nil
}

// run runs the job into out, in chunks if it has a large table to decode, or may not fit in memory.
// One that cannot be cut is still tried whole, since its filters may keep little;
// if that fails, the error names the step that prevents chunks.
func (j *job) run(command *cobra.Command, noFuse bool, out *outputs) error {
	if err := j.data.Complete(); err != nil {
		return err
	}
	program, err := j.device.Compile(j.Graph, compileOptions(noFuse)...)
	if err != nil {
		return err
	}
	out.folder = spool.Folder{Path: j.tempDir, Hold: j.spillAbove}
	source, err := j.data.Stream(min(minStreamedBytes, int64(j.spillAbove)), pieceBytes)
	if err == nil && source != nil {
		if refused, err := j.runInChunks(command, program, source, out); !refused {
			return err
		}
		err = j.data.ReadAll()
	}
	if err != nil {
		return err
	}
	fits, err := program.Fits(j.bindings()...)
	if err != nil {
		return err
	}
	if !fits {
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
