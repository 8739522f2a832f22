// The schedule of a kernel that holds its rows in registers, like a persistent reduction. Each row has one owner: a
// thread, part of a warp, a warp, a block or a cluster of blocks. No owner waits for another.
//
// Each warp of an owner takes a contiguous part of the row, in rounds of neighbouring vectors.

// The most warps in one owner.
constexpr int MaxParts = BlockOwns ? ClusterBlocks * Warps : 1;

#ifdef __CUDA_ARCH__
inline void clusterArrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
inline void clusterWait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

// The same shared variable in another block of the cluster.
template <class T> T* inBlock(T* shared, u32 rank) {
  asm("mapa.u64 %0, %0, %1;" : "+l"(shared) : "r"(rank));
  return shared;
}
#else
inline void clusterArrive() { emulator_cluster_arrive(); }
inline void clusterWait() { emulator_cluster_wait(__LINE__); }
template <class T> T* inBlock(T* shared, u32 rank) { return static_cast<T*>(emulator_remote_shared(shared, rank)); }
#endif

// A thread's items of its row. Their slots count from the start of the row's first vector.
struct HeldItems {
  idx origin;  // the position of slot 0; the items before the row itself are dead
  int lead;    // the slot of column 0
  int firstSlot, step;
  int width;
  Live live;

  int slot(int j) const { return firstSlot + j / Vector * step + j % Vector; }
  idx position(int j) const { return wrap(origin) + wrap(idx(slot(j))); }

  // Dead items get any value. The offset may differ from row to row.
  template <class T, class Stored, bool Constant> Loaded<T, Stored> load(Span<T, Stored, Constant> from, Live, idx offset = 0) const {
    Loaded<T, Stored> items;
    const i64 begin = i64(origin) + offset;
    if (Packet<Stored, Vector>::isAligned(from.data + begin) && begin >= 0 && begin + roundUp(lead + width, Vector) <= from.size) {
      const Stored* first = from.data + begin + firstSlot;
      UNROLL(r, Rounds) if (live.inRound(r)) items.packet[r].load(first + r * step);
    } else {
      const Span<Stored, Stored, Constant> raw{from.data, from.size};
      EACH(j) items.packet[j / Vector].set(j % Vector, raw.read(idx(wrap(position(j)) + wrap(offset)), live.has(j)));
    }
    return items;
  }

  template <int Count, class T, class Stored, class Value> void store(Span<T, Stored> to, idx offset, Value value) const {
    const idx skew = origin & (Vector - 1);
    Items{position(0) - skew, step, live}.store<Count>(to, offset + skew, value);
  }
};

struct Owner {
  int lanes;        // the owner's threads in each of its warps: a power of two
  int part, parts;  // this warp's place among the owner's
  idx row;
  bool exists;  // the last block may have more owners than there are rows
  bool leads;   // this thread stores what there is one of for the row
  bool clusterStarted = false;

  Owner(const Run& run, idx rows) {
    if constexpr (BlockOwns) {
      lanes = 32, part = blockIdx.x % ClusterBlocks * warps() + warpId(), parts = ClusterBlocks * warps();
      row = blockIdx.x / ClusterBlocks;
    } else {
      lanes = 1 << run.groupShift, part = 0, parts = 1;
      row = idx(blockIdx.x) * (Threads >> run.groupShift) + (threadIdx.x >> run.groupShift);
    }
    exists = row < rows;
    leads = exists && part == 0 && lane() == 0;
    if constexpr (ClusterBlocks > 1) clusterArrive();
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
    return {begin - lead, lead, firstSlot, step, columns, itemsWithin(firstSlot, step, lead, lead + columns)};
  }

  // A barrier for the owner's threads within this block.
  static void sync() {
    if constexpr (BlockOwns) __syncthreads();
    else __syncwarp();
  }

