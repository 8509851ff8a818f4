#pragma once

#include "topo/plan/plan.hpp"

namespace topo {

/// A link that the rings fill.
struct Bottleneck {
  LinkLoad link;
  NodeId device;  ///< the end by which it is known: the one away from the CPU
  NodeId other;
  /// Of full links, those that are overloaded or narrower than their peers hold the others back. Without any
  /// such, all are primary.
  bool isPrimary = true;
};

/// Any loaded link, with its ends told apart.
Bottleneck withEnds(const LinkLoad& link, const Fabric& fabric);

/// The primary ones first, and then the fullest.
std::vector<Bottleneck> bottlenecksOf(const Plan& plan);

/// `the PCIe link of mlx5_0`, `port mlx5_0`, `the XGMI connection of GPU0 and GPU1`.
std::string describe(const Bottleneck& bottleneck, const Plan& plan, const Release& release);

/// What links of its kind are called: `PCIe`, `port`, `XGMI`, `NVLink`, `C2C` or `CPU`.
std::string_view nameOf(LinkKind kind, const Release& release);

/// What a person calls a device at the end of a link: a NIC goes by its ports.
std::string endLabelOf(const Fabric& fabric, NodeId id);

}  // namespace topo
