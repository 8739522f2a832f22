// An inclusive sum in one pass: a scan in each tile, and a look-back across tiles.
struct Args {
  unsigned* x;
  unsigned long long* state;  // a ticket counter, then one slot for each tile
};

constexpr unsigned long long kPartial = 1ull << 32, kTotal = 2ull << 32;

template <class T>
T block_scan(T value) {
  __shared__ T warps[32];
  for (int step = 1; step < 32; step *= 2) {
    T earlier = __shfl_up_sync(~0u, value, step);
    if (threadIdx.x % 32 >= step) value += earlier;
  }
  if (threadIdx.x % 32 == 31) warps[threadIdx.x / 32] = value;
  __syncthreads();  // warps
  for (int warp = 0; warp < threadIdx.x / 32; warp++) value += warps[warp];
  return value;
}

unsigned look_back(unsigned long long* slots, int tile, unsigned sum) {
  atomicExch(&slots[tile], kPartial | sum);
  unsigned before = 0;
  for (int earlier = tile - 1; earlier >= 0; earlier--) {
    unsigned long long slot;
    while ((slot = atomicAdd(&slots[earlier], 0)) == 0) __nanosleep(20);
    before += slot;
    if (slot & kTotal) break;
  }
  atomicExch(&slots[tile], kTotal | (before + sum));
  return before;
}

extern "C" __global__ void __launch_bounds__(128, 2) kernel(Args a) {
  __shared__ unsigned tile, before;
  if (threadIdx.x == 0) tile = atomicAdd(a.state, 1);
  __syncthreads();
  unsigned* x = &a.x[tile * blockDim.x + threadIdx.x];
  unsigned sum = block_scan(*x);
  if (threadIdx.x == blockDim.x - 1) before = look_back(a.state + 1, tile, sum);
  __syncthreads();
  *x = before + sum;
}
