package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/pbnjay/memory"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/weft/weft/exec"
)

// runner prints rows. A failure is logged, costs only its own row, and is counted.
type runner struct {
	engine   engine
	cpu      engine // gives the right results of workloads that have no loop
	command  string
	peers    peers
	whom     []string
	kernels  bool // whether to print the time of each kernel
	hardware hardware
	out, log io.Writer
	failures int
}

func (r *runner) run(ctx context.Context, cases []*benchCase) error {
	info := r.engine.device.Info()
	fmt.Fprintf(r.out, "%s%s (%d processors)\n", devicePrefix, info.Model, info.Processors)
	if r.wants(floor) {
		r.measureHardware(ctx)
	}
	if len(r.among(own...)) > 0 {
		for _, batch := range batches(cases, min(int(memory.TotalMemory()/8), int(info.Memory/4))) {
			r.runBatch(ctx, batch)
		}
	}
	for _, who := range r.among(slices.Concat(gpuPeers, cpuPeers)...) {
		lines, err := peerLines(ctx, &r.cpu, cases, who)
		if lines != "" {
			err = r.peers.run(ctx, who, lines, r.emit)
		}
		r.note(err)
	}
	if r.wants(duckDB) {
		r.runDuckDB(ctx, cases)
	}
	if r.failures > 0 {
		return fmt.Errorf("%d failures", r.failures)
	}
	return nil
}

func (r *runner) wants(who string) bool { return slices.Contains(r.whom, who) }

func (r *runner) among(whom ...string) []string {
	return slices.DeleteFunc(slices.Clone(whom), func(who string) bool { return !r.wants(who) })
}

// programsFor returns those for whom the engine times the case.
func (r *runner) programsFor(c *benchCase) []string {
	return slices.DeleteFunc(r.among(weft, unfused, inGo), func(who string) bool { return !c.suits(who) })
}

func (r *runner) emit(measured row) { fmt.Fprintln(r.out, measured) }

func (r *runner) note(err error) {
	if err != nil {
		fmt.Fprintln(r.log, err)
		r.failures++
	}
}

// record prints a row, or notes why there is none.
func (r *runner) record(c *benchCase, who string, microseconds float64, err error) {
	if err != nil {
		r.note(fmt.Errorf("%v, %s: %w", c, who, err))
		return
	}
	r.emit(row{c.name, c.size.name, who, microseconds})
}

func (r *runner) measureHardware(ctx context.Context) {
	var err error
	r.hardware, err = r.peers.measureHardware(ctx)
	r.note(err)
	if err == nil {
		fmt.Fprintf(r.out, "# floor: %.2f µs and %.2f TB/s\n", r.hardware.launch, r.hardware.bandwidth/1e6)
	}
}

// batches cuts cases into runs whose distinct inputs take at most limit bytes, or are of one case.
func batches(cases []*benchCase, limit int) (all [][]*benchCase) {
	var counted map[string]bool
	bytes := 0
	for _, c := range cases {
		for _, in := range c.recipes {
			if !counted[in.String()] {
				bytes += in.bytes()
			}
		}
		// A result is often as large as the inputs, and is never shared.
		if bytes += c.inputBytes() / 2; bytes > limit || all == nil {
			all, counted, bytes = append(all, nil), map[string]bool{}, c.inputBytes()*3/2
		}
		for _, in := range c.recipes {
			counted[in.String()] = true
		}
		all[len(all)-1] = append(all[len(all)-1], c)
	}
	return all
}

// pantry makes each distinct input once.
type pantry struct{ arrays memo[exec.Array] }

func (p *pantry) inputs(c *benchCase) (in arrays) {
	for _, r := range c.recipes {
		a, _ := p.arrays.get(r.String(), func() (exec.Array, error) { return r.generate(), nil })
		in = append(in, a)
	}
	return in
}

// expectation is a case's right results, or the reason why there are none.
type expectation struct {
	want arrays
	err  error
}

// runBatch prepares the cases on all cores, and then times each on a quiet machine.
func (r *runner) runBatch(ctx context.Context, batch []*benchCase) {
	var shared pantry
	expected := r.prepare(ctx, batch, &shared)
	r.note(r.cpu.release())
	for i, c := range batch {
		// No collection then starts while a case is timed, and its results take the memory of the last.
		runtime.GC()
		if err := expected[i].err; err != nil {
			r.note(fmt.Errorf("%v, on the CPU: %w", c, err))
			continue
		}
		r.runCase(ctx, c, shared.inputs(c), expected[i].want)
	}
	r.note(r.engine.release())
}

