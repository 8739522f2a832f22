// Package intmath rounds integers that are not negative.
package intmath

import "math/bits"

// CeilDiv returns n / d, rounded up.
func CeilDiv[T ~int | ~int64](n, d T) T { return (n + d - 1) / d }

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp[T ~int | ~int64](n, unit T) T { return CeilDiv(n, unit) * unit }

// CeilLog2 returns the least k for which 1<<k is at least n.
func CeilLog2[T ~int | ~int64](n T) int { return bits.Len64(uint64(max(n, 1) - 1)) }
