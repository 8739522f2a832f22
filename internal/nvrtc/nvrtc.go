// Package nvrtc compiles CUDA source with NVIDIA's run-time compiler, and keeps the results on disk.
// It needs no GPU and no driver.
package nvrtc

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/weft/weft/internal/dl"
)

// invalidOption is the nvrtcResult for, among other things, an unknown architecture.
const invalidOption = 5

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
	lib, err := libnvrtc()
	if err != nil {
		return nil, err
	}
	var program uintptr
	result := lib.create.Call(uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(dl.CString(source))),
		uintptr(unsafe.Pointer(dl.CString("weft.cu"))), 0, 0, 0)
	if err := lib.check(result); err != nil {
		return nil, err
	}
	defer func() { lib.destroy.Call(uintptr(unsafe.Pointer(&program))) }()

	var flags []*byte
	for _, option := range options(arch) {
		flags = append(flags, dl.CString(option))
	}
	result = lib.compile.Call(program, uintptr(len(flags)), uintptr(unsafe.Pointer(&flags[0])))
	if int32(result) == invalidOption {
		return nil, fmt.Errorf("this NVRTC cannot compile for sm_%d: install one that supports that GPU", arch)
	}
	if err := lib.check(result); err != nil {
		log, _ := lib.fetch(program, lib.logSize, lib.log)
		return nil, fmt.Errorf("%w\n%s", err, strings.TrimRight(string(log), "\x00\n"))
	}
	return lib.fetch(program, lib.imageSize, lib.image)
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
