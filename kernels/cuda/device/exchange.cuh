// Moving the elements of a held row among its owner's threads, through shared memory.

// All the stages of a kernel take turns in this. Each thread adds ExchangeBytes to its owner's share.
struct Exchange {
  alignas(16) u8 bytes[Threads * ExchangeBytes];

  // Waits until the stage before is done with the owner's share, and returns it.
  template <class T> T* take(const Owner& owner) {
    owner.sync();
    return reinterpret_cast<T*>(bytes + (threadIdx.x - owner.member()) * ExchangeBytes);
  }

  // The same for all that the owner's block has, or its warp if the owner is smaller.
  template <class T> T* takeWhole(const Owner& owner) {
    static_assert(sizeof(T) <= (BlockOwns ? Threads : 32) * ExchangeBytes);
    owner.sync();
    return reinterpret_cast<T*>(bytes + (BlockOwns ? 0 : warpId() * 32 * ExchangeBytes));
  }
};

// Each item gets the element at some column of its row.
template <class T, class Value, class Column>
void pickForItems(T (&picked)[ItemsPerThread], const Owner& owner, const HeldItems& items, Exchange& exchange, Value value, Column column) {
  static_assert(ItemsPerThread * sizeof(T) <= ExchangeBytes);
  T* row = exchange.take<T>(owner);
  EACH(j) row[items.slot(j)] = value(j);
  owner.sync();
  const u32 last = owner.members() * ItemsPerThread - 1;
  EACH(j) picked[j] = row[minimum(u32(column(j)) + items.lead, last)];
}

// Stores rows that are so narrow that a thread's own writes would each fill only part of a sector. The rows of a warp
// lie end to end, so it gathers them and writes them out together.
template <class T, class Stored, class Value>
void storeNarrowRows(Span<T, Stored> to, const Owner& owner, const HeldItems& items, Exchange& exchange, Value value) {
  static_assert(Vector == 1 && !BlockOwns && ItemsPerThread * sizeof(T) <= ExchangeBytes);
  T* rows = exchange.takeWhole<T>(owner);
  const idx first = shuffle(items.origin, 0);
  EACH(j) if (items.live.has(j)) rows[items.position(j) - first] = value(j);
  const int count = __popc(ballot(owner.leads)) * shuffle(items.width, 0);
  __syncwarp();
  EACH(j) if (const int at = j * 32 + laneId(); at < count) to.write(first + at, rows[at]);
}

// A key beside its slot in one unsigned integer. No two are equal, and their order is that of a stable sort.
template <class Key, int SlotBytes> struct Entries {
  static constexpr int bytes = sizeof(Key) > SlotBytes ? sizeof(Key) : SlotBytes;
  using Entry = Choose<bytes == 2, u32, Choose<bytes == 4, u64, u128>>;
  static constexpr Entry last = ~Entry(0);

  static Register<Key> ordered(Key key) { return Bits<Key>(key) ^ (isSigned<Key> ? Register<Key>(1) << (8 * sizeof(Key) - 1) : 0); }
  static Entry of(Register<Key> key, int slot) { return Entry(key) << 8 * SlotBytes | u32(slot); }
  static int slotOf(Entry entry) { return u32(entry) & ~0u >> (32 - 8 * SlotBytes); }
};