// prepare makes the inputs and the right results. It also runs cases ahead to compile their kernels,
// as many at once as fit a small share of the device. The largest mostly share the kernels of others.
func (r *runner) prepare(ctx context.Context, batch []*benchCase, shared *pantry) []expectation {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	share := r.engine.device.Info().Memory / 16
	room := semaphore.NewWeighted(share)
	expected := make([]expectation, len(batch))
	for i, c := range batch {
		group.Go(func() error {
			in := shared.inputs(c)
			expected[i].want, expected[i].err = r.cpu.expect(ctx, c, in)
			if bytes := int64(c.inputBytes()); bytes <= share/8 && room.Acquire(ctx, bytes) == nil {
				defer room.Release(bytes)
				// The timed run meets any error again, and reports it.
				_ = r.engine.compile(ctx, c, in, r.programsFor(c))
			}
			return nil
		})
	}
	_ = group.Wait()
	return expected
}

func (r *runner) runCase(ctx context.Context, c *benchCase, in, want arrays) {
	copies := [2]arrays{in, in}
	if c.varies {
		copies[1] = arrays{shorter(in[0])}
	}
	if whom := r.programsFor(c); len(whom) > 0 {
		r.timeWeft(ctx, c, whom, copies, want)
	}
	if r.wants(command) && c.suits(command) {
		microseconds, err := timeCommand(ctx, r.command, r.engine.device.String(), c)
		r.record(c, command, microseconds, err)
	}
	if r.hardware.bandwidth > 0 {
		r.record(c, floor, r.hardware.floor(bytesMoved(c, in, want)), nil)
	}
	if r.wants(loop) && c.suits(loop) {
		r.record(c, loop, timeLoop(c, copies), nil)
	}
}

func (r *runner) timeWeft(ctx context.Context, c *benchCase, whom []string, copies [2]arrays, want arrays) {
	var sides [2][]exec.Binding
	for side, in := range copies {
		var err error
		if sides[side], err = r.engine.upload(ctx, c, in, side); err != nil {
			r.note(fmt.Errorf("%v: %w", c, err))
			return
		}
	}
	for _, who := range whom {
		microseconds, err := r.engine.time(ctx, c, who, sides, want)
		if who == unfused && errors.Is(err, exec.ErrOutOfMemory) {
			// An unfused program stores every step's result, so it can outgrow a device that the case fits.
			fmt.Fprintf(r.out, "# %v does not fit in memory unfused\n", c)
			continue
		}
		r.record(c, who, microseconds, err)
		if r.kernels {
			r.note(r.printKernels(ctx, c, who, sides[0]))
		}
	}
}

func (r *runner) printKernels(ctx context.Context, c *benchCase, who string, bindings []exec.Binding) error {
	program, err := r.engine.program(c, who)
	if err != nil {
		return err
	}
	profile, err := program.Profile(ctx, bindings...)
	if err != nil {
		return err
	}
	for _, k := range profile.Kernels {
		fmt.Fprintf(r.out, "# %10.1f µs  %d × %s %v\n", k.Duration.Seconds()*1e6, k.Calls, k.Name, k.Steps)
	}
	return nil
}

func timeLoop(c *benchCase, copies [2]arrays) float64 {
	copies[1] = slices.Clone(copies[1])
	for i := range copies[1] {
		copies[1][i].Values.Data = slices.Clone(copies[1][i].Values.Data)
	}
	microseconds, _ := median(c.patience(), func(side int) (time.Duration, error) {
		start := time.Now()
		c.loop(copies[side])
		return time.Since(start), nil
	})
	return microseconds
}

// shorter returns a flat array without its last thousandth.
func shorter(a exec.Array) exec.Array {
	n := a.Values.Len() * 999 / 1000
	a.Shape, a.Values.Data = []int{n}, a.Values.Data[:n*a.Values.Type.Size()]
	return a
}

// bytesMoved counts each input read once and each result written once, at its true length.
func bytesMoved(c *benchCase, in, results arrays) int {
	bytes := c.inputBytes()
	if c.reads != nil {
		bytes = c.reads(in)
	}
	for _, v := range written(in, results) {
		bytes += len(v.Data)
	}
	return bytes
}
