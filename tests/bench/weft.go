package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/pipeline"
)

// median returns the median of warm calls, in microseconds. Each call is told which copy of the
// inputs to use, and returns its own time. The last call uses copy 0.
func median(call func(side int) (time.Duration, error)) (float64, error) {
	const warmUps, fewest, most, enough = 2, 5, 401, 20 * time.Millisecond
	var times []time.Duration
	var total time.Duration
	for n := -warmUps; n < fewest || n%2 == 0 || n < most && total < enough; n++ {
		elapsed, err := call(n & 1)
		if err != nil {
			return 0, err
		}
		if n >= 0 {
			times, total = append(times, elapsed), total+elapsed
		}
	}
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Microsecond), nil
}

// memo computes the value for each key once, even for concurrent callers.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}

// engine runs cases through Weft's public API.
type engine struct {
	device   *exec.Device
	programs memo[*exec.Program]
}

// program returns the case's program for weft or weft_unfused. One serves all of a workload's sizes.
func (e *engine) program(c *benchCase, who string) (*exec.Program, error) {
	document := c.document()
	return e.programs.get(who+document, func() (*exec.Program, error) {
		p, err := pipeline.Parse(c.name+".yaml", []byte(document))
		if err != nil {
			return nil, err
		}
		if who == unfused {
			return e.device.Compile(p.Graph, exec.Unfused())
		}
		return e.device.Compile(p.Graph)
	})
}

// resident is one copy of a case's inputs on the device.
type resident struct {
	buffers  []*exec.Buffer
	bindings []exec.Binding
}

func (e *engine) upload(ctx context.Context, c *benchCase, in arrays) (*resident, error) {
	r := &resident{}
	for _, port := range c.ports {
		depth := len(port.recipes) - 1
		a := in[depth]
		for _, level := range in[:depth] {
			a.Shape, a.Offsets = nil, append(a.Offsets, level.Values)
		}
		in = in[depth+1:]
		buffer, err := e.device.Upload(ctx, a)
		if err != nil {
			r.close()
			return nil, err
		}
		r.buffers = append(r.buffers, buffer)
		r.bindings = append(r.bindings, exec.BindBuffer(port.name, buffer))
	}
	return r, nil
}

func (r *resident) close() {
	for _, buffer := range r.buffers {
		buffer.Close()
	}
}

// compile runs the case once for each of whom, so that its kernels are ready.
func (e *engine) compile(ctx context.Context, c *benchCase, in arrays, whom []string) error {
	r, err := e.upload(ctx, c, in)
	if err != nil {
		return err
	}
	defer r.close()
	for _, who := range whom {
		program, err := e.program(c, who)
		if err != nil {
			return err
		}
		result, err := program.Run(ctx, r.bindings...)
		if err != nil {
			return err
		}
		result.Close()
	}
	return nil
}

// time returns the case's time, if the last of the timed results is right.
func (e *engine) time(ctx context.Context, c *benchCase, who string, sides [2]*resident, want arrays) (float64, error) {
	program, err := e.program(c, who)
	if err != nil {
		return 0, err
	}
	var last *exec.Result
	closeLast := func() {
		if last != nil {
			last.Close()
		}
	}
	defer closeLast()
	microseconds, err := median(func(side int) (time.Duration, error) {
		closeLast()
		start := time.Now()
		last, err = program.Run(ctx, sides[side].bindings...)
		return time.Since(start), err
	})
	if err != nil {
		return 0, err
	}
	return microseconds, verify(last, want)
}

func verify(result *exec.Result, want arrays) error {
	for i, name := range result.Names() {
		got, err := result.Array(name)
		if err != nil {
			return err
		}
		if err := compare(got, want[i]); err != nil {
			return fmt.Errorf("%s is wrong: %w", name, err)
		}
	}
	return nil
}
