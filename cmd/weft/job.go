package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/files"
	"github.com/weft/weft/internal/fileargs"
	"github.com/weft/weft/internal/hostmem"
	"github.com/weft/weft/internal/safefile"
	"github.com/weft/weft/pipeline"
)

// A job is a pipeline with its device, its parameters and the inputs that the flags give.
type job struct {
	*pipeline.Pipeline
	device *exec.Device
	params fileargs.Params
	data   *fileargs.Data
	random [][]byte // the memory of random inputs, from hostmem

	// An input or an output of more than spillAbove bytes goes to a temporary file in tempDir.
	spillAbove int
	tempDir    string
}

// withJob calls work with the job of a pipeline. Before that, it checks that the files which
// work will write can be written, and are not among those that the job reads: its sources, and the given inputs.
func (f *runFlags) withJob(command *cobra.Command, inputs []string, p *pipeline.Pipeline, toWrite []safefile.File, work func(*job) error) error {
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
	if j.params, err = fileargs.ParseParams(f.settings, p.Params); err != nil {
		return nil, err
	}
	if err := j.params.Complete(p.Params); err != nil {
		return nil, err
	}
	device := f.device
	if device == "auto" { // Its choice waits for the sizes of the data.
		device = "cpu"
	}
	if j.device, err = f.open(command, device); err != nil {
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

func (j *job) bindings() []exec.Binding { return j.data.Bindings(j.params) }
