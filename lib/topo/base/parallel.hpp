#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace topo {

/// Calls `work` with each index below `count`, on as many threads as this process may use.
/// The first exception is thrown again once all have stopped.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// Calls `make` for each index in parallel, and `take` with the results in order, one at a time but on any of
/// the threads. Only a window of results is held.
template <class Make, class Take>
void mapInOrder(std::size_t count, const Make& make, const Take& take) {
  constexpr std::size_t kWindow = 64;
  std::vector<std::optional<decltype(make(count))>> window(std::min(kWindow, count));
  std::mutex mutex;
  std::condition_variable moved;
  std::size_t taken = 0;
  bool hasFailed = false;
  const auto deliver = [&](std::size_t index) {
    auto result = make(index);
    std::unique_lock lock(mutex);
    moved.wait(lock, [&] { return index < taken + kWindow || hasFailed; });
    if (hasFailed) return;
    window[index % kWindow] = std::move(result);
    for (; taken < count && window[taken % kWindow]; ++taken)
      take(*std::exchange(window[taken % kWindow], std::nullopt));
    moved.notify_all();
  };
  parallelFor(count, [&](std::size_t index) {
    try {
      deliver(index);
    } catch (...) {
      const std::lock_guard lock(mutex);
      hasFailed = true;
      moved.notify_all();
      throw;
    }
  });
}

}  // namespace topo
