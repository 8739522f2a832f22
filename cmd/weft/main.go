// Weft runs, explains and profiles pipelines that are written in YAML.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	exitDone   = 0
	exitFault  = 1 // in a pipeline, a file or the data, or a failed write
	exitUsage  = 2
	exitSignal = 128 // plus the number of the signal
)

func main() {
	os.Exit(untilSignal(os.Stderr, func(ctx context.Context) int { return execute(ctx, os.Args[1:], os.Stdout, os.Stderr) }))
}

// checkedWriter keeps its first error, so that no command can miss a failed write to standard output.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.w.Write(p)
	}
	return n, c.err
}

// usageError is a mistake in the command line that is found only after cobra has accepted it.
type usageError struct{ error }

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "weft",
		Short: "Run array pipelines as fused kernels, on a GPU or the CPU",
		Long: "Weft runs pipelines of maps, scans, filters and reductions in as few launches as they allow.\n\n" +
			"The exit status is 0 when done, 1 for a fault in a pipeline, a file or the data, 2 for wrong usage,\n" +
			"and 130 after an interrupt.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(args)
	out := &checkedWriter{w: stdout}
	root.SetOut(out)
	root.SetErr(stderr)

	// Whatever cobra refuses before a command begins is wrong usage.
	begun := false
	for _, command := range []*cobra.Command{
		runCommand(), mergeCommand(), explainCommand(), profileCommand(), checkCommand(), precompileCommand(),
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
	switch err = cmp.Or(err, out.err); {
	case err == nil:
		return exitDone
	case ctx.Err() != nil: // untilSignal reports the cause.
		return exitSignal
	}
	fmt.Fprintln(stderr, "weft:", err)
	if _, isUsage := errors.AsType[usageError](err); out.err != nil || begun && !isUsage {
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
