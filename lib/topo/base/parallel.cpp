#include "topo/base/parallel.hpp"

#include <sched.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

namespace topo {

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kLeastItemsPerThread = 8;
  constexpr std::size_t kMostThreads = 16;
  cpu_set_t allowed;
  const auto cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? static_cast<std::size_t>(CPU_COUNT(&allowed))
                        : kMostThreads;
  const auto threads = std::min({cpus, kMostThreads, count / kLeastItemsPerThread});

  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto drain = [&] {
    try {
      for (auto index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(drain);
    } catch (const std::system_error&) {
      // No more threads can be had, so those that there are do the work.
    }
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace topo
