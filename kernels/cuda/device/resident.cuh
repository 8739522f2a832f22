// A persistent kernel of one block, which runs all the turns of a loop. It waits for no other block, and so cannot deadlock.
// It takes the blocks of each stage one after another, and these variables hide the real ones from that stage.

__shared__ uint3 blockIdx, gridDim;

// The stages run one at a time, so their shared arrays overlap.
alignas(128) __shared__ unsigned char sharedArena[SharedBytes];

template <class T> T& sharedAt(int offset) { return *reinterpret_cast<T*>(sharedArena + offset); }

// A block waits only for those before it, and here they have ended.
template <class Stage> void runBlocks(unsigned count, Stage stage) {
#pragma unroll 1
  for (unsigned block = 0; block < count; block++) {
    if (threadIdx.x == 0) blockIdx.x = block, gridDim.x = count;
    __syncthreads();
    stage();
    __syncthreads();
  }
}
