// Argmin and argmax of a whole array.
#include <cub/device/device_reduce.cuh>

#include "calls.cuh"

namespace {

template <class T, bool kMax>
void arg(Case& c) {
  const T* x = c.input<T>(0);
  int64_t n = c.count(0);
  T* extreme = c.device<T>(1);
  int64_t* at = c.pinned<int64_t>();
  c.offer("reduce", [=] {
    if constexpr (kMax) {
      CALL_CUB(DeviceReduce::ArgMax, x, extreme, at, n);
    } else {
      CALL_CUB(DeviceReduce::ArgMin, x, extreme, at, n);
    }
  });
  c.result(at);
}

template <class T>
void add(Workloads& all, const std::string& type) {
  all["argmin_" + type] = arg<T, false>;
  all["argmax_" + type] = arg<T, true>;
}

}  // namespace

Workloads arg_workloads() {
  Workloads all;
  add<int8_t>(all, "i8");
  add<int16_t>(all, "i16");
  add<int32_t>(all, "i32");
  add<int64_t>(all, "i64");
  add<__int128>(all, "i128");
  add<float>(all, "f32");
  add<double>(all, "f64");
  return all;
}
