#pragma once

#include <deque>
#include <string>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/network/network.hpp"

namespace topo {

/// A finding, and the parts of the network that it is about.
struct NetworkFinding {
  Finding diagnostic;
  std::vector<std::string> hosts{};     ///< those to look at
  std::vector<std::string> switches{};  ///< as the input describes them
  std::string place{};                  ///< the first switch's short name
  std::vector<PlugId> plugs{};
  std::vector<UnitId> faultySwitches{};
  std::vector<CableId> cables{};

  NetworkFinding& onHost(const std::string& name);
  NetworkFinding& onPlug(PlugId id, const Network& network);
  NetworkFinding& onSwitch(const Unit& unit);
  /// Its switches, and the host at its end.
  NetworkFinding& onCable(CableId id, const Network& network);
  /// The fault is the switch's own.
  NetworkFinding& blame(UnitId id, const Network& network);
  void makeNote() { diagnostic.severity = Severity::Note; }
};

struct NetworkFindings {
  template <class... Args>
  NetworkFinding& add(Rule rule, fmt::format_string<Args...> message, Args&&... args) {
    return all.emplace_back(
        NetworkFinding{findingOf(rule, {}, Sentence(message, std::forward<Args>(args)...))});
  }

  std::deque<NetworkFinding> all;
  std::vector<Gap> gaps;
};

}  // namespace topo
