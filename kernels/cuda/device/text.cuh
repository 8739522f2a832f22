// Strings, read eight bytes at a time. A word has its first byte highest, and zeros past the end of its string,
// so words compare as their bytes do.

// Ones in the first count bytes of a word.
inline u64 leadingBytes(idx count) { return count >= 8 ? ~0ull : ~(~0ull >> 8 * maximum<idx>(count, 0)); }

// A string in a buffer.
template <bool Constant> struct Text {
  const u8* data;
  idx size;

  // The word that begins at any byte. It comes from aligned loads, each of which holds a byte of the string.
  u64 word(idx at) const {
    const int count = clamp<idx>(size - at, 0, 8), skipped = reinterpret_cast<u64>(data + at) % 4;
    const Span<u32, u32, Constant> aligned{reinterpret_cast<u32*>(const_cast<u8*>(data + at - skipped)), 3};
    const u32 first = count > 0 ? aligned.readWithin(0) : 0;
    const u32 second = skipped + count > 4 ? aligned.readWithin(1) : 0, third = skipped + count > 8 ? aligned.readWithin(2) : 0;
    const u32 reversed = 0x0123 + 0x1111 * skipped;
    return (u64(__byte_perm(first, second, reversed)) << 32 | __byte_perm(second, third, reversed)) & leadingBytes(count);
  }
};

// The string from start up to end, less any part that lies outside the buffer.
template <bool Constant> Text<Constant> textIn(Span<u8, u8, Constant> bytes, idx start, idx end) {
  start = clamp<idx>(start, 0, bytes.length());
  return {bytes.data + start, clamp<idx>(end, start, bytes.length()) - start};
}

// A constant string. Only the words that begin at multiples of 8 can be read.
template <int Size, u64... Word> struct TextLiteral {
  static constexpr idx size = Size;

  u64 word(idx at) const {
    static constexpr u64 words[] = {Word..., 0};
    return words[at / 8];
  }
};

template <class T> u64 wordText(T text) { return text.word(0); }

// The same function as the CPU's, in vec/text.go.
template <class T> u64 hashText(T text, u64 multiplier) {
  u64 hash = text.size;
  for (idx at = 0; at < text.size; at += 8) {
    hash = (hash * multiplier) ^ text.word(at);
    hash = (hash ^ hash >> 32) * multiplier;
    hash ^= hash >> 32;
  }
  return hash;
}

// -1, 0 or 1, as a is before, equal to or after b.
template <class A, class B> i32 compareText(A a, B b) {
  const idx shorter = minimum(a.size, idx(b.size));
#pragma unroll 1
  for (idx at = 0; at < shorter; at += 8) {
    const u64 x = a.word(at), y = b.word(at);
    if (x != y) return x < y ? -1 : 1;
  }
  return (a.size > b.size) - (a.size < b.size);
}

// Slides the first word of part along the text, and compares the rest only where that matches.
template <bool Constant, class Part> bool containsText(Text<Constant> text, Part part) {
  const u64 first = part.word(0), significant = leadingBytes(part.size);
  const idx last = text.size - part.size;
  u64 next = text.word(0);
  for (idx at = 0; at <= last; at += 8) {
    const u64 word = next;
    next = text.word(at + 8);
    u32 matches = 0;
    UNROLL(k, 8) matches |= u32(((k == 0 ? word : word << 8 * k | next >> (64 - 8 * k) % 64) & significant) == first) << k;
    for (; matches != 0; matches &= matches - 1) {
      const idx start = at + __ffs(matches) - 1;
      if (start <= last && (part.size <= 8 || compareText(Text<Constant>{text.data + start, part.size}, part) == 0)) return true;
    }
  }
  return false;
}
