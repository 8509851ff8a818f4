#pragma once

#include <map>
#include <optional>
#include <vector>

#include "topo/findings/finding.hpp"
#include "topo/inventory/inventory.hpp"
#include "topo/loader/merge_tree.hpp"
#include "topo/loader/plugin_nets.hpp"

namespace topo {

/// Fills a tree from a machine, as a library's detection does.
class MergeFiller {
 public:
  MergeFiller(const Inventory& machine, const Release& release);

  /// The GPUs that a process on the machine sees, in bus order.
  const std::vector<const Device*>& gpus() const { return gpus_; }
  /// Whether sysfs has a function with exactly that bus id.
  bool isReal(std::string_view address) const { return functions_.contains(address); }

  /// Finds or places the GPU of a rank, fills it and all above it, and marks it to be kept.
  void fillGpu(MergeElement& root, std::size_t rank, Findings& findings) const;
  /// The same for a net, except that most releases fill nothing above one that the tree names. Returns its
  /// element.
  MergeElement& fillNet(MergeElement& root, const PluginNet& net, std::size_t number) const;
  /// Gives a `cpu` the hash of the host on which the job runs.
  void stampHost(MergeElement& cpu) const;

 private:
  /// What sysfs says of a function.
  struct Function {
    const Device* parent = nullptr;
    std::int64_t numaNode = -1;
    Device facts{};
  };

  Function functionOf(const Device& device) const;
  /// A function that is none of the inventory's devices shares the switch of `neighbour`, which is on its
  /// bus.
  Function functionBeside(const Device& neighbour, BusId address) const;
  MergeElement& place(MergeElement& root, const std::string& address, const Function& function) const;
  MergeElement& cpuOf(MergeElement& root, std::int64_t numaNode) const;
  void fillBranch(MergeElement& pci) const;
  void fillCpu(MergeElement& cpu) const;

  const Device* sourceOfLinks(const MergeElement& gpu, std::size_t rank, Findings& findings) const;
  void addLinks(MergeElement& root, MergeElement& gpu, const Device& source) const;
  void classifyLinks(MergeElement& gpu, Findings& findings) const;

  const Inventory& machine_;
  const Release& release_;
  std::map<std::string, Function, std::less<>> functions_;
  std::vector<const Device*> gpus_;
};

}  // namespace topo
