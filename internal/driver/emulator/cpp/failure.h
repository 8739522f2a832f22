// Turns whatever goes wrong in a kernel into a report, and leaves the process alive.

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdint>
#include <cstdio>

uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

// Failure has the layout of the Go type of the same name.
struct Failure {
  uintptr_t address;  // of a stray access, or zero
  char text[504];
};

// Trap catches the failures of one launch, on the thread that makes it.
class Trap {
 public:
  // run calls body and reports whether it finished. A failure skips destructors on the way out.
  template <class Body>
  bool run(Failure* failure, int cpu_seconds, Body body) {
    failure_ = failure;
    arm(cpu_seconds);
    bool failed = sigsetjmp(escape_, true);
    if (!failed) body();
    disarm();
    return !failed;
  }

  [[noreturn, gnu::format(printf, 2, 3)]] void fail(const char* format, ...) {
    int used = snprintf(failure_->text, sizeof failure_->text, "block %u, thread %u: ", blockIdx.x, threadIdx.x);
    va_list values;
    va_start(values, format);
    vsnprintf(failure_->text + used, sizeof failure_->text - used, format, values);
    va_end(values);
    siglongjmp(escape_, 1);
  }

 private:
  static constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGVTALRM};

  void arm(int cpu_seconds) {
    thread_ = pthread_self();
    struct sigaction action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigfillset(&action.sa_mask);
    for (int signal : kSignals) sigaction(signal, &action, &previous_[signal]);

    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGVTALRM;
    event._sigev_un._tid = gettid();
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog_);
    itimerspec limit = {};
    limit.it_value.tv_sec = cpu_seconds;
    timer_settime(watchdog_, 0, &limit, nullptr);
  }

  void disarm() {
    timer_delete(watchdog_);
    for (int signal : kSignals) sigaction(signal, &previous_[signal], nullptr);
  }

  static void handle(int signal, siginfo_t* info, void* context);

  Failure* failure_;
  sigjmp_buf escape_;
  pthread_t thread_;
  timer_t watchdog_;
  struct sigaction previous_[NSIG];
};

Trap trap;

void Trap::handle(int signal, siginfo_t* info, void* context) {
  // A signal on another thread is the Go runtime's: a nil dereference, say.
  if (!pthread_equal(pthread_self(), trap.thread_)) return trap.previous_[signal].sa_sigaction(signal, info, context);
  if (signal == SIGVTALRM) trap.fail("still running at the time limit");
  if (signal == SIGFPE) trap.fail("integer division by zero, or one that overflows");
  if (signal == SIGILL) trap.fail("illegal instruction");
  trap.failure_->address = reinterpret_cast<uintptr_t>(info->si_addr);
  trap.fail("stray access at %p", info->si_addr);
}

// Place is how the compiler's checks (-fsanitize) begin their description of a site.
struct Place {
  const char* file;
  unsigned line;
};

}  // namespace emulator

extern "C" void __ubsan_handle_type_mismatch_v1(const emulator::Place* place, void* address) {
  emulator::trap.fail("misaligned access at %p (%s:%u)", address, place->file, place->line);
}

extern "C" void __ubsan_handle_out_of_bounds(const emulator::Place* place, uintptr_t index) {
  emulator::trap.fail("index %d is outside its array (%s:%u)", static_cast<int>(index), place->file, place->line);
}
