package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/pipeline"
)

// A job is a pipeline with its device, its parameters and the inputs that the flags give.
type job struct {
	*pipeline.Pipeline
	device *exec.Device
	params map[string]elem.Scalar
	data   *fileargs.Data
	random [][]byte // the memory of random inputs, from hostmem

	// An input or an output of more than spillAbove bytes goes to a temporary file in tempDir.
	spillAbove int
	tempDir    string
}

// withJob calls work with the job of the pipeline in file. Before that, it checks that the files which
// work will write can be written, and are not among those that the job reads.
func (f *runFlags) withJob(command *cobra.Command, file string, p *pipeline.Pipeline, toWrite []safefile.File, work func(*job) error) error {
	inputs := []string{file}
	for _, source := range f.sources {
		paths, _ := files.Expand(source.Path) // Opening it gives the error again.
		inputs = append(inputs, paths...)
	}
	if err := safefile.Check(toWrite, inputs); err != nil {
		return err
	}
	tempDir := os.TempDir()
	if len(toWrite) > 0 { // The system's folder may be in memory; an output's is more likely on a disk.
		tempDir = filepath.Dir(toWrite[0].Path)
	}
	j, err := f.newJob(command, p, tempDir)
	if err != nil {
		return err
	}
	return errors.Join(work(j), j.close())
}

func (f *runFlags) newJob(command *cobra.Command, p *pipeline.Pipeline, tempDir string) (_ *job, err error) {
	j := &job{Pipeline: p, tempDir: tempDir}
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
	options.SpillAbove, options.TempDir = j.spillAbove, tempDir
	if j.data, err = fileargs.Open(f.sources, j.Inputs, options); err != nil {
		return nil, errors.Join(err, j.device.Close())
	}
	return j, nil
}

// close closes the device first, since it may still be reading the inputs.
func (j *job) close() error {
	err := errors.Join(j.device.Close(), j.data.Close())
	for _, memory := range j.random {
		err = errors.Join(err, hostmem.Free(memory))
	}
	return err
}

func (j *job) bindings() (bindings []exec.Binding) {
	for _, input := range j.Inputs {
		if a, isRead := j.data.Arrays[input.Name]; isRead {
			bindings = append(bindings, exec.BindArray(input.Name, a))
		}
	}
	for name, value := range j.params {
		bindings = append(bindings, exec.BindArray(name, host.ScalarOf(value)))
	}
	return bindings
}
