#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/network/wiring.hpp"

namespace topo {

/// How a wiring differs from an earlier one.
struct WiringChanges {
  struct Change {
    enum class Kind : std::uint8_t { Moved, Lost, Slowed, Added };

    Kind kind;
    std::optional<CableId> before{};
    std::optional<CableId> now{};
  };

  Wiring baseline;
  std::vector<std::optional<UnitId>> unitNow{};  ///< for each unit of the baseline
  std::vector<Change> all{};

  std::size_t countOf(Change::Kind kind) const;
};

/// The stable name.
std::string_view nameOf(WiringChanges::Change::Kind kind);

/// Parts are known by their GUIDs, and those that were replaced by their names. Two wirings without a switch
/// in common are an Error that names `baselineName`.
WiringChanges compareWirings(Wiring baseline, const Wiring& now, const std::string& baselineName);

}  // namespace topo
