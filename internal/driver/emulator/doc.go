// Package emulator runs CUDA kernels on the host, so that tests can check Weft's generated code
// on a machine with no GPU. It needs Linux and g++.
//
// [Compile] builds a kernel's source against a small imitation of the device language (cpp/device.h
// and cpp/arithmetic.h), and the driver from [New] runs the result with a fiber for each thread. A
// seed decides all that CUDA leaves open: the order in which blocks start, how many are in flight,
// which thread runs after each barrier, vote, fence, atomic and sleep, and the order of a graph's
// independent nodes. Fresh shared memory is filled with 0xa5, and an allocation with that or 0x5a,
// so that an unwritten integer may be either negative or large.
//
// These make the launch return an error, after which the driver still works:
//
//   - a write outside an allocation, a read 16 bytes or more past its end, or a use after Free;
//   - a misaligned access, or an index outside an array of known length;
//   - an integer division by zero;
//   - more than the 48 KiB of shared memory that CUDA lets a kernel declare;
//   - a barrier or a vote that some of its threads never reach;
//   - a deadlock among loops that call __nanosleep, or any launch that outlasts [Options].TimeLimit.
//
// Memory is sequentially consistent and work finishes before the call that queues it returns, so a
// missing fence or a missing wait for a stream goes unseen. Inline PTX is not understood:
// __CUDA_ARCH__ is undefined, so that the source can offer a portable form.
package emulator

import "time"

// Options configure an emulated device.
type Options struct {
	// Seed decides the order of blocks, threads and graph nodes.
	Seed uint64
	// TimeLimit is the processor time that one launch may take, in whole seconds. Zero means two
	// minutes.
	TimeLimit time.Duration
}
