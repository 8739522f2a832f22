// How the blocks of a thread block cluster send each other values, through distributed shared memory.
//
// A barrier that orders memory would wait for all of a thread's loads and stores. So values travel by asynchronous
// stores, and the receiver counts their bytes on an mbarrier. Two of those take turns, since a block can be one
// exchange ahead of another, but not two.

struct Cluster {
  int exchanges = 0;
  bool arrived = false;

  Cluster() {
#ifdef __CUDA_ARCH__
    if (threadIdx.x == 0) {
      UNROLL(turn, 2) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(mbarrier(turn)));
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
#endif
    arrive();  // a block has no shared memory until it has started
  }

  // The two halves of a barrier that orders no memory.
  void arrive() {
    wait();
    arrived = true;
#ifdef __CUDA_ARCH__
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#else
    emulator_cluster_arrive();
#endif
  }

  void wait() {
#ifdef __CUDA_ARCH__
    if (arrived) asm volatile("barrier.cluster.wait;" ::: "memory");
#else
    if (arrived) emulator_cluster_wait(__LINE__);
#endif
    arrived = false;
  }

  // Sets a shared variable of whole words in the block of some rank. The barrier must have been waited for.
  template <class T> void send(T& shared, T value, int rank) const {
#ifdef __CUDA_ARCH__
    const Words<T> words(value);
    const u32 to = inBlock(__cvta_generic_to_shared(&shared), rank), counter = inBlock(mbarrier(exchanges % 2), rank);
    UNROLL(w, words.count) {
      if constexpr (alignof(T) < 8) {
        asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];"
                     ::"r"(to + 4 * w), "r"(words.word[w]), "r"(counter) : "memory");
      } else if (w % 2 == 1) {
        asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];"
                     ::"r"(to + 4 * w - 4), "l"(u64(words.word[w]) << 32 | words.word[w - 1]), "r"(counter) : "memory");
      }
    }
#else
    *static_cast<T*>(emulator_remote_shared(&shared, rank)) = value;
#endif
  }

  // Waits until this block has been sent some bytes. For all threads of the cluster.
  void receive([[maybe_unused]] int bytes) {
#ifdef __CUDA_ARCH__
    const u32 counter = mbarrier(exchanges % 2);
    if (threadIdx.x == 0) asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(counter), "r"(bytes) : "memory");
    for (u32 done = 0; !done;) {
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                   : "=r"(done) : "r"(counter), "r"(exchanges / 2 % 2) : "memory");
    }
#else
    arrive(), wait();
#endif
    exchanges++;
  }

#ifdef __CUDA_ARCH__
  static u32 mbarrier(int turn) {
    __shared__ u64 mbarriers[2];
    return __cvta_generic_to_shared(mbarriers + turn);
  }

  static u32 inBlock(u32 address, int rank) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
  }
#endif
};
