package primitives

import (
	"github.com/weft/weft/graph"
	"github.com/weft/weft/graph/dtype"
)

// Random returns n numbers that are uniform in [0, 1). Each is a function of the seed and its position
// alone, and the same on every device. They are not fit for cryptography.
//
// With a vector of seeds, it returns a matrix that has a row of n numbers for each.
func Random(g *graph.Graph, n, seed graph.Int) graph.Value[float32] {
	// This is SplitMix64, whose state at any position is known directly.
	const (
		increment = uint64(0x9e3779b97f4a7c15)
		bits      = 24 // as many as a float32 holds
	)
	at := graph.Cast[uint64](g.Iota(n))
	state := mix(seedsOf(g, seed)).Add(at.Add(1).Mul(increment))
	top := graph.Cast[float32](graph.Cast[uint32](mix(state).Shr(64 - bits)))
	return top.Mul(1.0 / (1 << bits))
}

// seedsOf returns one seed, or a column of them.
func seedsOf(g *graph.Graph, seed graph.Int) graph.Value[uint64] {
	if many, ok := seed.(graph.Expr); ok && many.Node().Rank() == 1 && many.Node().Depth() == 0 && many.Node().Type().Is(dtype.Integer) {
		return graph.Cast[uint64](many).Reshape(-1, 1)
	}
	return graph.Cast[uint64](g.Int(seed))
}

func mix(z graph.Value[uint64]) graph.Value[uint64] {
	z = z.Xor(z.Shr(30)).Mul(uint64(0xbf58476d1ce4e5b9))
	z = z.Xor(z.Shr(27)).Mul(uint64(0x94d049bb133111eb))
	return z.Xor(z.Shr(31))
}
