#pragma once

#include <map>

#include "topo/machine/pci_names.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {

/// What the tree and the pictures call an outline's elements.
class Labels {
 public:
  Labels(const Outline& outline, const PciNames& names);

  /// `NUMA node 0`, `GPU 3`, `NIC`, `switch`.
  std::string title(const Element& element) const;
  /// The product's name, if the file has its ids and the system knows them.
  std::string product(const Element& pci) const;

 private:
  const PciNames& names_;
  std::map<const Element*, std::int64_t> numbers_;
  mutable std::map<std::pair<std::optional<std::uint32_t>, std::optional<std::uint32_t>>, std::string>
      products_;
};

/// `Gen5 x16`, `Gen5 x16, now Gen1 x8`, or nothing.
std::string linkText(const Element& pci);
/// For each element, whether its link has trained below its maximum, or has less bandwidth than a GPU or NIC
/// behind it or than most devices of its model.
std::vector<bool> narrowLinks(const Outline& outline);
/// `gfx942`, `sm_90`, `Ascend910B3, 20 AI and 40 vector cores`, or nothing.
std::string acceleratorText(const Element& accelerator);
/// `400 Gb/s`, `down`, or nothing.
std::string netText(const Element& net);

}  // namespace topo
