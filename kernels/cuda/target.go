package cuda

import "github.com/weft/weft/internal/driver"

// Target is the GPU that kernels are generated for.
type Target struct {
	Arch            int // compute capability, such as 90 for 9.0
	Multiprocessors int
}

// TargetOf returns the target for a device.
func TargetOf(device driver.Info) Target {
	return Target{Arch: device.Arch, Multiprocessors: device.Multiprocessors}
}

// TargetFor returns the target for a typical GPU of one compute capability. Every device of that
// capability gets the same source.
func TargetFor(arch int) Target { return Target{Arch: arch, Multiprocessors: 132} }

// LaunchesEarly reports whether a kernel can start before the one that it follows has ended, and wait for it by itself.
func (t Target) LaunchesEarly() bool { return t.Arch >= 90 }
