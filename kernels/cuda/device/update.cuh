// Atomic updates of an array's elements, by operations whose order cannot change the result.

template <class T, class I> void updateAdd(Span<T> to, I at, T value) {
  if (to.holds(at)) atomicAdd(reinterpret_cast<Bits<T>*>(to.data + at), Bits<T>(value));
}

// Most values lose, and a read shows that far more cheaply than an atomic. A stale read only costs the atomic.
template <bool Greatest, class T, class I> void updateExtreme(Span<T> to, I at, T value) {
  if (!to.holds(at)) return;
  const auto better = [&](Bits<T> old) { return bitcast<Bits<T>>(Greatest ? maximum(bitcast<T>(old), value) : minimum(bitcast<T>(old), value)); };
  Bits<T> old = bitcast<Bits<T>>(to.data[at]);
  while (better(old) != old) {
    if constexpr (isFloat<T>) {
      const Bits<T> seen = atomicCAS(reinterpret_cast<Bits<T>*>(to.data + at), old, better(old));
      if (seen == old) return;
      old = seen;
    } else {
      Greatest ? atomicMax(to.data + at, value) : atomicMin(to.data + at, value);
      return;
    }
  }
}
