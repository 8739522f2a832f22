// Fibers: stacks that hand the processor to each other without a system call.

#include <sys/mman.h>
#include <ucontext.h>

namespace emulator {

// Context is a place where execution stopped.
struct Context {
  void* registers[5];
};

// GCC requires that __builtin_longjmp is in another function than __builtin_setjmp. Without noipa,
// callers would keep values in the registers that these two seem to leave alone.
[[noreturn, gnu::noipa]] void resume(Context& to) { __builtin_longjmp(to.registers, 1); }

[[gnu::noipa]] void transfer(Context& from, Context& to) {
  if (!__builtin_setjmp(from.registers)) resume(to);
}

// Fiber is a stack that is made once and can be restarted at any time.
class Fiber {
 public:
  Context context;

  // restart makes the next transfer to context call body, which must not return.
  void restart(void (*body)()) {
    body_ = body;
    if (!stack_) create();
    context = start_;
  }

 private:
  static constexpr size_t kStackBytes = 512 << 10;
  static constexpr size_t kGuardBytes = 64 << 10;

  [[gnu::noipa]] void create() {
    void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, kGuardBytes, PROT_NONE)) trap.fail("no memory for a thread's stack");
    stack_ = stack;

    // Stacks that all began at one offset in a page would share a few cache sets.
    static size_t created;
    ucontext_t first;
    getcontext(&first);
    first.uc_stack.ss_sp = stack;
    first.uc_stack.ss_size = kStackBytes - created++ * 320 % 4096;
    makecontext(&first, boot, 0);
    booting_ = this;
    if (!__builtin_setjmp(creator_.registers)) setcontext(&first);
  }

  // boot's frame stays at the base of the stack for good, so start_ can be resumed again and again.
  static void boot() {
    Fiber* volatile self = booting_;
    if (!__builtin_setjmp(self->start_.registers)) resume(creator_);
    self->body_();
  }

  static inline Fiber* booting_;
  static inline Context creator_;

  void* stack_ = nullptr;
  void (*body_)();
  Context start_;
};

}  // namespace emulator
