// CUDA's integer intrinsics and mathematical functions.

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}

inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; bit++) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (static_cast<unsigned long long>(high) << 32 | low) >> shift % 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned long long bytes = static_cast<unsigned long long>(high) << 32 | low;
  unsigned picked = 0;
  for (int i = 0; i < 4; i++) picked |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return picked;
}

template <class A, class B> auto min(A a, B b) { return b < a ? b : a; }
template <class A, class B> auto max(A a, B b) { return a < b ? b : a; }

inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

// Each function comes as C's pair, such as sqrt and sqrtf, and as C++'s overload for float.
#define EMULATOR_MATH1(name)       \
  extern "C" double name(double);  \
  extern "C" float name##f(float); \
  inline float name(float x) { return name##f(x); }
#define EMULATOR_MATH2(name)              \
  extern "C" double name(double, double); \
  extern "C" float name##f(float, float); \
  inline float name(float x, float y) { return name##f(x, y); }

EMULATOR_MATH1(fabs)
EMULATOR_MATH1(sqrt)
EMULATOR_MATH1(exp)
EMULATOR_MATH1(exp2)
EMULATOR_MATH1(expm1)
EMULATOR_MATH1(log)
EMULATOR_MATH1(log2)
EMULATOR_MATH1(log10)
EMULATOR_MATH1(log1p)
EMULATOR_MATH1(sin)
EMULATOR_MATH1(cos)
EMULATOR_MATH1(tan)
EMULATOR_MATH1(asin)
EMULATOR_MATH1(acos)
EMULATOR_MATH1(atan)
EMULATOR_MATH1(sinh)
EMULATOR_MATH1(cosh)
EMULATOR_MATH1(tanh)
EMULATOR_MATH1(erf)
EMULATOR_MATH1(floor)
EMULATOR_MATH1(ceil)
EMULATOR_MATH1(trunc)
EMULATOR_MATH1(round)
EMULATOR_MATH1(rint)
EMULATOR_MATH1(nearbyint)
EMULATOR_MATH2(pow)
EMULATOR_MATH2(atan2)
EMULATOR_MATH2(hypot)
EMULATOR_MATH2(fmod)
EMULATOR_MATH2(fmin)
EMULATOR_MATH2(fmax)
EMULATOR_MATH2(copysign)
EMULATOR_MATH2(nextafter)

extern "C" double fma(double, double, double);
extern "C" float fmaf(float, float, float);
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }

template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x); }

// The host compiler never contracts a product and a sum, so plain arithmetic rounds to nearest.
#define EMULATOR_ROUNDED(name, op)                                \
  inline float __f##name##_rn(float a, float b) { return a op b; } \
  inline double __d##name##_rn(double a, double b) { return a op b; }
EMULATOR_ROUNDED(add, +)
EMULATOR_ROUNDED(sub, -)
EMULATOR_ROUNDED(mul, *)
EMULATOR_ROUNDED(div, /)
