#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace topo {

/// Calls `work` with each index below `count`, on as many threads as this process may use.
/// The first exception is thrown again once all have stopped.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// Calls `make` for each index in parallel, and `take` with the results in order. Only a batch of results
/// is held at a time.
template <class Make, class Take>
void mapInOrder(std::size_t count, const Make& make, const Take& take) {
  constexpr std::size_t kBatch = 256;
  for (std::size_t start = 0; start < count; start += kBatch) {
    std::vector<decltype(make(start))> results(std::min(kBatch, count - start));
    parallelFor(results.size(), [&](std::size_t i) { results[i] = make(start + i); });
    for (auto& result : results) take(std::move(result));
  }
}

}  // namespace topo
