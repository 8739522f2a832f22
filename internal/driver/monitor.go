package driver

import (
	"sync"
	"time"
)

// Counts says what went through a Monitor.
type Counts struct {
	Calls       int // all that can fail
	Launches    int // kernels and memsets; each node of a graph is one
	Waits       int
	Allocations int // of device or pinned memory
	Copies      int // to, from or within the device
	Updates     int // of graph nodes
	Live        int // objects made and not yet released, entries into the context included
}

// Monitor is a Driver that counts the calls to another, and can make one of them fail.
type Monitor struct {
	inner Driver

	mu      sync.Mutex
	counts  Counts
	failAt  int
	failure Code
}

// Watch returns a Monitor of d.
func Watch(d Driver) *Monitor { return &Monitor{inner: d} }

// Counts returns the counts so far.
func (m *Monitor) Counts() Counts {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.counts
}

// Fail makes the nth call from now, counting from 1, fail with code. A call that releases an
// object still releases it, since no caller could do anything else about that.
func (m *Monitor) Fail(n int, code Code) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failAt, m.failure = m.counts.Calls+n, code
}

func (m *Monitor) add(counter *int, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	*counter += n
}

// admit counts a call, and returns the failure that was planned for it.
func (m *Monitor) admit(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counts.Calls++; m.counts.Calls == m.failAt {
		return &Error{Call: name, Code: m.failure, Text: "injected failure"}
	}
	return nil
}

// do makes a call, unless it is to fail, and then adds 1 to each counter.
func (m *Monitor) do(name string, call func() error, counters ...*int) error {
	if err := m.admit(name); err != nil {
		return err
	}
	if err := call(); err != nil {
		return err
	}
	for _, counter := range counters {
		m.add(counter, 1)
	}
	return nil
}

func obtain[T any](m *Monitor, name string, call func() (T, error), counters ...*int) (result T, err error) {
	err = m.do(name, func() error { result, err = call(); return err }, counters...)
	return result, err
}

// released counts a call that has released an object, or failed to with err.
func (m *Monitor) released(name string, err error) error {
	if err != nil {
		return err
	}
	m.add(&m.counts.Live, -1)
	return m.admit(name)
}

// Info implements Driver.
func (m *Monitor) Info() Info { return m.inner.Info() }

// Enter implements Driver.
func (m *Monitor) Enter() error { return m.do("Enter", m.inner.Enter, &m.counts.Live) }

// Leave implements Driver.
func (m *Monitor) Leave() {
	m.inner.Leave()
	m.add(&m.counts.Live, -1)
}

// Close implements Driver.
func (m *Monitor) Close() error { return m.inner.Close() }

// Alloc implements Driver.
func (m *Monitor) Alloc(bytes int64) (Ptr, error) {
	alloc := func() (Ptr, error) { return m.inner.Alloc(bytes) }
	return obtain(m, "Alloc", alloc, &m.counts.Allocations, &m.counts.Live)
}

// Free implements Driver.
func (m *Monitor) Free(p Ptr) error { return m.released("Free", m.inner.Free(p)) }

// AllocHost implements Driver.
func (m *Monitor) AllocHost(bytes int) ([]byte, error) {
	alloc := func() ([]byte, error) { return m.inner.AllocHost(bytes) }
	return obtain(m, "AllocHost", alloc, &m.counts.Allocations, &m.counts.Live)
}

// FreeHost implements Driver.
func (m *Monitor) FreeHost(b []byte) error { return m.released("FreeHost", m.inner.FreeHost(b)) }

// Owns implements Driver.
func (m *Monitor) Owns(p Ptr) bool { return m.inner.Owns(p) }

// Upload implements Driver.
func (m *Monitor) Upload(dst Ptr, src []byte, s Stream) error {
	return m.do("Upload", func() error { return m.inner.Upload(dst, src, s) }, &m.counts.Copies)
}

