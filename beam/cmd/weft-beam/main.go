// Weft-beam runs a Weft pipeline that is written in YAML on Apache Beam.
//
//	weft-beam PIPELINE --in PARTS [--in TABLE]... [--set NAME=VALUE]... [--out TARGET]... [Beam's flags]
//
// With no --runner it uses Prism, in this process. It prints, as JSON, the outputs that no --out names.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"regexp"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"
	"github.com/dustin/go-humanize"

	weftbeam "github.com/weft/weft/beam"
)

const usage = `usage: weft-beam PIPELINE --in PARTS [--in TABLE]... [--set NAME=VALUE]... [--out TARGET]... [Beam's flags]`

// The exit statuses, as those of weft.
const exitFault, exitUsage = 1, 2

func main() {
	var job weftbeam.Job
	results := register(&job)
	logLevel := flag.String("log_level", "", "have Beam log from this level up: debug, info, warn or error")
	flag.Parse()
	if flag.NArg() > 0 { // Go's flags end at the first other argument.
		job.Name = flag.Arg(0)
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // It exits if it fails.
	}
	beam.Init() // A worker does not return from this.
	if slog.SetDefault(slog.New(slog.DiscardHandler)); *logLevel != "" {
		log.SetupLogging(*logLevel, "text")
	}
	if job.Name == "" || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(exitUsage)
	}
	if err := run(context.Background(), job, *results, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "weft-beam:", causeOf(err))
		os.Exit(exitFault)
	}
}

// register adds the flags that fill in job, and returns the one for the folder that results pass through.
func register(job *weftbeam.Job) (results *string) {
	list := func(name string, values *[]string, help string) {
		flag.Func(name, help, func(text string) error {
			*values = append(*values, text)
			return nil
		})
	}
	list("in", &job.In, "give inputs their data, as in weft run; the first is the file, folder or glob whose rows are cut")
	list("set", &job.Set, "give a parameter its value: NAME=VALUE")
	list("out", &job.Out, "write outputs to a file, as in weft run; rows go to a numbered file for each part")
	flag.StringVar(&job.Device, "device", "auto", "the device that each worker opens, as in weft run")
	flag.Func("memory-limit", "use at most this much of each worker's device, such as 2GiB", func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		if job.MemoryLimit = int64(bytes); err != nil || bytes == 0 || bytes > math.MaxInt64 {
			return errors.New("write a size above zero, such as 512MiB or 2GiB")
		}
		return nil
	})
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, usage)
		flag.PrintDefaults()
	}
	return flag.String("results", os.TempDir(), "a folder that the workers share with this command, for the outputs that it prints")
}

func run(ctx context.Context, job weftbeam.Job, folder string, stdout io.Writer) error {
	text, err := os.ReadFile(job.Name)
	if err != nil {
		return err
	}
	job.YAML = string(text)
	fs, err := filesystem.New(ctx, folder)
	if err != nil {
		return err
	}
	defer fs.Close()

	p, s := beam.NewPipelineWithRoot()
	results, err := weftbeam.Run(ctx, s, job)
	if err != nil {
		return err
	}
	file := strings.TrimSuffix(folder, "/") + "/weft-results-" + rand.Text() + ".json"
	textio.Write(s, file, results)
	if err := beamx.Run(ctx, p); err != nil {
		return err
	}
	if text, err = filesystem.Read(ctx, fs, file); err != nil {
		return fmt.Errorf("the job has ended, but its results are out of reach: pass a shared folder as --results: %w", err)
	}
	_, err = stdout.Write(text)
	if remover, ok := fs.(filesystem.Remover); ok {
		err = errors.Join(err, remover.Remove(ctx, file))
	}
	return err
}

var weftError = regexp.MustCompile(`(?m)\bweft: (.*)$`)

// causeOf returns Weft's own message, if it is somewhere within that of a runner.
func causeOf(err error) string {
	if found := weftError.FindStringSubmatch(err.Error()); found != nil {
		return found[1]
	}
	return err.Error()
}
