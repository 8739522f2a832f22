//go:build gorgonia

package driver

import (
	"reflect"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/weft/weft/internal/elem"
)

// gorgonia sends contexts, device memory, streams and plain launches through gorgonia.org/cu.
// The calls that it lacks, such as those for graphs and pinned memory, go to libcuda directly.
type gorgonia struct{ *cuda }

// withBinding returns the Driver that this build uses for c.
func withBinding(c *cuda) Driver { return gorgonia{c} }

// Handle converts between a handle and the type of gorgonia.org/cu that wraps it, and hides it.
func Handle[To, From Context | Stream | Function | cu.CUContext | cu.Stream | cu.Function](from From) To {
	return *(*To)(unsafe.Pointer(&from))
}

// translate gives an error of gorgonia.org/cu, which is a CUresult of a hidden type, the usual form.
func translate(call string, err error) error {
	if code := reflect.ValueOf(err); code.CanInt() {
		return &Error{Call: call, Code: Code(code.Int()), Text: err.Error()}
	}
	return err
}

func (g gorgonia) Enter() error {
	runtime.LockOSThread()
	err := cu.PushCurrentCtx(Handle[cu.CUContext](g.context))
	if err != nil {
		runtime.UnlockOSThread()
	}
	return translate("cuCtxPushCurrent", err)
}

func (gorgonia) Leave() {
	_, _ = cu.PopCurrentCtx() // cannot fail after a push
	runtime.UnlockOSThread()
}

func (gorgonia) Alloc(bytes int64) (Ptr, error) {
	p, err := cu.MemAlloc(bytes)
	return Ptr(p), translate("cuMemAlloc", err)
}

func (gorgonia) Free(p Ptr) error { return translate("cuMemFree", cu.MemFree(cu.DevicePtr(p))) }

func (gorgonia) NewStream() (Stream, error) {
	s, err := cu.MakeStream(cu.NonBlocking)
	return Handle[Stream](s), translate("cuStreamCreate", err)
}

func (gorgonia) DestroyStream(s Stream) error {
	stream := Handle[cu.Stream](s)
	return translate("cuStreamDestroy", stream.Destroy())
}

func (gorgonia) Sync(s Stream) error {
	return translate("cuStreamSynchronize", Handle[cu.Stream](s).Synchronize())
}

// Launch passes the struct as 8-byte words. That library copies 8 bytes for each argument, one after
// another, so the first argument's pointer reaches the whole struct.
func (g gorgonia) Launch(l Launch, s Stream) error {
	if err := g.lib.allowShared(l); err != nil {
		return err
	}
	padded := make([]uint64, (len(l.Args)+7)/8)
	copy(elem.Bytes(padded), l.Args)
	words := make([]unsafe.Pointer, len(padded))
	for i := range padded {
		words[i] = unsafe.Pointer(&padded[i])
	}
	err := Handle[cu.Function](l.Function).Launch(l.Grid, 1, 1, l.Block, 1, 1, l.SharedBytes, Handle[cu.Stream](s), words)
	return translate("cuLaunchKernel", err)
}
