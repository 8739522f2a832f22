// The schedule of a kernel that holds its rows in registers, like a persistent reduction. Each row has one owner: a
// thread, part of a warp, a warp, a block or a cluster of blocks. No owner waits for another.
//
// Each warp of an owner takes a contiguous part of the row, in rounds of neighbouring vectors.

// The most warps in one owner.
constexpr int MaxParts = BlockOwns ? ClusterBlocks * Warps : 1;

// One warp's result, in whole words.
template <class T> struct alignas(alignof(T) < 4 ? 4 : alignof(T)) Part {
  T value;
};
template <class Op> using Parts = Part<typename Carrying<Op>::State>[MaxParts];

// A thread's items of its row. Their slots count from the start of the row's first vector.
struct HeldItems {
  idx origin;  // the position of slot 0; the items before the row itself are dead
  int lead;    // the slot of column 0
  int firstSlot, step;
  int width;
  Live live;

  int slot(int j) const { return firstSlot + u32(j) / Vector * step + u32(j) % Vector; }
  idx position(int j) const { return wrap(origin) + wrap(idx(slot(j))); }

  // Dead items get any value. The offset may differ from row to row.
  template <class T, class Stored, bool Constant> Loaded<T, Stored> load(Span<T, Stored, Constant> from, Live, idx offset = 0) const {
    Loaded<T, Stored> items;
    const i64 begin = i64(origin) + offset;
    if (Vector > 1 && Packet<Stored, Vector>::isAligned(from.data + begin) && begin >= 0 && begin + roundUp(lead + width, Vector) <= from.size) {
      const Stored* first = from.data + begin + firstSlot;
      UNROLL(r, Rounds) if (live.inRound(r)) items.packet[r].load(first + r * step);
    } else {
      const Span<Stored, Stored, Constant> raw{from.data, from.size};
      EACH(j) items.packet[j / Vector].set(j % Vector, raw.read(idx(wrap(position(j)) + wrap(offset)), live.has(j)));
    }
    return items;
  }

  // Starts bringing what a later block will load into L2, so that memory stays busy while owners compute.
  template <class S> void prefetch(S from, int ahead) const {
    const i64 begin = i64(origin) + ahead;
    if (threadIdx.x == 0) from.prefetch(begin + firstSlot, begin + minimum<int>(firstSlot + blockDim.x * ItemsPerThread, roundUp(lead + width, Vector)));
  }

  template <int Count, class T, class Stored, class Value> void store(Span<T, Stored> to, idx offset, Value value) const {
    const idx skew = origin & (Vector - 1);
    Items{position(0) - skew, step, live}.store<Count>(to, offset + skew, value);
  }
};

struct Owner {
  int shift, lanes;  // the owner has 1 << shift lanes in each of its warps
  int part, parts;   // this warp's place among the owner's
  idx row;
  bool exists;  // the last block may have more owners than there are rows
  bool leads;   // this thread stores what there is one of for the row
  Cluster cluster;
  int expected = 0;  // the bytes that are on their way to this block

  Owner(const Run& run, idx rows) {
    if constexpr (BlockOwns) {
      shift = 5, part = blockIdx.x % ClusterBlocks * warps() + warpId(), parts = ClusterBlocks * warps();
      row = blockIdx.x / ClusterBlocks;
    } else {
      shift = minimum<u32>(run.groupShift, MaxShift), part = 0, parts = 1;
      row = idx(blockIdx.x) * (Threads >> shift) + (threadIdx.x >> shift);
    }
    lanes = 1 << shift;
    exists = row < rows;
    leads = exists && part == 0 && lane() == 0;
  }

  // A block has only as many warps as its row needs.
  static int warps() { return blockDim.x / 32; }
  int lane() const { return threadIdx.x & (lanes - 1); }

  // The owner's threads within this block, and this one's place among them.
  int members() const { return BlockOwns ? blockDim.x : lanes; }
  int member() const { return BlockOwns ? threadIdx.x : lane(); }

  // Vectors start at multiples of Vector even if the row does not, unless the row would then not fit.
  HeldItems items(idx width) const {
    const idx begin = exists ? row * width : 0;
    const int columns = exists ? width : 0, skew = begin & (Vector - 1);
    const int lead = skew + columns <= parts * lanes * ItemsPerThread ? skew : 0;
    const int firstSlot = part * lanes * ItemsPerThread + lane() * Vector, step = lanes * Vector;
    return {begin - lead, lead, firstSlot, step, columns, {before(firstSlot, lead + columns) & ~0u << (firstSlot == 0 ? lead : 0)}};
  }

