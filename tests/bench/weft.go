package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/pipeline"
)

// median returns the median of warm calls, in microseconds. Each call is told which copy of the
// inputs to use, and returns its own time. The last call uses copy 0.
func median(enough time.Duration, call func(side int) (time.Duration, error)) (float64, error) {
	const warmUp, fewest, most = 5 * time.Millisecond, 5, 401
	for start := time.Now(); time.Since(start) < warmUp; {
		for side := range 2 {
			if _, err := call(side); err != nil {
				return 0, err
			}
		}
	}
	var times []time.Duration
	var total time.Duration
	for n := 0; n < fewest || n%2 == 0 || n < most && total < enough; n++ {
		elapsed, err := call(n & 1)
		if err != nil {
			return 0, err
		}
		times, total = append(times, elapsed), total+elapsed
	}
	return float64(middle(times)) / float64(time.Microsecond), nil
}

// memo computes the value for each key once, even for concurrent callers.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}

// drain forgets every value, and returns those that were computed without an error.
func (m *memo[V]) drain() (values []V) {
	for _, once := range m.values.Range {
		if v, err := once.(func() (V, error))(); err == nil {
			values = append(values, v)
		}
	}
	m.values.Clear()
	return values
}

// engine runs cases through Weft's public API.
type engine struct {
	device   *exec.Device
	programs memo[*exec.Program]
	buffers  memo[*exec.Buffer]
}

// program returns the case's program for weft, weft_unfused or weft_go. One serves all of a workload's sizes.
func (e *engine) program(c *benchCase, who string) (*exec.Program, error) {
	document := c.document()
	return e.programs.get(who+document, func() (*exec.Program, error) {
		if who == inGo {
			return e.device.Compile(c.build())
		}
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

// joined returns an array or a list for each of the case's ports.
func (c *benchCase) joined(in arrays) (all arrays) {
	for _, port := range c.ports {
		depth := len(port.recipes) - 1
		a := in[depth]
		for _, level := range in[:depth] {
			a.Shape, a.Offsets = nil, append(a.Offsets, level.Values)
		}
		all, in = append(all, a), in[depth+1:]
	}
	return all
}

// upload binds one side's copy of the inputs on the device, where cases share it until release.
func (e *engine) upload(ctx context.Context, c *benchCase, in arrays, side int) (bindings []exec.Binding, err error) {
	for i, a := range c.joined(in) {
		port := c.ports[i]
		buffer, err := e.buffers.get(fmt.Sprint(side, a.Shape, port.recipes), func() (*exec.Buffer, error) {
			return e.device.Upload(ctx, a)
		})
		if err != nil {
			return nil, err
		}
		bindings = append(bindings, exec.BindBuffer(port.name, buffer))
	}
	return bindings, nil
}

// release hands back the memory of the inputs and of the runs so far.
func (e *engine) release() error {
	for _, buffer := range e.buffers.drain() {
		buffer.Close()
	}
	return e.device.Trim()
}

func (e *engine) run(ctx context.Context, c *benchCase, who string, bindings []exec.Binding) (*exec.Result, error) {
	program, err := e.program(c, who)
	if err != nil {
		return nil, err
	}
	return program.Run(ctx, bindings...)
}

// compile runs the case once for each of whom, so that its kernels are ready.
func (e *engine) compile(ctx context.Context, c *benchCase, in arrays, whom []string) error {
	bindings, err := e.upload(ctx, c, in, 0)
	if err != nil {
		return err
	}
	for _, who := range whom {
		result, err := e.run(ctx, c, who, bindings)
		if err != nil {
			return err
		}
		result.Close()
	}
	return nil
}

// expect returns the right results: those of the case's loop, or else the engine's own.
func (e *engine) expect(ctx context.Context, c *benchCase, in arrays) (want arrays, err error) {
	if c.loop != nil {
		return c.loop(in), nil
	}
	var bindings []exec.Binding
	for i, a := range c.joined(in) {
		bindings = append(bindings, exec.BindArray(c.ports[i].name, a))
	}
	result, err := e.run(ctx, c, weft, bindings)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	for _, name := range result.Names() {
		a, err := result.Array(name)
		if err != nil {
			return nil, err
		}
		want = append(want, sharingOffsets(a, in))
	}
	return want, nil
}

// time returns the case's time, if the last of the timed results is right.
func (e *engine) time(ctx context.Context, c *benchCase, who string, sides [2][]exec.Binding, want arrays) (float64, error) {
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
	microseconds, err := median(c.patience(), func(side int) (time.Duration, error) {
		closeLast()
		start := time.Now()
		last, err = program.Run(ctx, sides[side]...)
		return time.Since(start), err
	})
	if err != nil {
		return 0, err
	}
	return microseconds, verify(last, want, c.slack)
}

func verify(result *exec.Result, want arrays, slack float64) error {
	for i, name := range result.Names() {
		got, err := result.Array(name)
		if err != nil {
			return err
		}
		if err := compare(got, want[i], slack); err != nil {
			return fmt.Errorf("%s is wrong: %w", name, err)
		}
	}
	return nil
}
