#pragma once

#include <string>
#include <vector>
#include "topo/findings/finding.hpp"
#include "topo/findings/verdict.hpp"

namespace topo {

/// A finding about hosts that none of them shows alone.
struct JointFinding {
  Finding diagnostic;
  std::vector<std::string> hosts{};
  std::string place{};  ///< what it is about, if that is no host
};

struct JointFindings {
  std::vector<JointFinding> findings{};
  std::vector<Gap> gaps{};

  /// Adds a gap, and a finding for it, as a check of a host does. `place` is for one that names no host.
  void addGap(const Gap& gap, const std::string& place);
};

}  // namespace topo
