// Element types, and what templates need to know of them.

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using i128 = __int128;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using u128 = unsigned __int128;
using f32 = float;
using f64 = double;
struct f16 { u16 bits; };
struct bf16 { u16 bits; };

template <bool First, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };
template <bool First, class A, class B> using Choose = typename Choice<First, A, B>::Type;

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> constexpr bool isFloat = same<T, f32> || same<T, f64>;
template <class T> constexpr bool isHalf = same<T, f16> || same<T, bf16>;
template <class T> constexpr bool isSigned = T(-1) < T(0);

// The unsigned type of T's size, and the same but at least as wide as a register.
template <class T>
using Bits = Choose<sizeof(T) == 1, u8, Choose<sizeof(T) == 2, u16, Choose<sizeof(T) == 4, u32, Choose<sizeof(T) == 8, u64, u128>>>>;
template <class T> using Register = Choose<(sizeof(T) < 4), u32, Bits<T>>;

// A position or a length.
using idx = Choose<WidePositions, i64, i32>;

template <class To, class From> To bitcast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class T> T highest() {
  if constexpr (isFloat<T>) return bitcast<f32>(0x7f800000u);
  else return T(Bits<T>(~Bits<T>(0)) >> isSigned<T>);
}

template <class T> T notANumber() { return bitcast<f32>(0x7fc00000u); }

template <class T> T lowest() {
  if constexpr (isFloat<T>) return -highest<T>();
  else if constexpr (isSigned<T>) return -highest<T>() - 1;
  else return 0;
}

// Any value as whole registers, which is how shuffles and slots move it.
template <class T> struct Words {
  static constexpr int count = (sizeof(T) + 3) / 4;
  u32 word[count] = {};

  Words() = default;
  explicit Words(const T& value) { memcpy(word, &value, sizeof value); }
  T value() const {
    T value;
    memcpy(&value, word, sizeof value);
    return value;
  }
};

// A zero that the compiler cannot see through.
inline u32 opaqueZero() { return threadIdx.y; }

// A loop that is always unrolled, so that the arrays it indexes stay in registers.
#define UNROLL(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
