#include "topo/loader/own_release.hpp"

#include <string>

namespace topo {

const Release& releaseOf(const Inventory& node) {
  return releaseOfFile(std::to_string(fileVersionOf(node.dialect)));
}

const Release& releaseOf(const Document& topology) {
  return releaseOfFile(get(topology.root(), Key::Version).value_or(""));
}

}  // namespace topo
