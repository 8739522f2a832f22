package nvrtc

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/dl"
)

// library is libnvrtc.
type library struct {
	errorString, version           dl.Func
	create, compile, destroy       dl.Func
	logSize, log, imageSize, image dl.Func
}

// names are the supported libraries, newest first.
var names = []string{"libnvrtc.so.13", "libnvrtc.so.12"}

const install = "install NVRTC 12 or 13 (conda-forge's cuda-nvrtc, or the CUDA toolkit) " +
	"and set WEFT_NVRTC to the library or its folder"

var libnvrtc = sync.OnceValues(func() (*library, error) { return find(os.Getenv) })

// Available returns nil if NVRTC can be loaded, and otherwise an error that says what to install.
func Available() error {
	_, err := libnvrtc()
	return err
}

func find(getenv func(string) string) (*library, error) {
	var failure error
	for _, path := range candidates(getenv) {
		lib, err := open(path)
		if err == nil {
			return lib, nil
		}
		if failure == nil {
			failure = err
		}
	}
	return nil, fmt.Errorf("found no NVRTC (%w): %s", failure, install)
}

// candidates lists what to hand to the loader, in order. WEFT_NVRTC, if set, is the only place.
func candidates(getenv func(string) string) []string {
	folders := []string{""} // the loader's own search path
	if chosen := getenv("WEFT_NVRTC"); chosen != "" {
		if info, err := os.Stat(chosen); err != nil || !info.IsDir() {
			return []string{chosen}
		}
		folders[0], _ = filepath.Abs(chosen)
	} else {
		for _, root := range []string{getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"), "/usr/local/cuda"} {
			if root != "" {
				folders = append(folders, filepath.Join(root, "lib64"), filepath.Join(root, "lib"))
			}
		}
	}
	var paths []string
	for _, folder := range folders {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

func open(path string) (*library, error) {
	so, err := dl.Open(path)
	if err != nil {
		return nil, err
	}
	lib := &library{
		errorString: so.Func("nvrtcGetErrorString"),
		version:     so.Func("nvrtcVersion"),
		create:      so.Func("nvrtcCreateProgram"),
		compile:     so.Func("nvrtcCompileProgram"),
		destroy:     so.Func("nvrtcDestroyProgram"),
		logSize:     so.Func("nvrtcGetProgramLogSize"),
		log:         so.Func("nvrtcGetProgramLog"),
		imageSize:   so.Func("nvrtcGetCUBINSize"),
		image:       so.Func("nvrtcGetCUBIN"),
	}
	if err := so.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	lib.loadBuiltins(filepath.Dir(path))
	return lib, nil
}

// loadBuiltins loads the library that NVRTC opens by name when it compiles, in case the folder that
// holds both is not on the loader's path. If it is missing altogether, NVRTC's own log says so.
func (lib *library) loadBuiltins(folder string) {
	var major, minor int32
	lib.version.Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	_, _ = dl.Open(filepath.Join(folder, fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)))
}
