#pragma once

#include <string_view>

#include "topo/base/pci_ids.hpp"

namespace topo {

/// A maker of accelerators. What can be asked about its devices is in the table of probes.
struct Vendor {
  std::uint32_t id;  ///< its own PCI vendor id; its partners' cards may have others
  DeviceKind kind;
  bool (*makes)(const PciIds& ids);
  std::string_view deviceNodes{};  ///< what its devices are called in /dev, before their numbers
  /// Any of these files, separated by spaces, or this symbol of the kernel, shows its peer-memory module.
  std::string_view peerMemoryFiles{};
  std::string_view peerMemorySymbol{};
  std::string_view peerMemoryModule{};  ///< a file that shows it too, but only to later releases
};

/// `id` must be that of a vendor in the table.
const Vendor& vendorWithId(std::uint32_t id);

/// Null if the function is no accelerator of a known vendor.
const Vendor* vendorOf(const PciIds& ids);

}  // namespace topo
