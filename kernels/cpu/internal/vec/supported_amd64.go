//go:build !purego

package vec

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// supported returns the instruction sets that this CPU has, the best last.
func supported() []func(*kernels) {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT || !cpuid.CPU.Has(cpuid.F16C):
		return nil
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL:
		return []func(*kernels){(*kernels).addAVX2}
	}
	return []func(*kernels){(*kernels).addAVX2, (*kernels).addAVX512}
}

// tailMask is zeros and then ones. The assembly reads it to mask off the lanes of a row's last round that overlap the round before.
var tailMask = func() (w [512]byte) { //nolint:unused // read by the assembly
	for i := range w[256:] {
		w[256+i] = 0xff
	}
	return w
}()

// compactOrders holds, for each pattern of eight flags, the places of those that are set.
var compactOrders = func() (orders [256][8]byte) { //nolint:unused // read by the assembly
	for pattern := range orders {
		order := orders[pattern][:0]
		for lane := range byte(8) {
			if pattern>>lane&1 != 0 {
				order = append(order, lane)
			}
		}
	}
	return orders
}()
