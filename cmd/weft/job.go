package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/fileargs"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/pipeline"
)

// A job is a pipeline with its device, its parameters and as much data as the flags give.
type job struct {
	*pipeline.Pipeline
	device *exec.Device
	params map[string]elem.Scalar
	data   *fileargs.Data
	// spillAbove is the size in bytes from which an input or an output goes to a temporary file.
	spillAbove int
}

// carryOut does work on the job of the pipeline in file, and then writes the results. Those that
// could not be written are refused before the work begins.
func (f *runFlags) carryOut(command *cobra.Command, file string, p *pipeline.Pipeline, results []safefile.File, work func(*job) error) error {
	inputs := []string{file}
	for _, source := range f.sources {
		inputs = append(inputs, source.Path)
	}
	if err := safefile.Check(results, inputs); err != nil {
		return err
	}
	j, err := f.newJob(command, p, spoolPath(results))
	if err != nil {
		return err
	}
	if err := errors.Join(work(j), j.close()); err != nil {
		return err
	}
	// From here an interrupt must not end the process at once, or it would leave drafts behind.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return safefile.WriteAll(ctx, results)
}

// spoolPath returns the folder for temporary files. That of a result is more surely on a disk than the system's.
func spoolPath(results []safefile.File) string {
	if len(results) == 0 {
		return os.TempDir()
	}
	return filepath.Dir(results[0].Path)
}

func (f *runFlags) newJob(command *cobra.Command, p *pipeline.Pipeline, spoolIn string) (_ *job, err error) {
	j := &job{Pipeline: p}
	if j.params, err = f.params(p); err != nil {
		return nil, err
	}
	for _, param := range p.Params {
		if _, ok := j.params[param.Name]; !ok {
			return nil, fmt.Errorf("parameter %s has no value: pass --set %[1]s=VALUE", param.Name)
		}
	}
	if j.device, err = f.open(command); err != nil {
		return nil, err
	}
	const spillShare = 32 // of the memory, for each column
	j.spillAbove = max(int(min(j.device.Usage().Limit, hostmem.Total())/spillShare), 1)
	options := f.reading
	options.SpillAbove, options.TempDir = j.spillAbove, spoolIn
	if j.data, err = fileargs.Load(f.sources, j.Inputs, options); err != nil {
		return nil, errors.Join(err, j.device.Close())
	}
	return j, nil
}

// close closes the device first, since it may still be reading the files.
func (j *job) close() error { return errors.Join(j.device.Close(), j.data.Close()) }

func (j *job) bindings() (bindings []exec.Binding) {
	for _, input := range j.Inputs {
		bindings = append(bindings, exec.BindArray(input.Name, j.data.Arrays[input.Name]))
	}
	for name, value := range j.params {
		bindings = append(bindings, exec.BindArray(name, exec.Array{Values: host.Vector{Type: value.Type, Data: value.Bytes()}}))
	}
	return bindings
}
