package exec

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/fusion"
	"github.com/weft/weft/kernels/cuda"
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
	// A plain run reports mistakes in the bindings, compiles the kernels and finds the sizes.
	if _, err := p.timeRun(ctx, bindings); err != nil {
		return nil, err
	}
	bindings = slices.Clone(bindings)
	for i, b := range bindings {
		if b.kind == fromArray && !p.inputNamed[b.name].Values.Scalar() {
			buffer, err := p.device.Upload(ctx, b.array)
			if err != nil {
				return nil, about(b.name, err)
			}
			defer buffer.Close()
			bindings[i] = BindBuffer(b.name, buffer)
		}
	}
	profile, err := p.observe(ctx, bindings)
	if err != nil {
		return nil, err
	}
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

// observe counts and traces a run of its own, which other goroutines' runs do not show up in.
func (p *Program) observe(ctx context.Context, bindings []Binding) (_ *Profile, err error) {
	if !p.gate.enter() {
		return nil, closed("program")
	}
	defer p.gate.leave()
	watched, counts := p.device.backend.watch()
	r, err := p.newRun(watched)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.bind(bindings); err != nil {
		return nil, err
	}
	if _, err := r.execute(ctx); err != nil {
		return nil, err
	}
	cold := counts()
	f, err := r.execute(ctx)
	if err != nil {
		return nil, err
	}
	all := counts()
	warm := Counts{all.Launches - cold.Launches, all.Waits - cold.Waits, all.Allocations - cold.Allocations}
	profile := &Profile{Device: p.device.info, Counts: warm, Streams: f.Streams}
	return profile, profile.trace(ctx, f)
}

func (p *Profile) trace(ctx context.Context, f *frame) error {
	if len(f.Kernels) == 0 {
		return nil
	}
	intervals, err := f.launcher.trace(ctx)
	if err != nil {
		return err
	}
	for _, k := range f.Kernels {
		kernel := KernelProfile{Name: k.Name, Steps: slices.Clone(k.Steps), Stream: k.Stream}
		for _, b := range k.Buffers {
			kernel.Bytes += f.bytesOf(b)
		}
		p.Kernels = append(p.Kernels, kernel)
		p.Bytes += kernel.Bytes
	}
	if len(intervals) < len(p.Kernels) {
		p.joinKernels()
	}
	for i, at := range intervals {
		p.Kernels[i].Start, p.Kernels[i].Duration = at.start, at.end-at.start
		p.Span = max(p.Span, at.end)
	}
	return nil
}

// joinKernels describes a run so small that one block ran all its kernels.
func (p *Profile) joinKernels() {
	all := KernelProfile{Name: cuda.ChainName, Bytes: p.Bytes}
	for _, k := range p.Kernels {
		for _, step := range k.Steps {
			if !slices.Contains(all.Steps, step) {
				all.Steps = append(all.Steps, step)
			}
		}
	}
	p.Kernels, p.Streams = []KernelProfile{all}, 1
}

// bytesOf returns the size of what a buffer held in the last launch, as closely as the host knows.
func (f *frame) bytesOf(b *fusion.Buffer) int64 {
	v := f.vectors[b.ID]
	if f.Results[b.Node.Len] != nil {
		v.len = min(v.len, f.count(f.locate(b.Node.Len)))
	}
	return v.bytes()
}
