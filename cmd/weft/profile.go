package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/pipeline"
)

type profileOptions struct {
	runFlags
	sizes       sizeFlag
	json        bool
	trace, html string
}

func profileCommand() *cobra.Command {
	o := profileOptions{sizes: sizeFlag{}}
	command := &cobra.Command{
		Use:   "profile PIPELINE",
		Short: "Count and time a warm run, fused beside unfused",
		Long: "Count and time a warm run whose inputs are already on the device, fused beside unfused.\n" +
			"Without a GPU, the times are the CPU's, and the GPU plan is shown beside them.",
		Example: `  weft profile drawdown.yaml --size n=1e6
  weft profile drawdown.yaml --in prices.csv --html report.html --trace trace.json`,
		RunE: func(command *cobra.Command, args []string) error { return o.profile(command, args[0]) },
	}
	o.register(command)
	o.sizes.register(command, "the size of a dimension, or a list's number of values; inputs with no data are then random")
	command.Flags().BoolVar(&o.json, "json", false, "print the profile as JSON")
	command.Flags().StringVar(&o.trace, "trace", "", "write the timeline to a `FILE` that Perfetto opens")
	command.Flags().StringVar(&o.html, "html", "", "write the graph, the timeline and the cuts to one HTML `FILE`")
	return onPipelines(command, false)
}

func (o *profileOptions) profile(command *cobra.Command, file string) error {
	p, err := pipeline.Load(file)
	if err != nil {
		return err
	}
	var profile *report.Profile
	var reports []safefile.File
	if o.trace != "" {
		reports = append(reports, safefile.File{Path: o.trace, Write: func(w io.Writer) error { return profile.WriteTrace(w) }})
	}
	if o.html != "" {
		reports = append(reports, safefile.File{Path: o.html, Write: func(w io.Writer) error { return profile.WriteHTML(w) }})
	}
	err = o.withJob(command, []string{file}, p, reports, func(j *job) (err error) {
		if o.device == "auto" { // A warm run does not include the start of a GPU.
			if err := o.reopen(command, j); err != nil {
				return err
			}
		}
		if profile, err = o.measure(command.Context(), file, j); err != nil {
			return err
		}
		return writeFiles(command.Context(), reports)
	})
	if err != nil {
		return err
	}
	if o.json {
		return report.WriteJSON(command.OutOrStdout(), profile)
	}
	return profile.WriteText(command.OutOrStdout())
}

func (o *profileOptions) measure(ctx context.Context, file string, j *job) (*report.Profile, error) {
	// If other inputs are given, a missing one was more likely forgotten than meant to be random.
	if err := j.data.Complete(); err != nil && len(o.sources) > 0 && len(o.sizes) == 0 {
		return nil, err
	}
	if err := j.data.ReadAll(); err != nil {
		return nil, err
	}
	inputs, err := o.sizes.measure(j.Pipeline, j.data.Arrays, j.params, largeInput)
	if err != nil {
		return nil, err
	}
	random, err := j.addRandomInputs(inputs.Shapes)
	if err != nil {
		return nil, err
	}
	run, err := j.profile(ctx, o.noFuse)
	if _, isFault := errors.AsType[*exec.Fault](err); isFault && len(random) > 0 {
		return nil, fmt.Errorf("%w\nthe data of %s is random: pass --in for data that suits the pipeline", err, strings.Join(random, ", "))
	}
	if err != nil {
		return nil, err
	}
	unfused, err := j.profile(ctx, true)
	if err != nil {
		return nil, fmt.Errorf("with fusion off: %w", err)
	}
	plan, err := explain(file, j.Pipeline, o.noFuse, inputs)
	if err != nil {
		return nil, err
	}
	return report.NewProfile(plan, run, unfused, random), nil
}

func (j *job) profile(ctx context.Context, noFuse bool) (*exec.Profile, error) {
	program, err := j.device.Compile(j.Graph, compileOptions(noFuse)...)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	return program.Profile(ctx, j.bindings()...)
}
