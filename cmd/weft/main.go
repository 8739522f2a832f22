// Weft runs, explains and profiles pipelines that are written in YAML.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	exitDone  = 0
	exitFault = 1 // in a pipeline, a file or the data
	exitUsage = 2
)

func main() { os.Exit(execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

// usageError is a mistake in the command line that only shows once the command has begun.
type usageError struct{ error }

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "weft",
		Short: "Run array pipelines as fused kernels, on a GPU or the CPU",
		Long: "Weft runs pipelines of maps, scans, filters and reductions in as few launches as they allow.\n\n" +
			"The exit status is 0 when done, 1 for a fault in a pipeline, a file or the data, and 2 for wrong usage.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Whatever cobra refuses before a command begins is wrong usage.
	begun := false
	for _, command := range []*cobra.Command{
		runCommand(), explainCommand(), profileCommand(), checkCommand(), precompileCommand(),
		devicesCommand(), opsCommand(), schemaCommand(), versionCommand(),
	} {
		action := command.RunE
		command.RunE = func(cmd *cobra.Command, args []string) error {
			begun = true
			return action(cmd, args)
		}
		root.AddCommand(command)
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	fmt.Fprintln(stderr, "weft:", err)
	if _, isUsage := errors.AsType[usageError](err); begun && !isUsage {
		return exitFault
	}
	fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	return exitUsage
}

// onPipelines makes command take the file of one pipeline, or those of several.
func onPipelines(command *cobra.Command, several bool) *cobra.Command {
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return errors.New("name the pipeline's YAML file")
		case len(args) > 1 && !several:
			return fmt.Errorf("unexpected argument %q after the pipeline", args[1])
		}
		return nil
	}
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	return command
}
