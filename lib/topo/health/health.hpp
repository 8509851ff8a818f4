#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "topo/findings/verdict.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/release.hpp"
#include "topo/loader/release_choice.hpp"
#include "topo/machine/machine.hpp"
#include "topo/plan/cost.hpp"
#include "topo/trim/selection.hpp"
#include "topo/validate/report.hpp"

namespace topo {

class Standard;

/// A site's policy.
struct HealthOptions {
  ReleaseChoice release{};  ///< by default the machine's own
  std::set<Rule> ignored{};
  std::set<DifferenceKind> ignoredKinds{};
  std::set<Rule> raised{};   ///< their findings of faults are errors
  Selection selection{};     ///< the GPUs and NICs that jobs use
  bool isUnderLoad = false;  ///< every GPU is busy
};

/// How much of a node's accelerators a check could see.
enum class Coverage : std::uint8_t {
  Whole,
  NoAccelerator,
  Partial,  ///< some are hidden or asleep, or no library is loaded for a tree
  Failed,   ///< there is a gap that matters
};

/// The stable name.
std::string_view nameOf(Coverage coverage);

/// As much of a host's report as one line tells.
struct HealthSummary {
  Assessment assessment;
  Coverage coverage;
  std::optional<Finding> worst;  ///< the first of the worst, unless all are notes
};

struct HealthReport {
  std::string name{};
  std::string library{};
  ReleaseOrigin libraryOrigin{};
  std::vector<Finding> diagnostics{};  ///< the worst first; they have no place in a file
  std::vector<FileReport> files{};     ///< the topology and graph files that the library would load
  std::vector<Gap> gaps{};
  Coverage coverage = Coverage::Whole;
  std::vector<PlanCost> costs{};            ///< of all its faults together
  std::shared_ptr<const Inventory> node{};  ///< what was checked; a fleet's reports do not keep it

  /// The node's own findings, and then those of its files.
  std::vector<const Finding*> allFindings() const;
  HealthSummary summary() const;
  /// Adds what `checkParticulars` has found on the same host.
  void add(const HealthReport& particulars);
};

/// Checks what hosts of one variant do not share: counters and NVLink domains, and with the `machine` that
/// the inventory was made from, its settings and whether its sources agree. It comes first, since it applies
/// the policy to `node`, and adds the files that it could not read.
HealthReport checkParticulars(Inventory& node, const Machine* machine, const HealthOptions& options);

/// Checks the rest, and sets the node beside `standard` if there is one.
HealthReport checkHardware(const Inventory& node, const Standard* standard, const HealthOptions& options);

/// Both. It only reads.
HealthReport checkHealth(Inventory node, const Machine* machine, const Standard* standard,
                         const HealthOptions& options);

}  // namespace topo
