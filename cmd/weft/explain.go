package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/kernels/cuda"
	"github.com/weft/weft/pipeline"
	"github.com/weft/weft/planner"
)

type explainOptions struct {
	planFlags
	sizes           sizeFlag
	json, dot, cuda bool
	after           string
}

func explainCommand() *cobra.Command {
	o := explainOptions{sizes: sizeFlag{}}
	command := &cobra.Command{
		Use:   "explain PIPELINE",
		Short: "Show a pipeline's GPU plan, and the reason for each cut in it",
		Long:  "Show the steps that each kernel holds, the bytes that it moves and why it ends. This needs no GPU and no data.",
		Example: `  weft explain drawdown.yaml --size n=1e6
  weft explain drawdown.yaml --dot | dot -Tsvg > plan.svg`,
		RunE: func(command *cobra.Command, args []string) error { return o.explain(command, args[0]) },
	}
	o.register(command)
	o.sizes.register(command, "the size of a dimension, or a list's number of values; otherwise inputs are large")
	command.Flags().BoolVar(&o.json, "json", false, "print the plan as JSON")
	command.Flags().BoolVar(&o.dot, "dot", false, "print the plan for Graphviz, with each kernel as a cluster")
	command.Flags().BoolVar(&o.cuda, "cuda", false, "print the CUDA source of each kernel")
	command.Flags().StringVar(&o.after, "after", "", "print the IR or the plan after one of the planner's passes: "+strings.Join(planner.PassNames(), ", "))
	command.MarkFlagsMutuallyExclusive("json", "dot", "cuda", "after")
	return onPipelines(command, false)
}

func (o *explainOptions) explain(command *cobra.Command, file string) error {
	p, err := pipeline.Load(file)
	if err != nil {
		return err
	}
	params, err := fileargs.ParseParams(o.settings, p.Params)
	if err != nil {
		return err
	}
	inputs, err := o.sizes.measure(p, nil, params, largeInput)
	if err != nil {
		return err
	}
	if o.after != "" {
		return o.printAfter(command.OutOrStdout(), p, inputs)
	}
	e, err := explain(file, p, o.noFuse, inputs)
	switch out := command.OutOrStdout(); {
	case err != nil:
		return err
	case o.json:
		return report.WriteJSON(out, e)
	case o.dot:
		return e.WriteDOT(out)
	case o.cuda:
		return e.WriteCUDA(out)
	default:
		return e.WriteText(out)
	}
}

func explain(file string, p *pipeline.Pipeline, noFuse bool, inputs report.Inputs) (*report.Explanation, error) {
	m, err := p.Graph.Module()
	if err != nil {
		return nil, err
	}
	plans, unfused := planner.NewFamily(m, planning(noFuse)), planner.NewFamily(m, planning(true))
	return report.Explain(cmp.Or(p.Name, filepath.Base(file)), plans, unfused, inputs), nil
}

func planning(unfused bool) planner.Options {
	return planner.Options{Unfused: unfused, Limits: cuda.DefaultTarget().Limits()}
}

// printAfter prints the IR or the plan as the chosen pass leaves it.
func (o *explainOptions) printAfter(out io.Writer, p *pipeline.Pipeline, inputs report.Inputs) error {
	if names := planner.PassNames(); !slices.Contains(names, o.after) {
		return fmt.Errorf("there is no pass named %q; the passes are: %s", o.after, strings.Join(names, ", "))
	}
	m, err := p.Graph.Module()
	if err != nil {
		return err
	}
	options := planning(o.noFuse)
	options.Trace = func(pass string, result planner.Result) {
		if pass == o.after {
			_, err = fmt.Fprint(out, result)
		}
	}
	inputs.Select(planner.NewFamily(m, options))
	return err
}
