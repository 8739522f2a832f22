// What stands for a Cluster when an owner is at most one block.

struct Cluster {
  void arrive() {}
  void wait() {}
  template <class T> void send(T& shared, T value, int) const { shared = value; }
  void receive(int) { __syncthreads(); }
};
