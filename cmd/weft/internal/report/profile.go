package report

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/weft/weft/exec"
)

// Profile describes a measured run beside the same with fusion off, and the GPU plan of both.
type Profile struct {
	Pipeline string   `json:"pipeline"`
	Device   string   `json:"device"`
	Model    string   `json:"model"`
	Random   []string `json:"random_inputs"`
	Run
	UnfusedLaunches int          `json:"unfused_launches"`
	Unfused         Run          `json:"unfused"`
	Plan            *Explanation `json:"gpu_plan"`

	info exec.Info
}

// Run describes a warm run. On a GPU its counts are those of the calls made to the driver.
type Run struct {
	Launches    int      `json:"launches"`
	HostSyncs   int      `json:"host_syncs"`
	Allocations int      `json:"allocations"`
	Streams     int      `json:"streams"`
	Kernels     []Timing `json:"kernels"`
	Loops       []Turns  `json:"loops,omitempty"`
	Traffic

	span Microseconds
}

// Timing describes one launch in a run.
type Timing struct {
	ID     int          `json:"id"`
	Name   string       `json:"name"`
	Steps  []string     `json:"steps"`
	Stream int          `json:"stream"`
	Start  Microseconds `json:"start_us"`
	// Loop is the innermost one that repeats it. Its traffic is that of all its Calls.
	Loop  string `json:"loop,omitempty"`
	Calls int    `json:"calls"`
	Traffic
}

// Traffic is bytes moved in some time.
type Traffic struct {
	Bytes int64        `json:"bytes_moved"`
	Time  Microseconds `json:"time_us"`
	// Share is the part of the device's peak bandwidth that they reach, or 0 if the peak is unknown.
	Share float64 `json:"bandwidth_share,omitempty"`
}

// Microseconds is a time.
type Microseconds float64

func microseconds(d time.Duration) Microseconds {
	return Microseconds(d) / Microseconds(time.Microsecond)
}

// String returns t to about three digits.
func (t Microseconds) String() string {
	switch {
	case t < 100:
		return fmt.Sprintf("%.1f µs", t)
	case t < 1e3:
		return fmt.Sprintf("%.0f µs", t)
	case t < 1e5:
		return fmt.Sprintf("%.2f ms", t/1e3)
	case t < 1e6:
		return fmt.Sprintf("%.0f ms", t/1e3)
	}
	return fmt.Sprintf("%.2f s", t/1e6)
}

// Rate returns the bandwidth reached, with its share of the peak where that is known.
func (t Traffic) Rate() string {
	if t.Time <= 0 {
		return "-"
	}
	rate := fmt.Sprintf("%.2f GB/s", float64(t.Bytes)/float64(t.Time)/1e3)
	if t.Share > 0 {
		rate += fmt.Sprintf(" (%.0f%% of peak)", 100*t.Share)
	}
	return rate
}

// NewProfile joins two measurements on one device to the plans that they ran. Random names the inputs
// that were made up.
func NewProfile(plan *Explanation, run, unfused *exec.Profile, random []string) *Profile {
	return &Profile{
		Pipeline: plan.Pipeline, Device: run.Device.Name, Model: run.Device.Model, Random: append([]string{}, random...),
		Run: describeRun(run), UnfusedLaunches: unfused.Launches, Unfused: describeRun(unfused), Plan: plan, info: run.Device,
	}
}

func describeRun(p *exec.Profile) Run {
	traffic := func(bytes int64, took time.Duration) Traffic {
		return Traffic{bytes, microseconds(took), p.Share(bytes, took)}
	}
	run := Run{
		Launches: p.Launches, HostSyncs: p.Waits, Allocations: p.Allocations, Streams: p.Streams,
		Kernels: []Timing{}, Traffic: traffic(p.Bytes, p.Time), span: microseconds(p.Span),
	}
	for id, k := range p.Kernels {
		if p.Device.Arch == 0 { // The CPU runs one kernel at a time, whatever streams the plan has.
			k.Stream, run.Streams = 0, 1
		}
		steps := append([]string{}, k.Steps...)
		run.Kernels = append(run.Kernels, Timing{id, k.Name, steps, k.Stream, microseconds(k.Start), k.Loop, k.Calls, traffic(k.Bytes, k.Duration)})
	}
	for _, l := range p.Loops {
		run.Loops = append(run.Loops, Turns(l))
	}
	return run
}

// A side is one of the two runs of a profile, with its plan.
type side struct {
	Title string
	Run
	Plan Plan
}

func (p *Profile) sides() []side {
	return []side{{p.Plan.title(), p.Run, p.Plan.Plan}, {p.Plan.unfused.title(), p.Unfused, p.Plan.unfused}}
}

// WriteJSON writes a report as indented JSON.
func WriteJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// traceEvent is an event of the Trace Event Format, which Perfetto opens.
type traceEvent struct {
	Name     string         `json:"name"`
	Phase    string         `json:"ph"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Start    Microseconds   `json:"ts"`
	Duration Microseconds   `json:"dur"`
	Args     map[string]any `json:"args"`
}

// WriteTrace writes the timeline for Perfetto: a process for each run, and a track for each stream.
func (p *Profile) WriteTrace(w io.Writer) error {
	var events []traceEvent
	label := func(kind string, process, thread int, name string) {
		events = append(events, traceEvent{Name: kind, Phase: "M", Process: process, Thread: thread, Args: map[string]any{"name": name}})
	}
	for i, s := range p.sides() {
		// Perfetto keeps 0 for the idle thread, and takes threads of one number to be the same.
		process, firstThread := i+1, 1+i*p.Streams
		label("process_name", process, 0, fmt.Sprintf("%s on %s", s.Title, p.Device))
		for stream := range s.Streams {
			label("thread_name", process, firstThread+stream, fmt.Sprint("stream ", stream))
		}
		for _, k := range s.Kernels {
			args := map[string]any{"kernel": k.ID, "steps": k.Steps, "bytes_moved": k.Bytes, "bandwidth": k.Rate()}
			events = append(events, traceEvent{k.Name, "X", process, firstThread + k.Stream, k.Start, k.Time, args})
		}
	}
	return WriteJSON(w, map[string]any{"traceEvents": events, "displayTimeUnit": "ns"})
}
