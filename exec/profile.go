package exec

import (
	"context"
	"slices"
	"time"

	"github.com/weft/weft/exec/internal/fail"
	"github.com/weft/weft/exec/internal/run"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/planner"
)

// Counts says what a warm run did. On a GPU they are counts of the calls made to the driver.
type Counts struct {
	Launches    int // kernels and memsets; each node of a CUDA graph is one
	Waits       int // of the host for the device
	Allocations int
}

// Profile describes a warm run whose inputs are already on the device.
type Profile struct {
	Device Info
	// Plan is the one that ran. The caller must not change it.
	Plan *planner.Plan
	Counts
	Streams int
	Bytes   int64         // the kernels' together
	Time    time.Duration // of a whole call to Run; the median of several

	// Kernels are timed apart from Time, as plain launches in the plan's streams. Span is from the
	// first start to the last end.
	Kernels []KernelProfile
	Span    time.Duration
}

// KernelProfile describes one launch.
type KernelProfile struct {
	Name     string
	Steps    []string
	Stream   int
	Start    time.Duration // after the first kernel's
	Duration time.Duration
	// Bytes is the size of all that it reads and writes. An array whose length never reaches the
	// host counts at the most that it can be.
	Bytes int64
}

// Share returns the part of the device's peak bandwidth that moving bytes in the given time takes,
// or 0 if the peak is unknown.
func (p *Profile) Share(bytes int64, in time.Duration) float64 {
	if p.Device.Bandwidth == 0 || in <= 0 {
		return 0
	}
	return float64(bytes) / in.Seconds() / p.Device.Bandwidth
}

// Run is timed this often, or for this long if that is less.
const (
	timedRuns = 21
	timedFor  = 200 * time.Millisecond
)

// Profile runs the program several times on the same bindings, and describes a warm run.
func (p *Program) Profile(ctx context.Context, bindings ...Binding) (*Profile, error) {
	// A plain run reports errors in the bindings, compiles the kernels and finds the sizes.
	if _, err := p.timeRun(ctx, bindings); err != nil {
		return nil, err
	}
	bindings = slices.Clone(bindings)
	for i := range bindings {
		buffer, err := p.moveToDevice(ctx, &bindings[i])
		if err != nil {
			return nil, public(err)
		}
		if buffer != nil {
			defer buffer.Close()
		}
	}
	observed, err := p.inner.Observe(ctx, innerBindings(bindings))
	if err != nil {
		return nil, public(err)
	}
	profile := newProfile(p.device.Info(), observed)
	var times []time.Duration
	for start := time.Now(); len(times) == 0 || len(times) < timedRuns && time.Since(start) < timedFor; {
		took, err := p.timeRun(ctx, bindings)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	slices.Sort(times)
	profile.Time = times[len(times)/2]
	return profile, nil
}

func (p *Program) timeRun(ctx context.Context, bindings []Binding) (time.Duration, error) {
	start := time.Now()
	result, err := p.Run(ctx, bindings...)
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	return took, result.Close()
}

// moveToDevice has a binding to an array or a list in Go's memory use a new buffer, which it returns.
func (p *Program) moveToDevice(ctx context.Context, binding *Binding) (*run.Buffer, error) {
	b, err := p.inner.Resolve(binding.inner)
	if err != nil || b.Kind != run.FromArray || convert.Axes(b.Array) == 0 {
		return nil, err
	}
	buffer, err := p.device.inner.Upload(ctx, b.Array)
	binding.inner = run.Binding{Kind: run.FromBuffer, Port: b.Port, Buffer: buffer}
	return buffer, fail.About(b.Port.Name, err)
}

func newProfile(device Info, o run.Observation) *Profile {
	p := &Profile{Device: device, Plan: o.Plan, Counts: Counts(o.Counts), Streams: o.Plan.Streams}
	for i, k := range o.Plan.Kernels {
		p.Kernels = append(p.Kernels, KernelProfile{Name: k.Name, Steps: slices.Clone(k.Steps), Stream: k.Stream, Bytes: o.Bytes[i]})
		p.Bytes += o.Bytes[i]
	}
	if len(o.Intervals) < len(p.Kernels) {
		p.joinKernels(o.Intervals[0].Chain)
	}
	for i, at := range o.Intervals {
		p.Kernels[i].Start, p.Kernels[i].Duration = at.Start, at.End-at.Start
		p.Span = max(p.Span, at.End)
	}
	return p
}

// joinKernels describes a run so small that one block ran all its kernels.
func (p *Profile) joinKernels(name string) {
	all := KernelProfile{Name: name, Bytes: p.Bytes}
	for _, k := range p.Kernels {
		for _, step := range k.Steps {
			if !slices.Contains(all.Steps, step) {
				all.Steps = append(all.Steps, step)
			}
		}
	}
	p.Kernels, p.Streams = []KernelProfile{all}, 1
}
