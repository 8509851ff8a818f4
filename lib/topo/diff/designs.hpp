#pragma once

#include <deque>
#include <string>
#include <vector>

#include "topo/diff/clusters.hpp"
#include "topo/fleet/design.hpp"

namespace topo {

struct Baseline {
  std::string name;
  Inventory node;
};

/// The hosts of one design.
struct DesignGroup {
  Design design;
  const Baseline* baseline = nullptr;
  std::vector<Variant> variants{};  ///< the commonest first
};

/// The baselines' designs come first, in their order, and may have no hosts.
std::deque<DesignGroup> sortIntoDesigns(const Fleet& fleet, const std::vector<Baseline>& baselines,
                                        const DiffOptions& options);

/// The baseline of a host's design; of several, the one from which it differs least. Null if none fits.
const Baseline* closestBaseline(const Inventory& host, const std::vector<Baseline>& baselines,
                                const DiffOptions& options);

}  // namespace topo
