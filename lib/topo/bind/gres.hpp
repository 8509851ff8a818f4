#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topo/bind/binding.hpp"

namespace topo {

/// A GPU as Slurm's gres.conf describes it.
struct GresGpu {
  const Device* device;
  std::string file;
  /// Slurm numbers cores socket by socket. Nothing if the GPU is near no one socket.
  std::optional<std::pair<std::size_t, std::size_t>> cores{};
  std::vector<std::int64_t> links{};  ///< to each of the GPUs, with -1 for itself
};

/// In the order in which the vendor's runtime numbers them, since Slurm hands its own numbers to that. A node
/// that lacks what Slurm needs is an Error that says what.
std::vector<GresGpu> describeForSlurm(const Binder& binder);

}  // namespace topo
