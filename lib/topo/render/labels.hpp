#pragma once

#include <map>

#include "topo/xml/meaning.hpp"

namespace topo {

/// What the tree and the pictures call an outline's elements.
class Labels {
 public:
  explicit Labels(const Outline& outline);

  /// `NUMA node 0`, `GPU 3`, `NIC`, `switch`.
  std::string title(const Element& element) const;

 private:
  std::map<const Element*, std::int64_t> numbers_;
};

/// `Gen5 x16`, `Gen5 x16, now Gen1 x8`, or nothing.
std::string linkText(const Element& pci);
/// For each element, whether its link has trained below its maximum, or has less bandwidth than a GPU or NIC
/// behind it or than most devices of its model.
std::vector<bool> narrowLinks(const Outline& outline);
/// `gfx942`, `sm_90`, `Ascend910B3, 20 AI cores, 40 vector cores`, or nothing.
std::string acceleratorText(const Element& accelerator);
/// `c2c to CPU`, or nothing.
std::string cpuLinkText(const Element& accelerator);
/// `400 Gb/s`, `down`, or nothing.
std::string netText(const Element& net);

}  // namespace topo
