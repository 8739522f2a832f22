// A scan of a held row, in either direction: within each vector, then across lanes, rounds and warps. It works in
// the operator's carry type, and the ends of the spans are exact (see monotone.cuh), so a Monotone float sum never turns back.

// Sklansky's scan over some neighbouring lanes, of several values side by side, so that their shuffles overlap.
template <bool Reverse, class Op, class T, int Count> void scanLanes(const Op& op, T (&values)[Count], int lanes) {
  UNROLL(level, 5) {
    const int half = 1 << level;
    if (level >= MaxShift || half >= lanes) break;
    UNROLL(k, Count) {
      const T earlier = shuffle(values[k], (laneId() & -2 * half) + half - !Reverse);
      if (bool(laneId() & half) != Reverse) values[k] = op(earlier, values[k]);
    }
  }
}

// The running results on either side of the warp that comes at the given index in the scan.
template <class Op, class T> Ends<T> scanParts(Owner& owner, const Op& op, Part<T> (&shared)[MaxParts], int index, T total) {
  owner.send(shared, index, total);
  owner.receive();
  Ends<T> ends{op.identity(), op.identity()};
  for (int first = 0; first <= index; first += 32) {
    const int part = first + laneId(), own = minimum(index - first, 31);
    T totals[] = {part <= index ? shared[part].value : op.identity()};
    scanLanes<false>(op, totals, 32);
    const T earlier = ends.after, running = op(earlier, totals[0]);
    const T before = shuffle(running, maximum(own - 1, 0));
    ends = {own == 0 ? earlier : before, shuffle(running, own)};
  }
  return ends;
}

template <bool Reverse, bool Exclusive, bool Monotone, class Op, class Value>
void scanRow(typename Op::State (&results)[ItemsPerThread], Owner& owner, const Op& own, Parts<Op>& shared, Mask live, Value value) {
  using Carry = typename Carrying<Op>::State;
  const auto op = carrying(own);
  const auto itemAt = [](int r, int i) { return Reverse ? ItemsPerThread - 1 - (r * Vector + i) : r * Vector + i; };
  const auto element = [&](int j) { return live.has(j) ? Carry(value(j)) : op.identity(); };
  const auto foldOwn = [&](int r) {
    Carry total = element(itemAt(r, 0));
    UNROLL(i, Vector) if (i > 0) total = op(total, element(itemAt(r, i)));
    return total;
  };
  const auto after = [&](Ends<Carry> span, Carry part, Carry whole) { return Monotone ? within(op, span, part, whole) : op(span.before, part); };
  const int lastLane = laneId() - owner.lane() + (Reverse ? 0 : owner.lanes - 1);
  const int laneBefore = laneId() - owner.lane() + (owner.lane() + (Reverse ? 1 : -1) & (owner.lanes - 1));

  Carry ends[Rounds], total = op.identity();  // of each vector, within the warp
  UNROLL(r, Rounds) ends[r] = foldOwn(r);
  scanLanes<Reverse>(op, ends, owner.lanes);
  UNROLL(r, Rounds) {
    if (r > 0) ends[r] = op(total, ends[r]);
    total = shuffle(ends[r], lastLane);
  }
  Ends<Carry> warp{op.identity(), total};
  if constexpr (BlockOwns) warp = scanParts(owner, op, shared, Reverse ? owner.parts - 1 - owner.part : owner.part, total);

  Carry roundStart = warp.before;
  UNROLL(r, Rounds) {
    // The lanes form a ring, in which the last one passes on where it ended in the round before.
    const Carry end = BlockOwns ? after(warp, ends[r], total) : ends[r];
    const Ends<Carry> vector{shuffle(laneId() == lastLane ? roundStart : end, laneBefore), end};
    const Carry whole = foldOwn(r);
    Carry part = op.identity(), running = vector.before;
    UNROLL(i, Vector) {
      const int j = itemAt(r, i);
      part = i == 0 ? element(j) : op(part, element(j));
      const Carry next = after(vector, part, whole);
      results[j] = typename Op::State(Exclusive ? running : next);
      running = next;
    }
    roundStart = end;
  }
}
