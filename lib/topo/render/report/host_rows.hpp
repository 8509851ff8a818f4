#pragma once

#include <string>
#include <vector>

#include "topo/health/fleet_health.hpp"

namespace topo {

/// One host of a fleet's report. It points into the report.
struct HostRow {
  struct OwnFinding {
    const Finding* finding;
    const Sentence* sentence;  ///< in the words that hold for this host

    std::string text() const;
    friend auto operator<=>(const OwnFinding&, const OwnFinding&) = default;
  };

  std::string name;
  const FleetHealth::Outcome* outcome = nullptr;  ///< null if the host was not read
  const HostNameplates* nameplates = nullptr;
  std::string whyUnread{};
  std::vector<OwnFinding> findings{};  ///< its errors and warnings, the worst first

  Verdict verdict() const;
  /// A line for each finding, or the reason why there can be none.
  std::vector<std::string> findingTexts() const;
};

/// All hosts in natural order, with those that could not be read or did not answer.
std::vector<HostRow> hostRowsOf(const FleetHealth& health);

}  // namespace topo
