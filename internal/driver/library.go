package driver

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/dl"
)

// library is libcuda. A suffix such as _v2 is the one that cuda.h gives the name.
type library struct {
	init, version, errorString                         dl.Func
	deviceCount, deviceName, deviceMemory, attribute   dl.Func
	retain, release, push, pop, currentDevice          dl.Func
	alloc, free, allocHost, freeHost, pointerAttribute dl.Func
	upload, download, copy, zero                       dl.Func
	load, function, unload, launch                     dl.Func
	setFunctionAttribute                               dl.Func
	newStream, destroyStream, sync, query, after       dl.Func
	newEvent, destroyEvent, record, elapsed            dl.Func
	addEdges                                           dl.Func // missing before CUDA 12.3
	addAnyNode, newCondition, currentContext           dl.Func // only while nodes need these
	newGraph, addNode, instantiate, destroyGraph       dl.Func
	updateNode, launchGraph, destroyInstance           dl.Func
}

const installDriver = "install an NVIDIA driver of version 525 or later"

// libcuda loads and initialises the driver on first use.
var libcuda = sync.OnceValues(func() (*library, error) {
	so, err := dl.Open("libcuda.so.1")
	if err != nil {
		return nil, fmt.Errorf("found no NVIDIA driver (%w): %s", err, installDriver)
	}
	lib := bind(so)
	if err := so.Err(); err != nil {
		return nil, fmt.Errorf("the NVIDIA driver is too old (%w): %s", err, installDriver)
	}
	switch err := lib.call(lib.init, 0); {
	case err == nil:
		return lib, nil
	case errors.Is(err, NoDevice):
		return nil, fmt.Errorf("the NVIDIA driver sees no GPU (%w): check CUDA_VISIBLE_DEVICES and the container's GPUs", err)
	case errors.Is(err, DriverMismatch):
		return nil, fmt.Errorf("libcuda and the kernel module differ in version (%w): reboot, or reinstall the driver", err)
	default:
		return nil, fmt.Errorf("the NVIDIA driver does not start (%w): %s", err, installDriver)
	}
})

func bind(so *dl.Library) *library {
	return &library{
		init:             so.Func("cuInit"),
		version:          so.Func("cuDriverGetVersion"),
		errorString:      so.Func("cuGetErrorString"),
		deviceCount:      so.Func("cuDeviceGetCount"),
		deviceName:       so.Func("cuDeviceGetName"),
		deviceMemory:     so.Func("cuDeviceTotalMem_v2"),
		attribute:        so.Func("cuDeviceGetAttribute"),
		retain:           so.Func("cuDevicePrimaryCtxRetain"),
		release:          so.Func("cuDevicePrimaryCtxRelease_v2"),
		push:             so.Func("cuCtxPushCurrent_v2"),
		pop:              so.Func("cuCtxPopCurrent_v2"),
		currentDevice:    so.Func("cuCtxGetDevice"),
		alloc:            so.Func("cuMemAlloc_v2"),
		free:             so.Func("cuMemFree_v2"),
		allocHost:        so.Func("cuMemHostAlloc"),
		freeHost:         so.Func("cuMemFreeHost"),
		pointerAttribute: so.Func("cuPointerGetAttribute"),
		upload:           so.Func("cuMemcpyHtoDAsync_v2"),
		download:         so.Func("cuMemcpyDtoHAsync_v2"),
		copy:             so.Func("cuMemcpyDtoDAsync_v2"),
		zero:             so.Func("cuMemsetD8Async"),
		load:             so.Func("cuModuleLoadData"),
		function:         so.Func("cuModuleGetFunction"),
		unload:           so.Func("cuModuleUnload"),
		launch:           so.Func("cuLaunchKernel"),
		newStream:        so.Func("cuStreamCreate"),
		destroyStream:    so.Func("cuStreamDestroy_v2"),
		sync:             so.Func("cuStreamSynchronize"),
		query:            so.Func("cuStreamQuery"),
		after:            so.Func("cuStreamWaitEvent"),
		newEvent:         so.Func("cuEventCreate"),
		destroyEvent:     so.Func("cuEventDestroy_v2"),
		record:           so.Func("cuEventRecord"),
		elapsed:          so.Func("cuEventElapsedTime"),
		newGraph:         so.Func("cuGraphCreate"),
		addNode:          so.Func("cuGraphAddKernelNode_v2"),
		addEdges:         so.Optional("cuGraphAddDependencies_v2"),
		addAnyNode:       so.Optional("cuGraphAddNode_v2"),
		newCondition:     so.Optional("cuGraphConditionalHandleCreate"),
		currentContext:   so.Optional("cuCtxGetCurrent"),
		instantiate:      so.Func("cuGraphInstantiateWithFlags"),
		destroyGraph:     so.Func("cuGraphDestroy"),
		updateNode:       so.Func("cuGraphExecKernelNodeSetParams_v2"),
		launchGraph:      so.Func("cuGraphLaunch"),
		destroyInstance:  so.Func("cuGraphExecDestroy"),

		setFunctionAttribute: so.Func("cuFuncSetAttribute"),
	}
}

// call is [dl.Func.Call] for a function that returns a CUresult.
//
//go:uintptrescapes
func (lib *library) call(f dl.Func, args ...uintptr) error { return lib.check(f, f.Call(args...)) }

// quick is [dl.Func.Quick] for a function that returns a CUresult.
func (lib *library) quick(f dl.Func, a, b, c uintptr) error { return lib.check(f, f.Quick(a, b, c)) }

func (lib *library) check(f dl.Func, result uintptr) error {
	code := Code(result)
	if code == 0 {
		return nil
	}
	var text *byte
	lib.errorString.Call(uintptr(code), uintptr(unsafe.Pointer(&text)))
	return &Error{Call: f.Name, Code: code, Text: dl.GoString(text)}
}

// get calls a function that puts its result through its first argument. The other arguments hold
// no Go pointer.
func get[T any](lib *library, f dl.Func, a, b uintptr) (T, error) {
	var result T
	err := lib.call(f, uintptr(unsafe.Pointer(&result)), a, b)
	return result, err
}
