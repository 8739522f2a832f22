package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/report"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/nvrtc"
	"github.com/weft/weft/pipeline"
)

// printer returns a command that takes no arguments and only prints.
func printer(name, short string, write func(out io.Writer)) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			write(command.OutOrStdout())
			return nil
		},
	}
}

func devicesCommand() *cobra.Command {
	return printer("devices", "List the CPU and the GPUs", func(out io.Writer) {
		devices, err := exec.Devices()
		for _, device := range devices {
			fmt.Fprintf(out, "%-7s %s\n", device.Name, report.Describe(device))
		}
		if err != nil {
			fmt.Fprintln(out, "\nNo GPU:", err)
		} else if err := nvrtc.Available(); err != nil {
			fmt.Fprintln(out, "\nA GPU can run only kernels that are in the cache:", err)
		}
	})
}

func schemaCommand() *cobra.Command {
	return printer("schema", "Print the JSON Schema of pipelines, for editors", func(out io.Writer) {
		fmt.Fprintf(out, "%s\n", bytes.TrimSpace(pipeline.Schema()))
	})
}

func versionCommand() *cobra.Command {
	return printer("version", "Print the version", func(out io.Writer) { fmt.Fprintln(out, "weft version", version()) })
}

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(info.Main.Version, module)
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func opsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ops [WORD]",
		Short:   "List the operations, each with its meaning and an example",
		Long:    "List the operations, or those with WORD in their family, name or meaning.",
		Example: "  weft ops scan\n  weft ops argmin",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return operationNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error {
			word := strings.Join(args, "")
			list := listOperations(word)
			if list == "" {
				return fmt.Errorf("no operation matches %q%s", word, pipeline.Hint(word))
			}
			_, err := fmt.Fprint(command.OutOrStdout(), list)
			return err
		},
	}
}

func operationNames() (names []string) {
	for _, family := range pipeline.Families() {
		for _, op := range family.Operations {
			names = append(names, op.Name())
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.ContainsAny(name, " [-~") })
}

func listOperations(word string) string {
	var sections []string
	for _, family := range pipeline.Families() {
		var section strings.Builder
		for _, op := range family.Operations {
			if strings.Contains(strings.ToLower(family.Name+"\n"+op.Name()+"\n"+op.Meaning), strings.ToLower(word)) {
				fmt.Fprintf(&section, "  %s\n      %s\n      e.g. %s\n", op.Signature, op.Meaning, op.Example)
			}
		}
		if section.Len() > 0 {
			sections = append(sections, family.Name+"\n"+section.String())
		}
	}
	return strings.Join(sections, "\n")
}
