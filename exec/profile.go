package exec

import (
	"context"
	"slices"
	"time"

	"github.com/weft/weft/exec/internal/backend"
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
	// Loops are in the order in which they start.
	Loops []LoopProfile
}

// LoopProfile describes a loop.
type LoopProfile struct {
	Name string
	// Turns is how many it took. For a loop within another, that is in the last turn of the outer one.
	Turns int64
	// Launches is how many each turn takes, apart from those of inner loops. It is 0 within a resident kernel.
	Launches int
}

// KernelProfile describes one launch. If a loop repeats it, Duration and Bytes are those of all its Calls.
type KernelProfile struct {
	Name     string
	Steps    []string
	Stream   int
	Loop     string // the innermost one that repeats it, if any
	Calls    int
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
	launches := map[*planner.Loop]int{}
	for _, at := range o.Intervals {
		k := newKernelProfile(at, o.Bytes)
		if around := o.Plan.LoopsAround(at.Region); len(around) > 0 {
			k.Loop = around[len(around)-1].Name
			launches[around[len(around)-1]]++
		}
		p.Kernels, p.Bytes, p.Span = append(p.Kernels, k), p.Bytes+k.Bytes, max(p.Span, at.End)
	}
	if len(p.Kernels) == 1 {
		p.Streams = 1
	}
	for i, l := range o.Plan.Loops {
		p.Loops = append(p.Loops, LoopProfile{Name: l.Name, Turns: o.Turns[i], Launches: launches[l]})
	}
	return p
}

// newKernelProfile describes a launch, given the bytes of each of the plan's kernels.
func newKernelProfile(at backend.Interval, bytes []int64) KernelProfile {
	p := KernelProfile{Name: at.Name, Calls: at.Calls, Start: at.Start, Duration: at.End - at.Start}
	if at.Name == "" {
		p.Name, p.Stream = at.Kernels[0].Name, at.Kernels[0].Stream
	}
	for _, k := range at.Kernels {
		p.Bytes += bytes[k.ID] * int64(at.Calls)
		for _, step := range k.Steps {
			if !slices.Contains(p.Steps, step) {
				p.Steps = append(p.Steps, step)
			}
		}
	}
	return p
}
