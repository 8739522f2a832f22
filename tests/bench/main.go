// Bench times Weft beside its peers and the hardware's floor, and reports which speed targets hold.
// See README.md.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/exec"
)

func main() {
	if newCommand().Execute() != nil {
		os.Exit(1)
	}
}

// largestOnCPU leaves out the listed sizes that would take a CPU minutes and tens of gigabytes.
const largestOnCPU = 1 << 24

type options struct {
	selection
	device, command, cub, python string
	whom                         []string
	kernels                      bool
}

func newCommand() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:          "bench",
		Short:        "Print rows of workload, size, who and microseconds",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE:         func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	root.CompletionOptions.DisableDefaultCmd = true
	o.addFlags(root)
	flags := root.Flags()
	flags.StringVar(&o.device, "device", "auto", "auto, cpu or cuda")
	flags.StringSliceVar(&o.whom, "who", nil, "whom to time (default all that suit the device)")
	flags.StringVar(&o.command, "weft", "build/weft", "the weft command")
	flags.StringVar(&o.cub, "cub", "build/peers/cub", "the CUB peer, which also measures the floor")
	flags.StringVar(&o.python, "python", "python3", "the interpreter for the other peers")
	flags.BoolVar(&o.kernels, "kernels", false, "also print the time of each of Weft's kernels, as comments")
	root.AddCommand(casesCommand(), pipelineCommand(), reportCommand(), tablesCommand())
	return root
}

func (sel *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&sel.workloads, "workload", []string{primitives, pipelines},
		"names, patterns such as 'argmin_*', or the families primitives, pipelines, jobs, tpch and survey")
	flags.StringSliceVar(&sel.sizes, "size", []string{"*"}, "listed sizes, patterns such as '2^26_*', or others such as 1000003")
}

func (o *options) run(cmd *cobra.Command) error {
	device, err := exec.Open(o.device)
	if err != nil {
		return err
	}
	defer device.Close()

	kind, usual := "cuda", slices.Concat([]string{weft, unfused, inGo, command, floor}, gpuPeers)
	if device.Info().Arch == 0 {
		kind, usual = "cpu", slices.Concat([]string{weft, unfused, inGo, command, loop, duckDB}, cpuPeers)
		if !cmd.Flags().Changed("size") {
			o.largest = largestOnCPU
		}
	}
	if o.whom == nil {
		o.whom = usual
	}
	for _, who := range o.whom {
		if !slices.Contains(usual, who) && who != "torch" { // The CPU's targets leave PyTorch out, so there it is timed only on request.
			return fmt.Errorf("on %v, --who takes %s, and not %q", device, strings.Join(usual, ", "), who)
		}
	}
	cases, err := o.cases()
	if err != nil {
		return err
	}
	cpu, err := exec.Open("cpu")
	if err != nil {
		return err
	}
	defer cpu.Close()
	r := runner{
		engine:  engine{device: device},
		cpu:     engine{device: cpu},
		command: o.command,
		peers:   peers{cub: o.cub, python: o.python, device: kind, log: cmd.ErrOrStderr()},
		whom:    o.whom,
		kernels: o.kernels,
		out:     cmd.OutOrStdout(),
		log:     cmd.ErrOrStderr(),
	}
	return r.run(cmd.Context(), cases)
}

func casesCommand() *cobra.Command {
	var sel selection
	cmd := &cobra.Command{
		Use:   "cases",
		Short: "Print the cases as the CUB peer reads them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cases, err := sel.cases()
			if err != nil {
				return err
			}
			lines, err := peerLines(cmd.Context(), nil, cases, "cub") // its workloads all have loops, and need no engine
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), lines)
			}
			return err
		},
	}
	sel.addFlags(cmd)
	return cmd
}

func pipelineCommand() *cobra.Command {
	var sel selection
	cmd := &cobra.Command{
		Use:   "pipeline",
		Short: "Print the pipeline of the first case, for weft explain",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cases, err := sel.cases()
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), cases[0].document())
			}
			return err
		},
	}
	sel.addFlags(cmd)
	return cmd
}

func reportCommand() *cobra.Command {
	var page string
	cmd := &cobra.Command{
		Use:   "report ROWS...",
		Short: "Print the ratios, and which targets hold. Rows that repeat give their median",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			r, err := readReport(files)
			if err != nil {
				return err
			}
			if page != "" {
				return r.publish(page)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), r.markdown(""))
			return err
		},
	}
	cmd.Flags().StringVar(&page, "page", "", "write this Markdown file instead, and a plot of the same name as SVG")
	return cmd
}
