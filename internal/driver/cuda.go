package driver

import (
	"errors"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"github.com/weft/weft/internal/dl"
)

// Flags and attributes from cuda.h.
const (
	hostPortableAndMapped = 0x1 | 0x2
	streamNonBlocking     = 0x1
	pointerDeviceOrdinal  = 9
	maxDynamicSharedBytes = 8
)

// cuda is the Driver over libcuda.
type cuda struct {
	lib     *library
	info    Info
	context Context
	primary bool // the context was retained here, and is released by Close
}

func (c *cuda) Info() Info { return c.info }

func (c *cuda) Enter() error {
	runtime.LockOSThread()
	err := c.lib.quick(c.lib.push, uintptr(c.context), 0, 0)
	if err != nil {
		runtime.UnlockOSThread()
	}
	return err
}

func (c *cuda) Leave() {
	c.lib.pop.Quick(0, 0, 0) // cannot fail after a push
	runtime.UnlockOSThread()
}

func (c *cuda) Close() error {
	if !c.primary {
		return nil
	}
	return c.lib.call(c.lib.release, uintptr(c.info.Ordinal))
}

func (c *cuda) Alloc(bytes int64) (Ptr, error) {
	return get[Ptr](c.lib, c.lib.alloc, uintptr(bytes), 0)
}

func (c *cuda) Free(p Ptr) error { return c.lib.call(c.lib.free, uintptr(p)) }

func (c *cuda) AllocHost(bytes int) ([]byte, error) {
	p, err := get[*byte](c.lib, c.lib.allocHost, uintptr(bytes), hostPortableAndMapped)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(p, bytes), nil
}

func (c *cuda) FreeHost(pinned []byte) error {
	return c.lib.call(c.lib.freeHost, uintptr(Address(pinned)))
}

func (c *cuda) Owns(p Ptr) bool {
	ordinal, err := get[int32](c.lib, c.lib.pointerAttribute, pointerDeviceOrdinal, uintptr(p))
	return err == nil && int(ordinal) == c.info.Ordinal
}

func (c *cuda) Upload(dst Ptr, src []byte, s Stream) error {
	return c.lib.call(c.lib.upload, uintptr(dst), uintptr(Address(src)), uintptr(len(src)), uintptr(s))
}

func (c *cuda) Download(dst []byte, src Ptr, s Stream) error {
	return c.lib.call(c.lib.download, uintptr(Address(dst)), uintptr(src), uintptr(len(dst)), uintptr(s))
}

func (c *cuda) Copy(dst, src Ptr, bytes int64, s Stream) error {
	return c.lib.call(c.lib.copy, uintptr(dst), uintptr(src), uintptr(bytes), uintptr(s))
}

func (c *cuda) Zero(dst Ptr, bytes int64, s Stream) error {
	return c.lib.call(c.lib.zero, uintptr(dst), 0, uintptr(bytes), uintptr(s))
}

func (c *cuda) Load(image []byte, name string) (Module, Function, error) {
	var module Module
	err := c.lib.call(c.lib.load, uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&image[0])))
	if errors.Is(err, InvalidImage) || errors.Is(err, NoBinary) {
		err = fmt.Errorf("%w: the driver does not take this kernel; "+
			"update the driver, or install an NVRTC of its CUDA version and empty the kernel cache", err)
	}
	if err != nil {
		return 0, 0, err
	}
	var f Function
	err = c.lib.call(c.lib.function, uintptr(unsafe.Pointer(&f)), uintptr(module), uintptr(unsafe.Pointer(dl.CString(name))))
	if err != nil {
		return 0, 0, errors.Join(err, c.Unload(module))
	}
	return module, f, nil
}

func (c *cuda) Unload(m Module) error { return c.lib.call(c.lib.unload, uintptr(m)) }

func (c *cuda) Launch(l Launch, s Stream) error {
	if err := c.lib.allowShared(l); err != nil {
		return err
	}
	args := unsafe.SliceData(l.Args)
	return c.lib.call(c.lib.launch, uintptr(l.Function), uintptr(l.Grid), 1, 1, uintptr(l.Block), 1, 1,
		uintptr(l.SharedBytes), uintptr(s), uintptr(unsafe.Pointer(&args)), 0)
}

// allowShared raises a function's limit on shared memory, which is 48 KiB at first, to what l asks for.
func (lib *library) allowShared(l Launch) error {
	if l.SharedBytes == 0 {
		return nil
	}
	return lib.quick(lib.setFunctionAttribute, uintptr(l.Function), maxDynamicSharedBytes, uintptr(l.SharedBytes))
}

func (c *cuda) NewStream() (Stream, error) {
	return get[Stream](c.lib, c.lib.newStream, streamNonBlocking, 0)
}

func (c *cuda) DestroyStream(s Stream) error { return c.lib.call(c.lib.destroyStream, uintptr(s)) }

func (c *cuda) Sync(s Stream) error { return c.lib.quick(c.lib.sync, uintptr(s), 0, 0) }

func (c *cuda) Idle(s Stream) (bool, error) {
	result := c.lib.query.Quick(uintptr(s), 0, 0)
	if Code(result) == NotReady {
		return false, nil
	}
	err := c.lib.check(c.lib.query, result)
	return err == nil, err
}

func (c *cuda) NewEvent() (Event, error) { return get[Event](c.lib, c.lib.newEvent, 0, 0) }

func (c *cuda) DestroyEvent(e Event) error { return c.lib.call(c.lib.destroyEvent, uintptr(e)) }

func (c *cuda) Record(e Event, s Stream) error {
	return c.lib.quick(c.lib.record, uintptr(e), uintptr(s), 0)
}

func (c *cuda) After(s Stream, e Event) error {
	return c.lib.quick(c.lib.after, uintptr(s), uintptr(e), 0)
}

func (c *cuda) Elapsed(start, end Event) (time.Duration, error) {
	milliseconds, err := get[float32](c.lib, c.lib.elapsed, uintptr(start), uintptr(end))
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
