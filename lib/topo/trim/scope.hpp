#pragma once

#include "topo/inventory/inventory.hpp"
#include "topo/trim/selection.hpp"

namespace topo {

/// The devices of a node that a site's `--gpus` and `--nics` leave in. The node and the selection must
/// outlive it.
class Scope {
 public:
  Scope(const Inventory& node, const Selection& selection) : node_(node), selection_(selection) {}

  /// A switch is in if anything behind it is, and so is a hidden GPU, which has no number to tell by.
  bool covers(const Device& device) const;
  bool covers(const Port& port) const;
  /// What is none of the node's devices is in.
  bool covers(std::optional<BusId> id) const;

 private:
  const Inventory& node_;
  const Selection& selection_;
};

/// An entry of `--gpus` or `--nics` that a node lacks, wholly or in part.
struct AbsentEntry {
  const GpuSelection::Entry* gpus = nullptr;  ///< one of these two is null
  const NicSelection::Entry* nics = nullptr;
  bool isWhollyAbsent = true;
};

/// What may only be hidden from this process is not absent.
std::vector<AbsentEntry> findAbsentEntries(const Inventory& node, const Selection& selection);

}  // namespace topo
