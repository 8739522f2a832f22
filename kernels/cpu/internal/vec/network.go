package vec

import "math/bits"

// networkLanes is the least number of rows that a sorting network takes at once.
const networkLanes = 4

// mergeExchange sorts each column of a matrix of words by Batcher's merge exchange, a sorting network for any number
// of lines. Each column has a SIMD lane of its own, so nothing is shuffled. The number of columns is a power
// of two, and at least networkLanes. The words must be the bits of positive, normal floats.
func (s *kernels) mergeExchange(words []uint64, lines, cols int) {
	top := 1 << bits.Len(uint(lines-1)) / 2
	for p := top; p > 0; p /= 2 {
		s.compareExchange(words, p*cols, p*cols)
		for q := top; q > p; q /= 2 {
			s.compareExchange(words[p*cols:], (q-p)*cols, p*cols)
		}
	}
}

// compareExchange puts words i and i+distance in order, for each i in the first run, the third, the fifth and so on.
// The length of a run is a power of two.
func (s *kernels) compareExchange(words []uint64, distance, run int) {
	switch end := len(words) - distance; {
	case end <= 0:
	case s.exchange != nil:
		s.exchange(&words[0], &words[distance], run, end)
	default:
		for start := 0; start < end; start += 2 * run {
			low := words[start:min(start+run, end)]
			high := words[start+distance:][:len(low)]
			for i, a := range low {
				low[i], high[i] = min(a, high[i]), max(a, high[i])
			}
		}
	}
}
