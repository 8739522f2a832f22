package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/pipeline"
)

func checkCommand() *cobra.Command {
	return onPipelines(&cobra.Command{
		Use:   "check PIPELINE...",
		Short: "Find mistakes in pipelines, and hold them to their expected launches",
		RunE:  func(command *cobra.Command, files []string) error { return forEach(command, files, check) },
	}, true)
}

func check(p *pipeline.Pipeline) (string, error) {
	plan, err := exec.Plan(p.Graph)
	if err != nil {
		return "", err
	}
	launches := report.Count(len(plan.Kernels), "launch")
	if limit := p.Expect.Launches; limit != nil && len(plan.Kernels) > *limit {
		return "", fmt.Errorf("the GPU plan takes %s, but expect allows %d; weft explain gives the reason for each cut", launches, *limit)
	}
	return "ok, " + launches, nil
}

func precompileCommand() *cobra.Command {
	var archs []int
	var noFuse bool
	command := &cobra.Command{
		Use:   "precompile PIPELINE... --arch N",
		Short: "Fill the kernel cache, so that running pipelines needs only the driver",
		Long: "Compile every kernel that the pipelines can need, at any size. This needs NVRTC but no GPU.\n" +
			"The cache is the folder that WEFT_CACHE names, or else weft/kernels in the user's cache folder.",
		Example: "  WEFT_CACHE=kernels weft precompile drawdown.yaml --arch 80,90",
		RunE: func(command *cobra.Command, files []string) error {
			return forEach(command, files, func(p *pipeline.Pipeline) (string, error) {
				total := 0
				for _, arch := range archs {
					n, err := exec.Precompile(command.Context(), p.Graph, arch, compileOptions(noFuse)...)
					if err != nil {
						return "", err
					}
					total += n
				}
				return fmt.Sprintf("%s in %s", report.Count(total, "kernel"), nvrtc.DefaultCache()), nil
			})
		},
	}
	command.Flags().IntSliceVar(&archs, "arch", nil, "compute capabilities, such as 90 for 9.0")
	command.Flags().BoolVar(&noFuse, "no-fuse", false, "compile the plan with fusion off")
	cobra.CheckErr(command.MarkFlagRequired("arch"))
	return onPipelines(command, true)
}

// forEach does a job on every pipeline, even after one fails, and prints what each gives.
func forEach(command *cobra.Command, files []string, do func(*pipeline.Pipeline) (string, error)) error {
	var errs []error
	for _, file := range files {
		p, err := pipeline.Load(file)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		outcome, err := do(p)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", file, err))
			continue
		}
		fmt.Fprintf(command.OutOrStdout(), "%s: %s\n", file, outcome)
	}
	return errors.Join(errs...)
}
