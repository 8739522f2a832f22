// Atomic updates of an array's elements, by operations whose order cannot change the result.

template <class T, class I> void updateAdd(Span<T> to, I at, T value) {
  if (to.holds(at)) atomicAdd(reinterpret_cast<Bits<T>*>(to.data + at), Bits<T>(value));
}

// Most values lose, and an earlier read of the element shows that far more cheaply than an atomic. A stale one only costs the atomic.
template <bool Greatest, class T, class I> void updateExtreme(Span<T> to, I at, T value, T seen) {
  const auto better = [&](Bits<T> old) { return bitcast<Bits<T>>(Greatest ? maximum(bitcast<T>(old), value) : minimum(bitcast<T>(old), value)); };
  Bits<T> old = bitcast<Bits<T>>(seen);
  if (!to.holds(at) || better(old) == old) return;
  if constexpr (isFloat<T>) {
    while (true) {
      const Bits<T> found = atomicCAS(reinterpret_cast<Bits<T>*>(to.data + at), old, better(old));
      if (found == old || better(found) == found) return;
      old = found;
    }
  } else if constexpr (Greatest) {
    atomicMax(to.data + at, value);
  } else {
    atomicMin(to.data + at, value);
  }
}
