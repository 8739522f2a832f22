// The element-wise operations that C++ has no operator for, or leaves undefined for some operands.

// An operand in a type whose arithmetic wraps.
template <class T> auto wrap(T a) {
  if constexpr (isFloat<T>) return a;
  else return Register<T>(a);
}

// Makes sure that an i16 result has wrapped. If it sees a 16-bit negation or abs that is then widened or compared,
// ptxas 13.0 keeps 32768 for -32768.
inline i16 wrapped(i16 a) {
  u32 bits = u16(a);
#ifdef __CUDA_ARCH__
  asm("" : "+r"(bits));
#endif
  return i16(bits);
}

template <class T> T invert(T a) { return ~a; }
inline bool invert(bool a) { return !a; }

template <class T> T absolute(T a) {
  if constexpr (isFloat<T>) return fabs(a);
  else return isSigned<T> && a < T(0) ? T(-wrap(a)) : a;
}

template <class T> T minimum(T a, T b) {
  if constexpr (isFloat<T>) {
    if (a == b) return bitcast<T>(bitcast<Bits<T>>(a) | bitcast<Bits<T>>(b));  // -0 wins
    return a < b || a != a ? a : b;
  } else {
    return a < b ? a : b;
  }
}

template <class T> T maximum(T a, T b) {
  if constexpr (isFloat<T>) return -minimum(-a, -b);
  else return a > b ? a : b;
}

#if __CUDA_ARCH__ >= 800
inline f32 minimum(f32 a, f32 b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
inline f32 maximum(f32 a, f32 b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif

template <class T> T clamp(T a, T low, T high) { return minimum(maximum(a, low), high); }

template <class T> T shiftLeft(T a, T by) { return Bits<T>(by) < 8 * sizeof(T) ? T(wrap(a) << by) : T(0); }

template <class T> T shiftRight(T a, T by) {
  if (Bits<T>(by) < 8 * sizeof(T)) return a >> by;
  return isSigned<T> && a < T(0) ? T(-1) : T(0);
}

template <class T> T floorModulo(T a, T b) {
  if constexpr (isFloat<T>) {
    const T rest = fmod(a, b);
    if (rest == 0) return copysign(T(0), b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
  } else {
    if (b == 0 || (isSigned<T> && b == T(-1))) return 0;
    const T rest = a % b;
    return isSigned<T> && rest != 0 && T(rest ^ b) < T(0) ? T(rest + b) : rest;
  }
}

template <class T> T floorDivide(T a, T b) {
  if constexpr (isFloat<T>) {
    if (b == 0) return a / b;
    // Going by the exact remainder keeps a // b and a % b consistent.
    const T rest = fmod(a, b);
    const T near = (a - rest) / b - T(rest != 0 && (rest < 0) != (b < 0));
    if (near == 0) return copysign(T(0), a / b);
    return floor(near) + T(near - floor(near) > T(0.5));
  } else {
    if (b == 0) return 0;
    if (isSigned<T> && b == T(-1)) return T(-wrap(a));
    return T(a / b - (isSigned<T> && a % b != 0 && T(a ^ b) < T(0)));
  }
}

template <class T> T power(T base, T exponent) {
  if constexpr (isFloat<T>) {
    return pow(base, exponent);
  } else {
    if (isSigned<T> && exponent < T(0) && base != T(1) && base != T(-1)) return 0;
    Register<T> result = 1, square = wrap(base);
    for (Bits<T> bits = exponent; bits != 0; bits >>= 1, square *= square)
      if (bits & 1) result *= square;
    return T(result);
  }
}

template <class T> T logAddExp(T a, T b) {
  const T gap = a == b ? T(0) : fabs(a - b);  // equal infinities have no difference
  return maximum(a, b) + log1p(exp(-gap));
}

template <class T> int popCount(T a) {
  if constexpr (sizeof(T) == 8) return __popcll(a);
  else return __popc(Bits<T>(a));
}

// An integer that rises as the float with these bits does. Both zeros give 0, and any NaN the greatest integer.
template <class T> T sortKey(T bits, T infinity) {
  constexpr T highest = T(Bits<T>(-1) >> 1);
  bool isNaN = (bits & highest) > infinity;
  if constexpr (same<T, i32>) isNaN = bitcast<f32>(bits) != bitcast<f32>(bits);  // one instruction
  return isNaN ? highest : bits < 0 ? T(Bits<T>(~highest) - Bits<T>(bits)) : bits;
}

// Division by a length, as a multiplication by its reciprocal (Granlund and Montgomery).

inline idx quotientShift(idx divisor) { return divisor > 1 ? 64 - __clzll(divisor - 1) : 0; }

inline u64 quotientMagic(idx divisor) {
  return u64(((u128(1) << (63 + quotientShift(divisor))) - 1) / u64(maximum<idx>(divisor, 1))) + 1;
}

inline idx quotient(idx a, u64 magic, idx shift) {
  if constexpr (WidePositions) return __umul64hi(2 * u64(a), magic) >> shift;
  else return __umulhi(2 * u32(a), u32(magic >> 32) + 1) >> shift;
}

// Conversions.

#ifdef __CUDA_ARCH__
inline f32 widen(f16 a) {
  f32 wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(a.bits));
  return wide;
}
inline f16 roundToF16(f32 a) {
  f16 half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(a));
  return half;
}
#else
inline f32 widen(f16 a) { return bitcast<_Float16>(a); }
inline f16 roundToF16(f32 a) { return bitcast<f16>(_Float16(a)); }
#endif

inline f32 widen(bf16 a) { return bitcast<f32>(u32(a.bits) << 16); }

inline bf16 roundToBF16(f32 a) {
  const u32 bits = bitcast<u32>(a);
  return {u16(a != a ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

template <class To, class From> To convert(From a);

// The f32 whose rounding to 16 bits is that of a itself: an inexact result is made odd.
template <class T> f32 roundToOdd(T a) {
  const f32 near = f32(a);
  if constexpr (same<T, f32> || sizeof(T) <= 2) {
    return near;
  } else {
    const T back = convert<T>(near);
    if (back == a || a != a) return near;
    const bool overshot = a > T(0) ? back > a : back < a;
    return bitcast<f32>((bitcast<u32>(near) - overshot) | 1);
  }
}

template <class To, class From> To convert(From a) {
  if constexpr (same<To, From>) return a;
  else if constexpr (isHalf<From>) return convert<To>(widen(a));
  else if constexpr (same<To, f16>) return roundToF16(roundToOdd(a));
  else if constexpr (same<To, bf16>) return roundToBF16(roundToOdd(a));
  else if constexpr (same<To, bool>) return a != 0;
  else if constexpr (!isFloat<From> || isFloat<To>) return To(a);
  else if (a >= From(highest<To>())) return highest<To>();
  else if (a > From(lowest<To>())) return To(a);
  else return a != a ? To(0) : lowest<To>();
}
