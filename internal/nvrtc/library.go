package nvrtc

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/dl"
)

// library is libnvrtc.
type library struct {
	path         string
	major, minor int32
	archs        []int32 // the compute capabilities that it can compile for

	errorString                    dl.Func
	create, compile, destroy       dl.Func
	logSize, log, imageSize, image dl.Func
}

// majors are the supported versions of CUDA, newest first.
var majors = []int{13, 12}

const install = "install NVRTC 12 or 13 (conda-forge's cuda-nvrtc, or the CUDA toolkit) " +
	"and set WEFT_NVRTC to the library or its folder"

// requirement says what a library must suit. A zero field asks for nothing.
type requirement struct {
	arch   int
	driver int // the driver's version, such as 12040 for CUDA 12.4
}

// loads reports whether the driver takes the images of a major version. The minor one does not matter.
func (r requirement) loads(major int) bool { return r.driver == 0 || major <= r.driver/1000 }

// check says why lib does not suit, if it does not.
func (r requirement) check(lib *library) error {
	name := fmt.Sprintf("NVRTC %d.%d (%s)", lib.major, lib.minor, lib.path)
	switch {
	case !r.loads(int(lib.major)):
		return fmt.Errorf("%s is too new for a driver of CUDA %d: update the driver, or install NVRTC %[2]d", name, r.driver/1000)
	case r.arch != 0 && !slices.Contains(lib.archs, int32(r.arch)):
		return fmt.Errorf("%s cannot compile for sm_%d: install one that supports that GPU", name, r.arch)
	}
	return nil
}

// installed holds the places where NVRTC may be, in order. Each is loaded when first called.
var installed = sync.OnceValue(func() (places []func() (*library, error)) {
	for _, path := range candidates(os.Getenv) {
		places = append(places, sync.OnceValues(func() (*library, error) { return open(path) }))
	}
	return places
})

func libnvrtc() (*library, error) { return find(installed(), requirement{}) }

// Available returns nil if NVRTC can be loaded, and otherwise an error that says what to install.
func Available() error {
	_, err := libnvrtc()
	return err
}

// find returns the first library that meets r.
func find(places []func() (*library, error), r requirement) (*library, error) {
	var missing, unsuited error
	for _, load := range places {
		lib, err := load()
		if err != nil {
			missing = cmp.Or(missing, err)
			continue
		}
		if err = r.check(lib); err == nil {
			return lib, nil
		}
		unsuited = cmp.Or(unsuited, err)
	}
	return nil, &UnavailableError{cmp.Or(unsuited, fmt.Errorf("found no NVRTC (%w): %s", missing, install))}
}

// UnavailableError says that no NVRTC here can compile for the device.
type UnavailableError struct{ Reason error }

func (e *UnavailableError) Error() string { return e.Reason.Error() }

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
		for _, major := range majors {
			paths = append(paths, filepath.Join(folder, fmt.Sprint("libnvrtc.so.", major)))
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
		path:        path,
		errorString: so.Func("nvrtcGetErrorString"),
		create:      so.Func("nvrtcCreateProgram"),
		compile:     so.Func("nvrtcCompileProgram"),
		destroy:     so.Func("nvrtcDestroyProgram"),
		logSize:     so.Func("nvrtcGetProgramLogSize"),
		log:         so.Func("nvrtcGetProgramLog"),
		imageSize:   so.Func("nvrtcGetCUBINSize"),
		image:       so.Func("nvrtcGetCUBIN"),
	}
	version, countArchs, listArchs := so.Func("nvrtcVersion"), so.Func("nvrtcGetNumSupportedArchs"), so.Func("nvrtcGetSupportedArchs")
	if err := so.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// NVRTC's front end calls signal to take over SIGINT, SIGTERM and SIGXFSZ while it compiles, and
	// then puts Go's handlers back without SA_ONSTACK. Saving and restoring them would still lose the
	// signals that arrive meanwhile.
	if err := so.Disable("signal"); err != nil {
		return nil, fmt.Errorf("%s: cannot keep it from taking over signals: %w", path, err)
	}
	var count int32
	version.Call(uintptr(unsafe.Pointer(&lib.major)), uintptr(unsafe.Pointer(&lib.minor)))
	countArchs.Call(uintptr(unsafe.Pointer(&count)))
	lib.archs = make([]int32, count)
	listArchs.Call(uintptr(unsafe.Pointer(unsafe.SliceData(lib.archs))))
	lib.loadBuiltins()
	return lib, nil
}

// loadBuiltins loads the library that NVRTC opens by name when it compiles, in case the folder that
// holds both is not on the loader's path. If it is missing altogether, NVRTC's own log says so.
func (lib *library) loadBuiltins() {
	_, _ = dl.Open(filepath.Join(filepath.Dir(lib.path), fmt.Sprintf("libnvrtc-builtins.so.%d.%d", lib.major, lib.minor)))
}