  // Write calls its argument with shared variables and their values, which every block of the owner then gets.
  // All threads must make the call.
  template <class Write> void share(Write write) {
    if constexpr (ClusterBlocks > 1) {
      if (!clusterStarted) clusterWait();  // a block has no shared memory until it has started
      clusterStarted = true;
      write([](auto& shared, auto value, int block) { *inBlock(&shared, block) = value; });
      clusterArrive(), clusterWait();
    } else {
      write([](auto& shared, auto value, int) { shared = value; });
      __syncthreads();
    }
  }

  // Leaves each warp's value, which all its lanes have, at the given index of an array in every block.
  template <class T> void shareParts(T (&shared)[MaxParts], int index, T value) {
    share([&](auto put) {
      if (laneId() < ClusterBlocks) put(shared[index], value, laneId());
    });
  }

  // For the end of the kernel.
  void leave() const {
    if constexpr (ClusterBlocks > 1) {
      if (!clusterStarted) clusterWait();
    }
  }
};

// Whether an operator gives the very same bits for its operands in either order.
template <class Op> constexpr bool isSymmetric = false;
template <class T> constexpr bool isSymmetric<Sum<T>> = true;
template <class T, bool Greatest> constexpr bool isSymmetric<Extreme<T, Greatest>> = true;
template <class T, bool Greatest> constexpr bool isSymmetric<Locate<T, Greatest>> = true;

// Gives each of some neighbouring lanes the fold of their values, by butterfly shuffles. All get the same bits.
template <class Op, class T> T allReduce(const Op& op, T value, int lanes) {
  UNROLL(level, 5) {
    if (1 << level >= lanes) break;
    const T other = shuffleXor(value, 1 << level);
    if constexpr (isSymmetric<Op>) value = op(value, other);
    else value = laneId() >> level & 1 ? op(other, value) : op(value, other);
  }
  return value;
}

// Gives every thread of the owner the fold of its warps' totals.
template <class Op, class T> T reduceParts(Owner& owner, const Op& op, T (&shared)[MaxParts], T total) {
  if constexpr (!BlockOwns) return total;
  owner.shareParts(shared, owner.part, total);
  constexpr int Each = (MaxParts + 31) / 32, Lanes = MaxParts > 16 ? 32 : 16;
  total = op.identity();
  UNROLL(k, Each) if (const int part = laneId() % Lanes * Each + k; part < owner.parts) total = k == 0 ? shared[part] : op(total, shared[part]);
  return allReduce(op, total, Lanes);
}

template <class Op> using Parts = typename Carrying<Op>::State[MaxParts];

// The reduction of the row, in every thread of its owner.
template <class Op, class Value> auto reduceRow(Owner& owner, const Op& op, Parts<Op>& shared, Mask live, Value value) {
  const auto carry = carrying(op);
  typename Carrying<Op>::State total = carry.identity();
  if constexpr (Op::commutes) total = allReduce(carry, decltype(total)(totalOfItems(op, live, value)), owner.lanes);
  else UNROLL(r, Rounds) total = carry(total, allReduce(op, foldVector(op, live, r, value), owner.lanes));
  return reduceParts(owner, carry, shared, total);
}

template <class Op, class Value, class Index> auto locateInRow(Owner& owner, const Op& op, Parts<Op>& shared, Mask live, Value value, Index index) {
  auto best = op.identity();
  locateInItems(op, best, live, value, index);
  return reduceParts(owner, op, shared, allReduce(op, best, owner.lanes));
}

// The element at one column of the row, as the greatest of bits that are zero elsewhere.
template <class T> using Picking = Extreme<Register<T>, true>;

template <class T, class Value> T pickForRow(Owner& owner, const HeldItems& items, Parts<Picking<T>>& shared, idx column, Value value) {
  const int wanted = int(column) + items.lead;
  const auto bits = [&](int j) { return Register<T>(items.slot(j) == wanted ? bitcast<Bits<T>>(T(value(j))) : 0); };
  return bitcast<T>(Bits<T>(reduceRow(owner, Picking<T>{}, shared, items.live, bits)));
}

