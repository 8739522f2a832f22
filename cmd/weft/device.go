package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/weft/weft/exec"
)

const (
	// minWorkForGPU is the work that takes a CPU about as long as a GPU takes to start, a third of a second.
	minWorkForGPU = 1 << 30
	// bytesPerElement is how much of a file that has not been read yet is taken to be one element.
	bytesPerElement = 4
)

// open opens a device, and says why if auto gives the CPU.
func (f *runFlags) open(command *cobra.Command, name string) (*exec.Device, error) {
	device, err := exec.Open(name, exec.MemoryLimit(f.memoryLimit))
	if errors.Is(err, exec.ErrInvalid) {
		return nil, usageError{err}
	}
	if err == nil && device.Fallback() != nil {
		command.PrintErrln("weft: using the CPU:", device.Fallback())
	}
	return device, err
}

// compile returns the program of a job that runs once. For the device auto, it first moves the job to a GPU, if that can repay its start.
// The choice follows from sizes and never from a clock, so the same command gives the same bits.
func (f *runFlags) compile(command *cobra.Command, j *job) (*exec.Program, error) {
	if f.device == "auto" {
		work, err := j.work()
		if err != nil {
			return nil, err
		}
		if work < minWorkForGPU {
			command.PrintErrln("weft: using the CPU: the job is too small to repay starting a GPU")
		} else if err := f.reopen(command, j); err != nil {
			return nil, err
		}
	}
	return j.device.Compile(j.Graph, compileOptions(f.noFuse)...)
}

// reopen replaces the job's device with the one that the flags name.
func (f *runFlags) reopen(command *cobra.Command, j *job) error {
	device, err := f.open(command, f.device)
	if err != nil {
		return err
	}
	device, j.device = j.device, device
	return device.Close()
}

// work estimates how many elements the job computes.
func (j *job) work() (float64, error) {
	m, err := j.Graph.Module()
	if err != nil {
		return 0, err
	}
	unread := max(len(j.Inputs)-len(j.data.Arrays), 1)
	inputs, err := sizeFlag{}.measure(j.Pipeline, j.data.Arrays, j.params, int(j.data.UnreadBytes())/bytesPerElement/unread)
	return inputs.Work(m), err
}
