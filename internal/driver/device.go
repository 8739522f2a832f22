package driver

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/weft/weft/internal/dl"
)

// MinArch is the lowest compute capability that Weft supports.
const MinArch = 75

// Values of CUdevice_attribute.
const (
	multiprocessorCount = 16
	memoryKilohertz     = 36
	memoryBusBits       = 37
	l2CacheBytes        = 38
	threadsPerSM        = 39
	capabilityMajor     = 75
	capabilityMinor     = 76
	sharedMemoryPerSM   = 81
	registersPerSM      = 82
	blocksPerSM         = 106
)

// Devices describes the machine's GPUs, without making a context on any of them.
func Devices() ([]Info, error) {
	lib, err := libcuda()
	if err != nil {
		return nil, err
	}
	count, err := get[int32](lib, lib.deviceCount, 0, 0)
	if err != nil {
		return nil, err
	}
	infos := make([]Info, count)
	for i := range infos {
		if infos[i], err = lib.describe(i); err != nil {
			return nil, err
		}
	}
	return infos, nil
}

// Open returns the primary context of a GPU, which the CUDA runtime's users share.
func Open(ordinal int) (Driver, error) {
	infos, err := Devices()
	if err != nil {
		return nil, err
	}
	if ordinal < 0 || ordinal >= len(infos) {
		return nil, fmt.Errorf("there is no GPU %d: the driver sees %d", ordinal, len(infos))
	}
	lib, _ := libcuda()
	c := &cuda{lib: lib, info: infos[ordinal], primary: true}
	if err := c.info.supported(); err != nil {
		return nil, err
	}
	if c.context, err = get[Context](lib, lib.retain, uintptr(ordinal), 0); err != nil {
		return nil, err
	}
	return withBinding(c), nil
}

// Attach returns a driver that works in the caller's context, and leaves it open on Close.
func Attach(context Context) (Driver, error) {
	lib, err := libcuda()
	if err != nil {
		return nil, err
	}
	c := &cuda{lib: lib, context: context}
	if err := c.Enter(); err != nil {
		return nil, err
	}
	defer c.Leave()
	ordinal, err := get[int32](lib, lib.currentDevice, 0, 0)
	if err != nil {
		return nil, err
	}
	if c.info, err = lib.describe(int(ordinal)); err != nil {
		return nil, err
	}
	return withBinding(c), c.info.supported()
}

// describe relies on a CUdevice being the device's ordinal.
func (lib *library) describe(ordinal int) (Info, error) {
	device := uintptr(ordinal)
	var name [256]byte
	failure := lib.call(lib.deviceName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), device)
	attribute := func(which uintptr) int {
		value, err := get[int32](lib, lib.attribute, which, device)
		failure = errors.Join(failure, err)
		return int(value)
	}
	memory, err := get[int64](lib, lib.deviceMemory, device, 0)
	version, versionErr := get[int32](lib, lib.version, 0, 0)
	const transfersPerKilohertz = 2 * 1000 // on both edges of the clock
	info := Info{
		Name:            dl.GoString(&name[0]),
		Ordinal:         ordinal,
		Arch:            10*attribute(capabilityMajor) + attribute(capabilityMinor),
		Multiprocessors: attribute(multiprocessorCount),
		Memory:          memory,
		Bandwidth:       transfersPerKilohertz * float64(attribute(memoryKilohertz)) * float64(attribute(memoryBusBits)/8),
		DriverVersion:   int(version),
		Limits: Limits{
			ThreadsPerSM:      attribute(threadsPerSM),
			BlocksPerSM:       attribute(blocksPerSM),
			RegistersPerSM:    attribute(registersPerSM),
			SharedMemoryPerSM: attribute(sharedMemoryPerSM),
			L2Cache:           attribute(l2CacheBytes),
		},
	}
	return info, errors.Join(failure, err, versionErr)
}

func (info Info) supported() error {
	if info.Arch < MinArch {
		return fmt.Errorf("%s has compute capability %.1f, and Weft needs %.1f or more",
			info.Name, float64(info.Arch)/10, float64(MinArch)/10)
	}
	return nil
}
