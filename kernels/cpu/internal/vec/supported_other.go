//go:build !amd64 || purego

package vec

// supported returns the instruction sets that this CPU has, the best last.
func supported() []func(*kernels) { return nil }
