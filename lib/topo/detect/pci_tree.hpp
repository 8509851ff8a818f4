#pragma once

#include "topo/base/error.hpp"
#include "topo/loader/release.hpp"
#include "topo/machine/sysfs/pci_bus.hpp"
#include "topo/machine/sysfs/processors.hpp"

namespace topo {

/// Grows a document's `cpu` and `pci` elements as the libraries do: a function that the document lists keeps
/// its place, any other goes where sysfs puts it, and no attribute is overwritten.
class PciTree {
 public:
  PciTree(Document& document, const Machine& machine, const PciBus& bus, const Release& release);

  const Machine& machine() const { return machine_; }
  const PciBus& bus() const { return bus_; }
  const Release& release() const { return release_; }
  pugi::xml_node root() const { return root_; }

  /// The element of a function, made with the switches above it if need be.
  pugi::xml_node place(const PciFunction& function) { return place(function.id(), &function); }
  /// The element of an accelerator that a probe reported. A partition has an address but no function, and
  /// takes the place and attributes of its device's first function.
  pugi::xml_node placeAccelerator(BusId id, DeviceKind kind);
  /// The element with that address, if there is one yet.
  pugi::xml_node find(BusId id) const;
  pugi::xml_node firstCpu();

  /// The bus ids of the functions that were placed without knowing their NUMA node.
  const std::vector<std::string>& withoutNode() const { return withoutNode_; }
  /// Marks a vendor's accelerators that this process may not use, remarks on them, and returns them.
  std::set<BusId> markHidden(std::uint32_t vendor, Remarks& remarks) const;
  /// Completes the elements that the document came with, and names those that the machine lacks.
  void finish(Remarks& remarks);

 private:
  pugi::xml_node place(BusId id, const PciFunction* function);
  pugi::xml_node cpu(int numaId);
  int numaNodeOf(const PciFunction& function);
  void fillCpu(pugi::xml_node element, int numaId) const;
  void fillPci(pugi::xml_node element, const PciFunction& function) const;

  const Machine& machine_;
  const PciBus& bus_;
  const Release& release_;
  pugi::xml_node root_;
  CpuIdentity identity_;
  std::vector<KernelNumaNode> nodes_;
  std::map<int, pugi::xml_node> cpus_;
  std::map<BusId, pugi::xml_node> placed_;
  std::map<BusId, pugi::xml_node> listed_;  ///< came with the document, and not yet met on the machine
  std::vector<std::string> withoutNode_;
};

}  // namespace topo
