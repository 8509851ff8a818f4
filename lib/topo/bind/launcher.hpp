#pragma once

#include <functional>
#include <optional>
#include <string>

namespace topo {

// What a launcher and the user have told a process through its environment.

using Environment = std::function<std::optional<std::string>(const std::string& variable)>;

struct LocalRank {
  std::size_t number = 0;
  std::optional<std::size_t> count{};  ///< of the ranks on this host
  bool isBoundAlready = false;         ///< the launcher has given it CPUs of its own
};

/// It is an Error if no launcher has set one.
LocalRank findLocalRank(const Environment& environment);

}  // namespace topo
