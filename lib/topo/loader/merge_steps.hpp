#pragma once

#include <memory>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/merge.hpp"
#include "topo/loader/merge_tree.hpp"
#include "topo/loader/plugin_nets.hpp"

namespace topo {

/// What a job on all of a machine's visible GPUs makes of a file.
struct MergedTopology {
  /// A net that was placed by another address than its own, away from where the file lists its NIC.
  struct StrayNet {
    std::size_t net;
    const Element* entry;
  };

  std::vector<const Device*> gpus;
  std::vector<PluginNet> nets;
  std::vector<StrayNet> strayNets{};
  std::unique_ptr<MergeElement> root{};
  Outline outline{};  ///< of `root`; its spans point into the file
  Merge ofFile{};     ///< what became of the file's elements
  Merge ofOutline{};
};

/// Goes through the library's steps: fill the GPUs, place the NICs, trim, and fuse the ranks' trees. What
/// stops it on the way is a finding. The file, which may be empty, and the machine must outlive the result.
MergedTopology mergeWithMachine(const Outline& file, const Inventory& machine, const Release& release,
                                Findings& findings);

}  // namespace topo
