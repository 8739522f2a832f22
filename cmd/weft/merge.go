package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/safefile"
)

type mergeOptions struct {
	runOptions
	next string
}

func mergeCommand() *cobra.Command {
	var o mergeOptions
	command := &cobra.Command{
		Use:   "merge PIPELINE PARTIAL...",
		Short: "Merge the partials of parts, and give the outputs",
		Long: "Merge the files that `weft run --partial` wrote, given in the order of their parts. A folder stands for its files, in order of name.\n" +
			"Pass the same --set as to the parts, and --in for any whole input that the remaining steps read.",
		Example: `  weft merge q6.yaml 2024.arrow 2025.arrow
  weft merge drawdown.yaml first/ --next starts/`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("name the pipeline's YAML file, and then the partials")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error { return o.merge(command, args[0], args[1:]) },
	}
	o.register(command)
	command.Flags().StringVar(&o.partial, "partial", "", "write the merged partial to a `FILE`, and do not finish it")
	command.Flags().StringVar(&o.next, "next", "", "write the start of each part's next pass to a `FOLDER`, under the name of its partial")
	command.MarkFlagsMutuallyExclusive("partial", "next", "out")
	command.MarkFlagsMutuallyExclusive("partial", "next", "json")
	return command
}

func (o *mergeOptions) merge(command *cobra.Command, file string, patterns []string) error {
	var paths []string
	for _, pattern := range patterns {
		more, err := files.Expand(pattern)
		if err != nil {
			return err
		}
		paths = append(paths, more...)
	}
	return o.withOutputs(command, file, paths, func(j *job, out *outputs) (err error) {
		parts := make([]*exec.Partial, len(paths))
		for i, path := range paths {
			if parts[i], err = readPartial(path); err != nil {
				return err
			}
		}
		split, err := o.split(command, j, parts[0].Inputs)
		if err != nil {
			return fmt.Errorf("%s: it is from another pipeline: %w", paths[0], err)
		}
		if o.next != "" {
			return inFiles(o.writeStarts(command, split, parts, paths, out), paths...)
		}
		return inFiles(o.finish(command, j, split, parts, out), paths...)
	})
}

// finish merges the parts into out.
func (o *mergeOptions) finish(command *cobra.Command, j *job, split *exec.Split, parts []*exec.Partial, out *outputs) error {
	whole, err := split.Merge(command.Context(), parts...)
	switch {
	case err != nil:
		return err
	case o.partial != "":
		out.partial, out.note = whole, describePartial(whole, split)
		return nil
	case whole.Pass < split.Passes()-1:
		return fmt.Errorf("these partials are from pass %d of %d: pass --next FOLDER, and then run each part with its file from there as --start",
			whole.Pass+1, split.Passes())
	case whole.Sunk:
		rest := slices.DeleteFunc(slices.Clone(out.names), func(name string) bool { return slices.Contains(split.Streamed(), name) })
		err = out.only(rest, "was written by the parts")
	}
	if err == nil {
		err = j.data.ReadAll()
	}
	if err == nil {
		out.result, err = split.Finish(command.Context(), whole, j.bindings()...)
	}
	return err
}

// writeStarts writes the start of the next pass for each of the parts, which were read from the given paths.
func (o *mergeOptions) writeStarts(command *cobra.Command, split *exec.Split, parts []*exec.Partial, paths []string, out *outputs) error {
	starts, err := split.Next(command.Context(), parts...)
	if err != nil {
		return err
	}
	var toWrite []safefile.File
	for i, start := range starts {
		toWrite = append(toWrite, safefile.File{
			Path: filepath.Join(o.next, filepath.Base(paths[i])), Write: func(w io.Writer) error { return writePartial(w, start) },
		})
	}
	if err := os.MkdirAll(o.next, 0o777); err != nil {
		return err
	}
	if err := safefile.Check(toWrite, paths); err != nil {
		return err
	}
	out.note = fmt.Sprintf("%s for pass %d of %d, written to %s", report.Count(len(starts), "start"), starts[0].Pass+1, split.Passes(), o.next)
	return writeFiles(command.Context(), toWrite)
}
