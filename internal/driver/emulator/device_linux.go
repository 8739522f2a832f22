package emulator

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/weft/weft/internal/driver"
)

const memoryBytes = 4 << 30

// device implements driver.Driver. Its lock is held for the whole of each call.
type device struct {
	launch    launchFunc
	timeLimit time.Duration

	mu        sync.Mutex
	random    *rand.Rand
	entered   map[int]int // for each thread, how deep its calls to Enter nest
	handles   uintptr     // the last one given out
	regions   []*region
	used      int64
	kernels   map[driver.Module]*kernel
	streams   map[driver.Stream]bool
	events    map[driver.Event]time.Time
	graphs    map[*graph]bool
	graveyard [][]byte
}

// New returns an emulated device of compute capability 9.0, which loads images from [Compile].
// It refuses calls made outside Enter and Leave, and its Close reports whatever was not released.
func New(o Options) (driver.Driver, error) {
	launch, err := loadRuntime()
	if err != nil {
		return nil, err
	}
	return &device{
		launch:    launch,
		timeLimit: cmp.Or(o.TimeLimit, 2*time.Minute),
		random:    rand.New(rand.NewPCG(o.Seed, 0)),
		entered:   map[int]int{},
		kernels:   map[driver.Module]*kernel{},
		streams:   map[driver.Stream]bool{},
		events:    map[driver.Event]time.Time{},
		graphs:    map[*graph]bool{},
	}, nil
}

func (*device) Info() driver.Info {
	return driver.Info{
		Name: "Emulator", Arch: 90, Multiprocessors: 4, Memory: memoryBytes, Bandwidth: 1e9, DriverVersion: 13000,
		Limits: driver.Limits{
			ThreadsPerSM: 2048, BlocksPerSM: 32, RegistersPerSM: 64 << 10, SharedMemoryPerSM: 228 << 10,
			L2Cache: 50 << 20,
		},
	}
}

func (d *device) Enter() error {
	runtime.LockOSThread()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entered[unix.Gettid()]++
	return nil
}

func (d *device) Leave() {
	defer runtime.UnlockOSThread()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entered[unix.Gettid()]--
}

func (d *device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bury(0)
	if len(d.regions)+len(d.kernels)+len(d.streams)+len(d.events)+len(d.graphs) == 0 {
		return nil
	}
	return fmt.Errorf("emulator: leaked %d allocations, %d modules, %d streams, %d events and %d graphs",
		len(d.regions), len(d.kernels), len(d.streams), len(d.events), len(d.graphs))
}

// do runs the body of a call under the lock, and gives its error the call's name.
func (d *device) do(call string, body func() *driver.Error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := invalid("called outside Enter and Leave")
	if d.entered[unix.Gettid()] > 0 {
		err = body()
	}
	if err == nil {
		return nil
	}
	err.Call = call
	return err
}

// queue is do for a call that puts work in a stream.
func (d *device) queue(call string, s driver.Stream, body func() *driver.Error) error {
	return d.do(call, func() *driver.Error {
		if s != 0 && !d.streams[s] {
			return invalid("no such stream")
		}
		return body()
	})
}

// create is do for a call that makes a handle and records it in table.
func create[H ~uintptr, V any](d *device, call string, table map[H]V, value V) (H, error) {
	var handle H
	err := d.do(call, func() *driver.Error {
		d.handles++
		handle = H(d.handles)
		table[handle] = value
		return nil
	})
	return handle, err
}

// destroy is do for a call that removes a handle from table.
func destroy[H comparable, V any](d *device, call string, table map[H]V, handle H) error {
	return d.do(call, func() *driver.Error {
		if _, ok := table[handle]; !ok {
			return invalid("no such handle")
		}
		delete(table, handle)
		return nil
	})
}

func failure(code driver.Code, format string, values ...any) *driver.Error {
	return &driver.Error{Code: code, Text: fmt.Sprintf(format, values...)}
}

func invalid(format string, values ...any) *driver.Error {
	return failure(driver.InvalidValue, format, values...)
}
