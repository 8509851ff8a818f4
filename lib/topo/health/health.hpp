#pragma once

#include "topo/validate/validate.hpp"

namespace topo {

struct HealthOptions {
  std::optional<Release> release{};     ///< by default the machine's own
  const Inventory* expected = nullptr;  ///< a known good node
  std::set<Rule> ignored{};
};

struct HealthReport {
  std::string name;
  std::string library;
  std::vector<Diagnostic> diagnostics;  ///< the worst first; they have no place in a file
  std::vector<FileReport> files;        ///< the topology and graph files that the library would load
  bool hasAccelerators = false;

  std::size_t count(Severity severity) const;
};

/// Only reads. `machine` is what the inventory was made from; without it, the vendors' libraries and the
/// settings go unchecked.
HealthReport checkHealth(const Inventory& node, const Machine* machine, const HealthOptions& options);

}  // namespace topo
