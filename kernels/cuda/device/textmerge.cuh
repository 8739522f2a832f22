// One pass of a merge sort of strings. Each element of the result is found alone, by a merge-path search.

// Element at of order, once each pair of its sorted runs is merged.
template <bool Descending, class Order, class Bytes, class Starts, class Ends>
idx mergeText(idx at, idx length, idx run, Order order, Bytes bytes, Starts starts, Ends ends) {
  if (at < 0 || at >= length) return 0;
  const i64 width = maximum<i64>(run, 1);
  const idx first = at - at % (2 * width), second = minimum<i64>(first + width, length), end = minimum<i64>(second + width, length);
  const auto text = [&](idx place) {
    const idx row = order.read(place);
    return textIn(bytes, starts.read(row), ends.read(row));
  };
  // Whether an element of the second run goes before one of the first.
  const auto overtakes = [&](idx later, idx earlier) { return compareText(text(later), text(earlier)) == (Descending ? 1 : -1); };

  // Find how many of the elements before this one come from the first run.
  const idx before = at - first;
  idx low = maximum<idx>(before - (end - second), 0), high = minimum<idx>(before, second - first);
  while (low < high) {
    const idx middle = low + (high - low) / 2;
    if (overtakes(second + before - 1 - middle, first + middle)) high = middle;
    else low = middle + 1;
  }
  const idx a = first + low, b = second + before - low;
  return order.read(b < end && (a == second || overtakes(b, a)) ? b : a);
}
