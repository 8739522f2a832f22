// Package nvrtc compiles CUDA source with NVIDIA's run-time compiler, and keeps the results on disk.
// It needs no GPU and no driver.
package nvrtc

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/weft/weft/internal/dl"
)

func options(arch int) []string {
	return []string{
		fmt.Sprintf("--gpu-architecture=sm_%d", arch),
		"--std=c++17",
		"--fmad=false", // every operation rounds, as on the CPU
		"-default-device",
		"--device-int128",
	}
}

// Compile returns the CUBIN of source for a compute capability, such as 90 for 9.0.
// It is safe for concurrent use.
func Compile(source string, arch int) ([]byte, error) {
	return Cache("").Compile(source, arch)
}

// compile returns the CUBIN of source, and the compiler's log.
func compile(lib *library, source string, options []string) (image []byte, log string, err error) {
	var program uintptr
	result := lib.create.Call(uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(dl.CString(source))),
		uintptr(unsafe.Pointer(dl.CString("weft.cu"))), 0, 0, 0)
	if err := lib.check(result); err != nil {
		return nil, "", err
	}
	defer func() { lib.destroy.Call(uintptr(unsafe.Pointer(&program))) }()

	var flags []*byte
	for _, option := range options {
		flags = append(flags, dl.CString(option))
	}
	result = lib.compile.Call(program, uintptr(len(flags)), uintptr(unsafe.Pointer(&flags[0])))
	text, _ := lib.fetch(program, lib.logSize, lib.log)
	log = strings.TrimRight(string(text), "\x00\n")
	if err := lib.check(result); err != nil {
		return nil, log, fmt.Errorf("%w\n%s", err, log)
	}
	image, err = lib.fetch(program, lib.imageSize, lib.image)
	return image, log, err
}

// fetch reads one of a program's products, given the functions for its size and its bytes.
func (lib *library) fetch(program uintptr, size, read dl.Func) ([]byte, error) {
	var n uintptr
	if err := lib.check(size.Call(program, uintptr(unsafe.Pointer(&n)))); err != nil {
		return nil, err
	}
	data := make([]byte, n)
	return data, lib.check(read.Call(program, uintptr(unsafe.Pointer(unsafe.SliceData(data)))))
}

func (lib *library) check(result uintptr) error {
	if int32(result) == 0 {
		return nil
	}
	text := lib.errorString.Call(result)
	return fmt.Errorf("NVRTC: %s", dl.GoString(*(**byte)(unsafe.Pointer(&text))))
}