  // The bits of this thread's items whose slots are below end. Slots rise with the items, so those come first.
  u32 before(int firstSlot, int end) const {
    const int reach = clamp(end - firstSlot, 0, lanes * ItemsPerThread);
    const int count = (u32(reach) / Vector >> shift) * Vector + minimum(reach & (lanes * Vector - 1), Vector);
    return count == 32 ? ~0u : (1u << count) - 1;
  }

  // A barrier for the owner's threads within this block.
  static void sync() {
    if constexpr (BlockOwns) __syncthreads();
    else __syncwarp();
  }

  // Leaves each warp's value, which all its lanes have, at the given index of an array in every block of the owner.
  template <class T> void send(Part<T> (&shared)[MaxParts], int index, T value) {
    if constexpr (BlockOwns) {
      cluster.wait();
      if (laneId() < ClusterBlocks) cluster.send(shared[index], Part<T>{value}, laneId());
      expected += parts * sizeof(Part<T>);
    }
  }

  // Waits for all that has been sent.
  void receive() {
    __builtin_assume(parts > 0);
    if (expected > 0) cluster.receive(expected);
    expected = 0;
  }
};

// Whether an operator gives the very same bits for its operands in either order.
template <class Op> constexpr bool isSymmetric = false;
template <class T> constexpr bool isSymmetric<Sum<T>> = true;
template <class T, bool Greatest> constexpr bool isSymmetric<Extreme<T, Greatest>> = true;
template <class T, bool Greatest> constexpr bool isSymmetric<Locate<T, Greatest>> = true;

// Gives each of some neighbouring lanes the fold of their values, by butterfly shuffles. All get the same bits.
template <class Op, class T> T allReduce(const Op& op, T value, int lanes) {
#if __CUDA_ARCH__ >= 800
  if constexpr (same<Op, Extreme<u32, false>>) {
    if (lanes == 32) return __reduce_min_sync(FullMask, value);
  }
#endif
  UNROLL(level, 5) {
    if (level >= MaxShift || 1 << level >= lanes) break;
    const T other = shuffleXor(value, 1 << level);
    if constexpr (isSymmetric<Op>) value = op(value, other);
    else value = laneId() >> level & 1 ? op(other, value) : op(value, other);
  }
  return value;
}

// A reduction of the row has three steps, so that several can share the second: each warp sends its total, the owner
// receives, and every thread folds the totals.

template <class Op, class Value> auto sendTotal(Owner& owner, const Op& op, Parts<Op>& shared, Live live, Value value) {
  const auto carry = carrying(op);
  typename Carrying<Op>::State total = carry.identity();
  if constexpr (Op::commutes) total = allReduce(carry, decltype(total)(totalOfItems(op, live, value)), owner.lanes);
  else UNROLL(r, Rounds) total = carry(total, allReduce(op, foldVector(op, live, r, value), owner.lanes));
  owner.send(shared, owner.part, total);
  return total;
}

template <class Op, class Value, class Index> auto sendLocated(Owner& owner, const Op& op, Parts<Op>& shared, Mask live, Value value, Index index) {
  auto best = op.identity();
  locateInItems(op, best, live, value, index);
  best = allReduce(op, best, owner.lanes);
  owner.send(shared, owner.part, best);
  return best;
}

template <class Op, class T> T foldParts(const Owner& owner, const Op& own, Part<T> (&shared)[MaxParts], T total) {
  if constexpr (BlockOwns) {
    constexpr int Each = (MaxParts + 31) / 32, Lanes = MaxParts > 16 ? 32 : 16;
    const auto op = carrying(own);
    total = op.identity();
    UNROLL(k, Each) {
      if (const int part = laneId() % Lanes * Each + k; part < owner.parts) total = k == 0 ? shared[part].value : op(total, shared[part].value);
    }
    total = allReduce(op, total, Lanes);
  }
  return total;
}

// The element at one column of the row is the greatest of bits that are zero elsewhere.
template <class T> using Picking = Extreme<Register<T>, true>;

template <class T, class Value> auto sendPicked(Owner& owner, const HeldItems& items, Parts<Picking<T>>& shared, idx column, Value value) {
  const int wanted = int(column) + items.lead;
  const auto bits = [&](int j) { return Register<T>(items.slot(j) == wanted ? bitcast<Bits<T>>(T(value(j))) : 0); };
  return sendTotal(owner, Picking<T>{}, shared, items.live, bits);
}

template <class T> T picked(const Owner& owner, Parts<Picking<T>>& shared, Register<T> own) {
  return bitcast<T>(Bits<T>(foldParts(owner, Picking<T>{}, shared, own)));
}
