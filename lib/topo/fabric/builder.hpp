#pragma once

#include <map>
#include <memory_resource>
#include <set>
#include <tuple>

#include "topo/fabric/fabric.hpp"

namespace topo {

/// Builds a Fabric in the libraries' order: the tree of CPUs and PCI devices (builder_tree.cpp), then the
/// links across it (builder_links.cpp).
class FabricBuilder {
 public:
  FabricBuilder(const Release& release, const Merge& merge, Findings& findings)
      : release_(release), merge_(merge), findings_(findings) {}

  Fabric build(const Outline& outline);

 private:
  void addCpu(const Element& cpu);
  void requireCpuIdentity(const Element& cpu);
  void addPci(const Element& pci, NodeId parent);
  void addGpus(const Element& pci, NodeId parent);
  void addGpu(const Element& pci, const Element* gpu, NodeId parent);
  void requireGpuIdentity(const Element& gpu);
  std::optional<NodeId> addNic(const Element& holder, NodeId parent);
  void addNet(const Element& net, NodeId nic);
  void refuseGpuInSwitch(const Element& pci);
  void flattenBroadcomSwitches();
  void absorb(NodeId upper, NodeId lower);
  void refuseEmptyLowerLevel(NodeId upper, NodeId lower);
  void dropSlowerPorts();

  void addPeerLinks(const Element& device);
  void addPeerLink(const Element& link, NodeId from, double rate);
  void reportUnbuiltGpu(const Element& gpu);
  void refuseC2cInTrap(const Element& link, NodeId gpu);
  void addSwitchLink(const Element& link);
  void joinCpus();
  void checkReverseLinks();
  void explainByLinksOf(const Element& peer, Finding& oneWay) const;
  void checkSize();

  /// Reports the attribute's absence unless detection supplies it. Returns whether the library has a value.
  bool require(const Element& element, Key key, LoadResult otherwise = LoadResult::Rejected);
  std::uint32_t hostOf(const Element& element);
  NodeId addNode(NodeKind kind, const Element* element, std::optional<NodeId> parent,
                 std::uint64_t address = 0);
  std::optional<NodeId> find(NodeKind kind, std::uint32_t host, std::uint64_t address) const;

  /// For the links that elements state, whose repeats add up. Returns whether it is the first.
  bool accumulate(NodeId from, const Link& link);
  /// The same for a link whose reverse the other end must state.
  void connectOneWay(NodeId from, const Link& link, const Element& source);
  void sortLinks();
  void connectBoth(NodeId from, const Link& link);
  void accumulateBoth(NodeId from, const Link& link);

  const Release& release_;
  const Merge& merge_;
  Findings& findings_;
  Fabric fabric_;
  std::vector<const Element*> elementOfNode_;  ///< a `cpu`, `pci` or `net`; null for the NVSwitch
  struct DirectedLink {
    NodeId from;
    NodeId to;
    LinkKind kind;
    const Element* source;
  };
  std::vector<DirectedLink> directedLinks_;
  std::map<std::uint64_t, std::uint32_t> hosts_;
  std::pmr::monotonic_buffer_resource arena_{8192};
  std::pmr::map<std::tuple<std::uint64_t, NodeKind, std::uint32_t>, NodeId> byAddress_{&arena_};
  std::vector<std::optional<NodeId>> nodeOfElement_;
  std::optional<NodeId> gpuSwitch_;
  std::set<const Element*> strayLinks_;  ///< to a GPU that is not built
};

}  // namespace topo
