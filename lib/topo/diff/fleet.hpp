#pragma once

#include <functional>
#include <optional>

#include "topo/diff/catalogue.hpp"

namespace topo {

struct UnreadableHost {
  std::string name;
  std::string cause;
};

/// The hosts that were read, and one inventory for each variant among them.
struct Fleet {
  struct Host {
    std::string name;
    VariantId variant;
  };

  Catalogue catalogue;
  std::vector<Host> hosts;  ///< files in the order given, a stream's hosts by name
  std::vector<UnreadableHost> unreadable;
};

/// Reads nodes in any form, directories of them and, for `-`, a stream. A host that cannot be read does not
/// stop the others. `progress` is told from time to time how many have been read.
void readFleet(Fleet& fleet, const std::vector<std::string>& operands,
               const std::function<void(std::size_t)>& progress);

/// For each path its file name without `.xml` or `.json`; or where those collide, the shortest tail that
/// tells them apart.
std::vector<std::string> hostNamesFor(const std::vector<std::string>& paths);

}  // namespace topo
