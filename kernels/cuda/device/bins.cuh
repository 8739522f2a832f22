// Bins in global memory, which atomic scatters end in.

template <class T, class Stored, bool Constant> Span<u64> asBins(Span<T, Stored, Constant> buffer) {
  return {reinterpret_cast<u64*>(buffer.data), buffer.size};
}

// This thread's number, if they are counted from the given one.
inline int threadFrom(int first) { return (threadIdx.x + Threads - first) % Threads; }

// Moves bins that lie in the launch's state to their buffer, and leaves zeros for the next launch.
// For the block that arrives last.
template <class T> void drainBins(Span<u64> bins, Span<T> to, int firstThread) {
  for (int bin = threadFrom(firstThread); bin < bins.size; bin += Threads) to.write(bin, T(atomicExch(bins.data + bin, 0ull)));
}
