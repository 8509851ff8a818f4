#pragma once

#include <span>
#include <string>

#include "topo/base/error.hpp"
#include "topo/network/network_report.hpp"
#include "topo/render/style.hpp"

namespace topo {

/// A value of `network --format`.
struct NetworkView {
  std::string_view name;
  std::string (*render)(const NetworkReport& report, const Style& style, Remarks& remarks);
  bool includesFindings = false;
  bool needsWiring = true;
};

/// The first is the default.
std::span<const NetworkView> allNetworkViews();

/// What the network is, as labelled lines.
std::vector<std::pair<std::string, std::string>> factsOf(const NetworkReport& report);
std::string renderNetworkFindings(const NetworkReport& report, const Style& style);
/// The gaps, and the hosts that could not be read.
std::string renderNetworkGaps(const NetworkReport& report, const Style& style);
/// `2 warnings, 1 note`, or why there is no count.
std::string closingOf(const NetworkReport& report);

/// A grid of hosts by ports, in a block for each group, as SVG.
std::string renderNetworkGrid(const NetworkReport& report);
/// The same below the facts.
std::string renderNetworkSvg(const NetworkReport& report);

// Slurm's topology.conf. A name that it could misread is an Error.
std::string renderSlurmTree(const Network& network, Remarks& remarks);
std::string renderSlurmBlocks(const Network& network, Remarks& remarks);

}  // namespace topo
