#pragma once

#include <string>
#include <vector>

#include "topo/health/fleet_health.hpp"

namespace topo {

/// Whether a finding is a fault to mend. A gap is none, unless the site has made it an error.
inline bool isWork(const Finding& finding) {
  return finding.severity > (finding.rule == Rule::NotChecked ? Severity::Warning : Severity::Note);
}

/// One host of a fleet's report. It points into the report.
struct HostRow {
  struct OwnFinding {
    const Finding* finding;
    const Sentence* sentence;  ///< in the words that hold for this host

    std::string text() const;
    friend auto operator<=>(const OwnFinding&, const OwnFinding&) = default;
  };

  /// A device that a finding is about.
  struct FaultyDevice {
    BusId id;
    const Finding* finding;
    std::string slot;
    std::string serial;
  };

  std::string name;
  const FleetHealth::Outcome* outcome = nullptr;  ///< these three are null if the host was not read
  const FleetDesign* design = nullptr;
  const HostNameplates* nameplates = nullptr;
  std::string whyUnread{};
  std::vector<OwnFinding> findings{};  ///< its errors and warnings, the worst first

  Verdict verdict() const;
  /// A line for each finding, or the reason why there can be none.
  std::vector<std::string> findingTexts() const;
  /// Each once, with all that was behind a switch that is missing.
  std::vector<FaultyDevice> faultyDevices() const;
};

/// The hosts as a range for people.
std::string rangeText(const std::vector<std::string>& hosts);

/// Its hardware, with the product name of its GPUs if that is known.
std::string describe(const FleetDesign& design);

/// All hosts in natural order, with those that could not be read or did not answer.
std::vector<HostRow> hostRowsOf(const FleetHealth& health);

}  // namespace topo
