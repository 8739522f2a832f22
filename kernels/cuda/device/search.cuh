// Binary search, and rank sort: an element's rank is the number of smaller ones.

// The order of a sort, in which NaN is above all else.
template <class T> bool sortsBelow(T a, T b) { return a < b || (b != b && a == a); }

// Whether a search for x goes on past an element.
template <bool OrEqual, class T> bool passes(T x, T element) { return OrEqual ? !sortsBelow(x, element) : sortsBelow(element, x); }

// For each of several values, the number of leading elements of sorted that are below it, or with OrEqual
// not above it. The searches go in step, so that their reads overlap.
template <bool OrEqual, int Count, class Buffer, class Value>
void searchEach(idx (&found)[Count], const Buffer& sorted, Value value, idx length) {
  UNROLL(j, Count) found[j] = 0;
  for (idx left = minimum(length, sorted.length()); left > 0; left /= 2) {
    const idx half = (left + 1) / 2;
    UNROLL(j, Count) if (passes<OrEqual, decltype(value(j))>(value(j), sorted.readWithin(found[j] + half - 1))) found[j] += half;
  }
}

template <bool OrEqual, class Buffer, class T> idx search(const Buffer& sorted, T x, idx length) {
  idx found[1];
  searchEach<OrEqual>(found, sorted, [=](int) { return x; }, length);
  return found[0];
}

// The same within sorted[begin, end), counted from begin.
template <bool OrEqual, class Buffer, class T> idx search(const Buffer& sorted, T x, idx begin, idx end) {
  idx at = begin = clamp<idx>(begin, 0, sorted.length());
  for (idx left = clamp<idx>(end, begin, sorted.length()) - begin; left > 0; left /= 2) {
    if (const idx half = (left + 1) / 2; passes<OrEqual, T>(x, sorted.readWithin(at + half - 1))) at += half;
  }
  return at - begin;
}

// How many of keys[begin, end) come before keys[at] in a stable sort.
template <class Buffer> idx rankSort(const Buffer& keys, idx at, idx begin, idx end) {
  begin = clamp<idx>(begin, 0, keys.length());
  end = clamp<idx>(end, begin, minimum<idx>(begin + MaxRankSortSpan, keys.length()));
  // Neighbouring threads mostly share a span. They fetch it together, or each would miss the cache at every step.
  constexpr int Sector = 32 / sizeof(*keys.data);
  int before = 0;
#pragma unroll 4
  for (idx other = begin + threadIdx.x % 32 * Sector; other < end; other += 32 * Sector) before |= opaqueZero() & u32(keys.readWithin(other));
  const auto key = keys.read(at);
  const idx own = clamp(at, begin, end);
#pragma unroll 16
  for (idx other = begin; other < own; other++) before += keys.readWithin(other) <= key;
#pragma unroll 16
  for (idx other = own; other < end; other++) before += keys.readWithin(other) < key;
  return before;
}
