#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/inventory/inventory.hpp"
#include "topo/loader/release.hpp"

namespace topo {

/// A net as a library's network plugin offers it.
struct PluginNet {
  std::string name;                ///< `mlx5_0`, or `mlx5_0+mlx5_1` for two ports that the plugin has joined
  const Port* port;                ///< the first of them
  std::optional<BusId> address{};  ///< where the library looks for it, if a file does not name it
  std::int64_t portNumber = 0;
  std::optional<std::int64_t> megabits{};
};

/// The nets of a job under the release's settings: the RDMA ports that are up, or failing any, the sockets.
std::vector<PluginNet> pluginNetsOf(const Inventory& machine, const Release& release);

/// Whether NCCL_IB_HCA leaves a job none of the RDMA ports that are up.
bool selectsNoRdmaPort(const Inventory& machine, const Settings& settings);

/// Whether the library looks for a port at another device's address, so that a file must name it to place it.
bool isFoundOnlyByName(const Inventory& node, const Port& port, const Settings& settings);

}  // namespace topo
