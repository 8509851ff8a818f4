#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "topo/base/bus_id.hpp"

namespace topo {

/// The libraries number the RDMA ports on one bus through, counting only those that a job selects. No file
/// can say that for every job, and two ports with one guid and number count as one wire. So where adapters
/// share a bus, a topology leaves the number of their first ports to the library.
class SharedBuses {
 public:
  void addAdapter(BusId function, const std::string& name) { names_[function.firstOnBus()].insert(name); }

  /// The adapter itself need not have been added.
  bool leaveNumberToLibrary(BusId function, const std::string& name, std::optional<std::int64_t> port) const {
    const auto found = names_.find(function.firstOnBus());
    return port == 1 && found != names_.end() && found->second.size() > found->second.count(name);
  }

 private:
  std::map<BusId, std::set<std::string>> names_;
};

}  // namespace topo
