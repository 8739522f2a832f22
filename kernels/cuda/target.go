package cuda

import (
	"slices"

	"github.com/weft/weft/internal/driver"
)

// Target is the GPU that kernels are generated for and launched on. An SM is a multiprocessor, and
// memory is in bytes.
//
// Source depends on Arch alone, so that kernels can be compiled without the device. The other fields
// of a particular device steer only size buckets and grids.
type Target struct {
	Arch            int // compute capability, such as 90 for 9.0
	Multiprocessors int

	ThreadsPerSM, BlocksPerSM, RegistersPerSM, SharedMemoryPerSM int

	L2Cache int

	forcedBucket string
}

const (
	kib = 1 << 10
	mib = 1 << 20
)

// typicalDevices has one common GPU of each compute capability. All GPUs of a capability have the same SM.
var typicalDevices = []Target{
	// capability, SMs, and for each SM threads, blocks, registers and shared memory; L2
	{75, 40, 1024, 16, 65536, 64 * kib, 4 * mib, ""},      // T4
	{80, 108, 2048, 32, 65536, 164 * kib, 40 * mib, ""},   // A100
	{86, 72, 1536, 16, 65536, 100 * kib, 6 * mib, ""},     // A10
	{89, 58, 1536, 24, 65536, 100 * kib, 48 * mib, ""},    // L4
	{90, 132, 2048, 32, 65536, 228 * kib, 50 * mib, ""},   // H100
	{100, 148, 2048, 32, 65536, 228 * kib, 126 * mib, ""}, // B200
	{120, 170, 1536, 24, 65536, 100 * kib, 96 * mib, ""},  // RTX 5090
}

// TargetFor returns the target for a typical GPU of one compute capability. A capability that is not
// listed gets the limits of 7.5, which every later GPU meets.
func TargetFor(arch int) Target {
	t := typicalDevices[max(slices.IndexFunc(typicalDevices, func(t Target) bool { return t.Arch == arch }), 0)]
	t.Arch = arch
	return t
}

// DefaultTarget is the GPU that plans are explained for when no device is at hand: an H100.
func DefaultTarget() Target { return TargetFor(timedArch) }

// TargetOf returns the target for a device.
func TargetOf(d driver.Info) Target {
	return Target{
		Arch: d.Arch, Multiprocessors: d.Multiprocessors,
		ThreadsPerSM: d.ThreadsPerSM, BlocksPerSM: d.BlocksPerSM, RegistersPerSM: d.RegistersPerSM, SharedMemoryPerSM: d.SharedMemoryPerSM,
		L2Cache: d.L2Cache,
	}
}

// ForcingBucket returns a target on which runs of every size use the bucket with the given name, or the
// next larger one that a kernel has. It lets tests reach every kernel with little data. The empty name
// leaves the choice to the size.
func (t Target) ForcingBucket(name string) Target {
	t.forcedBucket = name
	return t
}

// ForcesWide reports whether every kernel has 64-bit positions.
func (t Target) ForcesWide() bool { return t.forcedBucket == huge.String() }

// LaunchesEarly reports whether the device has programmatic dependent launch: a kernel can start
// before the one that it follows has ended, and wait for that one itself.
func (t Target) LaunchesEarly() bool { return t.Arch >= 90 }

// occupancy returns how many blocks fit on one SM, given the registers of each thread and the shared
// memory of each block. It is at least 1.
func (t Target) occupancy(threads, registers, sharedBytes int) int {
	const reservedSharedBytes = kib // the driver's own, in each block
	return max(1, min(t.BlocksPerSM, t.ThreadsPerSM/threads, t.RegistersPerSM/registers/threads,
		t.SharedMemoryPerSM/(sharedBytes+reservedSharedBytes)))
}
