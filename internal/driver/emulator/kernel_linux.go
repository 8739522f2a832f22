package emulator

import (
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/weft/weft/internal/driver"
)

const (
	maxThreads  = 1024
	maxArgBytes = 4096
)

// launchFunc is emulator_launch of cpp/grid.h.
type launchFunc func(kernel uintptr, blocks, threads uint32, dynamicShared int, args []byte, argBytes int, seed uint64, seconds int32, r *report) bool

// report has the layout of Failure in cpp/failure.h.
type report struct {
	address driver.Ptr
	text    [504]byte
}

// launching lets one kernel run at a time in the process, which has one set of signal handlers.
var launching sync.Mutex

var loadRuntime = sync.OnceValues(func() (launchFunc, error) {
	path, err := build(runtimeSource, runtimeFlags)
	if err != nil {
		return nil, err
	}
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, fmt.Errorf("emulator: %w", err)
	}
	var launch launchFunc
	purego.RegisterLibFunc(&launch, library, "emulator_launch")
	return launch, nil
})

// kernel is a loaded module and its one function, which share a handle.
type kernel struct {
	name        string
	library     uintptr
	description uintptr // a Kernel of cpp/abi.h
}

// openKernel loads a private copy of image.
func openKernel(image []byte, name string) (*kernel, error) {
	file, err := os.CreateTemp("", "weft-kernel-*.so")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(image)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	library, err := purego.Dlopen(file.Name(), purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	description, err := purego.Dlsym(library, "emulated_"+name)
	if err != nil {
		return nil, errors.Join(err, purego.Dlclose(library))
	}
	return &kernel{name: name, library: library, description: description}, nil
}

func (d *device) Load(image []byte, name string) (driver.Module, driver.Function, error) {
	k, err := openKernel(image, name)
	if err != nil {
		return 0, 0, &driver.Error{Call: "Load", Code: driver.InvalidImage, Text: err.Error()}
	}
	module, err := create(d, "Load", d.kernels, k)
	if err != nil {
		return 0, 0, errors.Join(err, purego.Dlclose(k.library))
	}
	return module, driver.Function(module), nil
}

func (d *device) Unload(m driver.Module) error {
	return d.do("Unload", func() *driver.Error {
		k, ok := d.kernels[m]
		if !ok {
			return invalid("no such module")
		}
		delete(d.kernels, m)
		if err := purego.Dlclose(k.library); err != nil {
			return invalid("%v", err)
		}
		return nil
	})
}

func (d *device) Launch(l driver.Launch, s driver.Stream) error {
	return d.queue("Launch", s, func() *driver.Error { return d.run(l) })
}

func (d *device) check(l driver.Launch) *driver.Error {
	switch {
	case d.kernels[driver.Module(l.Function)] == nil:
		return invalid("no such function")
	case l.Grid < 1 || l.Grid > math.MaxInt32 || l.Block < 1 || l.Block > maxThreads:
		return invalid("a grid of %d blocks of %d threads", l.Grid, l.Block)
	case len(l.Args) > maxArgBytes:
		return invalid("%d bytes of arguments", len(l.Args))
	}
	return nil
}

func (d *device) run(l driver.Launch) *driver.Error {
	if err := d.check(l); err != nil {
		return err
	}
	k := d.kernels[driver.Module(l.Function)]
	var r report
	launching.Lock()
	finished := d.launch(k.description, uint32(l.Grid), uint32(l.Block), l.SharedBytes, l.Args, len(l.Args),
		d.random.Uint64(), int32(math.Ceil(d.timeLimit.Seconds())), &r)
	launching.Unlock()

	problem := d.strayWrite()
	if !finished {
		problem = unix.ByteSliceToString(r.text[:]) + d.locate(r.address)
	}
	if problem == "" {
		return nil
	}
	return failure(driver.IllegalAddress, "kernel %s: %s", k.name, problem)
}
