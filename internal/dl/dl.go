// Package dl calls C libraries that are loaded at run time, without cgo.
package dl

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// Library is a loaded shared library. It stays loaded until the process ends.
type Library struct {
	handle uintptr
	err    error
}

// Func is a C function whose arguments are integers or pointers.
type Func struct {
	Name    string
	address uintptr
}

// Open loads the library at path, or by that name from the loader's search path.
func Open(path string) (*Library, error) {
	runtime.LockOSThread() // the loader keeps the reason for a failure in the thread
	defer runtime.UnlockOSThread()
	handle, err := open(path)
	if err != nil {
		return nil, err
	}
	return &Library{handle: handle}, nil
}

// Func finds a function. Check [Library.Err] before calling it.
func (l *Library) Func(name string) Func {
	address, err := symbol(l.handle, name)
	if err != nil && l.err == nil {
		l.err = fmt.Errorf("the library lacks %s", name)
	}
	return Func{name, address}
}

// Optional finds a function that the library may lack: see [Func.Exists].
func (l *Library) Optional(name string) Func {
	address, _ := symbol(l.handle, name)
	return Func{name, address}
}

// Exists reports whether the library has f.
func (f Func) Exists() bool { return f.address != 0 }

// Err names the first function that Func did not find.
func (l *Library) Err() error { return l.err }

// Call calls f. A Go pointer that is converted to uintptr in the call stays valid throughout it.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr { return call(f.address, args) }

var frames = sync.Pool{New: func() any { return new([3]uintptr) }}

// Quick calls a function of up to three arguments and makes no garbage. Any Go memory that they
// point to must be on the heap, and kept alive by the caller.
func (f Func) Quick(a, b, c uintptr) uintptr {
	frame := frames.Get().(*[3]uintptr)
	*frame = [3]uintptr{a, b, c}
	result := call(f.address, frame[:])
	frames.Put(frame)
	return result
}

// CString returns s with a zero byte at its end.
func CString(s string) *byte { return unsafe.StringData(s + "\x00") }

// GoString copies the zero-terminated string at p.
func GoString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
