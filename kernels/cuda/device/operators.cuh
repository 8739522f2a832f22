// Associative operators. Each has a State, an identity, and says whether its operands commute.

template <class T> struct Sum {
  using State = T;
  static constexpr bool commutes = true;
  T identity() const { return 0; }
  T operator()(T a, T b) const { return T(wrap(a) + wrap(b)); }
};

template <class T> struct Product {
  using State = T;
  static constexpr bool commutes = true;
  T identity() const { return 1; }
  T operator()(T a, T b) const { return T(wrap(a) * wrap(b)); }
};

template <class T, bool Greatest> struct Extreme {
  using State = T;
  static constexpr bool commutes = true;
  T identity() const { return Greatest ? lowest<T>() : highest<T>(); }
  T operator()(T a, T b) const { return Greatest ? maximum(a, b) : minimum(a, b); }
};

// Finds the first NaN, or else the first extreme element.
template <class T, bool Greatest> struct Locate {
  using Key = Register<T>;
  struct State {
    Key key;  // the better element has the lower key
    Bits<idx> at;
  };
  static constexpr bool commutes = true;

  State identity() const { return {~Key(0), ~Bits<idx>(0)}; }
  State operator()(State a, State b) const {
    const bool later = (b.key < a.key) | ((b.key == a.key) & (b.at < a.at));  // with no branch
    return {later ? b.key : a.key, later ? b.at : a.at};
  }

  static Key keyOf(T element) {
    constexpr Key top = Key(1) << (8 * sizeof(T) - 1), all = top | (top - 1), flip = Greatest ? all : 0;
    if constexpr (isFloat<T>) {
      const Key bits = bitcast<Key>(element + T(0));  // the sum turns -0 into 0
      return element != element ? 0 : bits ^ (bits & top ? all : top) ^ flip;
    } else {
      return Key(Bits<T>(element)) ^ (isSigned<T> ? top : 0) ^ flip;
    }
  }
  static State of(T element, idx at) { return {keyOf(element), Bits<idx>(at)}; }
};

template <class S, bool Commutes, class Combine> struct Custom {
  using State = S;
  static constexpr bool commutes = Commutes;
  S empty;
  Combine combine;
  S identity() const { return empty; }
  S operator()(S a, S b) const { return combine(a, b); }
};

template <bool Commutes, class S, class Combine> Custom<S, Commutes, Combine> custom(S identity, Combine combine) {
  return {identity, combine};
}

// The custom operator that merges a count, a mean and a sum of squared deviations, for elements that f32 holds.
template <class Merge> struct F32Moments : Merge {
  // The state of a few elements, by the corrected two-pass algorithm in f32. Each calls its argument with each of them.
  template <class Each> auto summarise(Each each) const {
    f32 count = 0, largest = 0;
    each([&](f32 x) { count += 1, largest = fmax(largest, fabs(x)); });
    // A power of two that brings the largest near 1, so that no square overflows or vanishes.
    const u32 exponent = (~bitcast<u32>(largest) >> 23 & 0xfc) | 2;
    const f32 scale = bitcast<f32>(exponent << 23), divisor = fmax(count, 1.f);
    const f64 unscale = bitcast<f64>(u64(1023 + 127 - exponent) << 52);

    f32 sum = 0, residual = 0, squares = 0;
    each([&](f32 x) { sum = fma(x, scale, sum); });
    const f32 centre = sum / divisor;
    each([&](f32 x) {
      const f32 deviation = fma(x, scale, -centre);
      residual += deviation, squares = fma(deviation, deviation, squares);
    });
    const f32 correction = residual / divisor;
    return typename Merge::State{count, (f64(centre) + correction) * unscale, fma(-residual, correction, squares) * unscale * unscale};
  }
};

// The custom operator that multiplies mantissas, adds exponents and normalises. A scan normalises only now and then.
template <class Merge> struct ScaledProduct : Merge {};

// A custom operator whose meaning is known.
template <template <class> class Meaning, class S, class Combine> Meaning<Custom<S, true, Combine>> known(S identity, Combine combine) {
  return {{identity, combine}};
}

// A cheaper form of op, which may follow op itself on up to LazyElements elements, or on a warp's normalised states.
[[maybe_unused]] constexpr int LazyElements = 4;
template <class Op> Op lazily(const Op& op) { return op; }
template <class Merge> auto lazily(const ScaledProduct<Merge>&) {
  using State = typename Merge::State;
  return [](State a, State b) { return State{a.f0 * b.f0, a.f1 + b.f1}; };
}

template <class Op, class State> State normalised(const Op&, State state) { return state; }
template <class Merge, class State> State normalised(const ScaledProduct<Merge>& op, State state) { return op(op.identity(), state); }

// The operator that carries op's results over long distances. An f32 sum would lose too much there.
template <class Op> Op carrying(Op op) { return op; }
inline Sum<f64> carrying(Sum<f32>) { return {}; }
template <class Op> using Carrying = decltype(carrying(*static_cast<Op*>(nullptr)));
