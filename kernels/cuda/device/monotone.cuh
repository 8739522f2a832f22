// A running float sum of values of one sign must never turn back, nor move at a zero. But a span of elements (a
// tile, a warp's part or a vector) ends on a sum that the level above grouped differently. So each sum within a
// span is clamped to that end, and equals it once the rest of the span adds nothing.
template <class T> constexpr bool isFloatSum<Sum<T>> = isFloat<T>;

// The running results on either side of a span. Only a float sum has a use for the second.
template <class T> struct Ends {
  T before, after;
};

// Part and whole are the span's own sums: so far, and in all. A whole of NaN turns the clamp off.
template <class T, class Own> T clampToEnd(T sum, T end, Own part, Own whole) {
  if constexpr (same<T, f32>) {
    if (part <= whole) sum = fmin(sum, end);
    return part >= whole ? fmax(sum, end) : sum;
  } else {
    return ((part <= whole) & (sum > end)) | ((part >= whole) & (sum < end)) ? end : sum;
  }
}

// The running result after part of a span.
template <class Op, class T> T within(const Op& op, Ends<T> ends, T part, T whole) {
  if constexpr (isFloatSum<Op>) return clampToEnd(op(ends.before, part), ends.after, part, whole);
  else return op(ends.before, part);
}
