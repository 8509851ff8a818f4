#pragma once

#include "topo/machine/pci_names.hpp"
#include "topo/render/style.hpp"
#include "topo/xml/outline.hpp"

namespace topo {

/// The topology as an indented tree, a device a line.
std::string renderTree(const Outline& outline, const PciNames& names, const Style& style);

}  // namespace topo
