#pragma once

#include <string>
#include <vector>
#include "topo/findings/verdict.hpp"
#include "topo/fleet/fleet.hpp"
#include "topo/network/wiring.hpp"

namespace topo {

/// What the dumps of fabrics and the reports of lldpctl say together.
struct NetworkEvidence {
  Wiring wiring{};
  std::vector<Gap> gaps{};
  std::vector<UnreadableHost> unreadable{};
};

/// Reads files, directories and `-`, each known by its content. The nodes among them are filed in `fleet`. A
/// damaged dump is an Error; a host that cannot be read does not stop the others.
NetworkEvidence readNetwork(const std::vector<std::string>& operands, Fleet& fleet, Remarks& remarks);

/// Throws an Error that says why, unless it has any wiring.
void requireWiring(const NetworkEvidence& evidence, const std::string& firstOperand);

}  // namespace topo
