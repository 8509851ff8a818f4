#pragma once

#include <map>
#include <memory>
#include <set>

#include "topo/diff/difference.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/release.hpp"
#include "topo/machine/machine.hpp"
#include "topo/validate/report.hpp"

namespace topo {

/// A site's policy.
struct HealthOptions {
  std::optional<Release> release{};     ///< by default the machine's own
  const Inventory* expected = nullptr;  ///< a known good node, or a template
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
  Partial,  ///< some are hidden, or no library is loaded for a tree
  Failed,   ///< their library did not answer or a file could not be read, so that finding no error means
            ///< nothing
};

struct HealthReport {
  std::string name;
  std::string library;
  std::vector<Finding> diagnostics{};  ///< the worst first; they have no place in a file
  std::vector<FileReport> files{};     ///< the topology and graph files that the library would load
  Coverage coverage = Coverage::Whole;
  /// The GPUs that suffer from a fault in a NIC, by its address.
  std::map<BusId, std::string> affectedGpus{};

  /// What was checked. A fleet's reports do not keep it.
  std::shared_ptr<const Inventory> node{};

  /// The node's own findings, and then those of its files.
  std::vector<const Finding*> allFindings() const;

  std::size_t count(Severity severity) const;
  bool isUndecided() const { return coverage == Coverage::Failed && count(Severity::Error) == 0; }
  bool isHealthy() const { return count(Severity::Error) == 0 && !isUndecided(); }
  /// The first of the worst, unless all are notes.
  const Finding* worst() const;
};

/// Only reads. `machine` is what the inventory was made from; without it, the settings go unchecked, and
/// whether the sources agree.
HealthReport checkHealth(Inventory node, const Machine* machine, const HealthOptions& options);

}  // namespace topo