// Download implements Driver.
func (m *Monitor) Download(dst []byte, src Ptr, s Stream) error {
	return m.do("Download", func() error { return m.inner.Download(dst, src, s) }, &m.counts.Copies)
}

// Copy implements Driver.
func (m *Monitor) Copy(dst, src Ptr, bytes int64, s Stream) error {
	return m.do("Copy", func() error { return m.inner.Copy(dst, src, bytes, s) }, &m.counts.Copies)
}

// Zero implements Driver.
func (m *Monitor) Zero(dst Ptr, bytes int64, s Stream) error {
	return m.do("Zero", func() error { return m.inner.Zero(dst, bytes, s) }, &m.counts.Launches)
}

// Load implements Driver.
func (m *Monitor) Load(image []byte, name string) (module Module, f Function, err error) {
	err = m.do("Load", func() error { module, f, err = m.inner.Load(image, name); return err }, &m.counts.Live)
	return module, f, err
}

// Unload implements Driver.
func (m *Monitor) Unload(module Module) error { return m.released("Unload", m.inner.Unload(module)) }

// Launch implements Driver.
func (m *Monitor) Launch(l Launch, s Stream) error {
	return m.do("Launch", func() error { return m.inner.Launch(l, s) }, &m.counts.Launches)
}

// NewGraph implements Driver.
func (m *Monitor) NewGraph(nodes []Node) (Graph, error) {
	g, err := obtain(m, "NewGraph", func() (Graph, error) { return m.inner.NewGraph(nodes) }, &m.counts.Live)
	if err != nil {
		return nil, err
	}
	return &watchedGraph{m, g, len(nodes)}, nil
}

// NewStream implements Driver.
func (m *Monitor) NewStream() (Stream, error) {
	return obtain(m, "NewStream", m.inner.NewStream, &m.counts.Live)
}

// DestroyStream implements Driver.
func (m *Monitor) DestroyStream(s Stream) error {
	return m.released("DestroyStream", m.inner.DestroyStream(s))
}

// Sync implements Driver.
func (m *Monitor) Sync(s Stream) error {
	return m.do("Sync", func() error { return m.inner.Sync(s) }, &m.counts.Waits)
}

// Idle implements Driver.
func (m *Monitor) Idle(s Stream) (bool, error) {
	return obtain(m, "Idle", func() (bool, error) { return m.inner.Idle(s) })
}

// NewEvent implements Driver.
func (m *Monitor) NewEvent() (Event, error) {
	return obtain(m, "NewEvent", m.inner.NewEvent, &m.counts.Live)
}

// DestroyEvent implements Driver.
func (m *Monitor) DestroyEvent(e Event) error {
	return m.released("DestroyEvent", m.inner.DestroyEvent(e))
}

// Record implements Driver.
func (m *Monitor) Record(e Event, s Stream) error {
	return m.do("Record", func() error { return m.inner.Record(e, s) })
}

// After implements Driver.
func (m *Monitor) After(s Stream, e Event) error {
	return m.do("After", func() error { return m.inner.After(s, e) })
}

// Elapsed implements Driver.
func (m *Monitor) Elapsed(start, end Event) (time.Duration, error) {
	return obtain(m, "Elapsed", func() (time.Duration, error) { return m.inner.Elapsed(start, end) })
}

type watchedGraph struct {
	m     *Monitor
	inner Graph
	nodes int
}

func (g *watchedGraph) Update(node int, l Launch) error {
	return g.m.do("Update", func() error { return g.inner.Update(node, l) }, &g.m.counts.Updates)
}

func (g *watchedGraph) Launch(s Stream) error {
	err := g.m.do("LaunchGraph", func() error { return g.inner.Launch(s) })
	if err == nil {
		g.m.add(&g.m.counts.Launches, g.nodes)
	}
	return err
}

func (g *watchedGraph) Destroy() error { return g.m.released("DestroyGraph", g.inner.Destroy()) }
