// Vectorised gathers. Slices, broadcasts and takes of rows mostly read a run of neighbouring elements for each vector of items.

// Count neighbouring elements, from any address.
template <class T, class Stored, int Count> struct ElementRun {
  static constexpr int Whole = Count / Vector;

  Packet<Stored, Vector> packet[(Count + Vector - 1) / Vector];

  explicit ElementRun(const Stored* from) {
    if (Packet<Stored, Vector>::isAligned(from)) {
      UNROLL(p, Whole) packet[p].template load<false>(from + p * Vector);
    } else {
      UNROLL(p, Whole) packet[p].loadUnaligned(from + p * Vector);
    }
    if constexpr (Count % Vector != 0) UNROLL(i, Count % Vector) packet[Whole].set(i, from[Whole * Vector + i]);
  }

  T operator[](int i) const { return T(packet[i / Vector].get(i % Vector)); }
};

template <int Count, class T, class Stored, bool Constant, class I> bool holdsRun(Span<T, Stored, Constant> from, I at, int offset) {
  return u64(at) + offset < u64(maximum<i64>(from.size - (Count - 1), 0));
}

template <int Count, class T, class Stored, bool Constant, class I> auto loadRun(Span<T, Stored, Constant> from, I at, int offset) {
  return ElementRun<T, Stored, Count>(from.data + (i64(at) + offset));
}

// Fills the rest of a vector from its first item, if each is Slope more than the one before.
template <int Slope, class T> void extend(T* items) {
  UNROLL(i, Vector) {
    if constexpr (Slope == 0) items[i] = items[0];
    else items[i] = T(wrap(items[0]) + wrap(T(Slope * i)));
  }
}
