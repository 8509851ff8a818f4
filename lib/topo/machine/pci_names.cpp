#include "topo/machine/pci_names.hpp"

#include <fmt/format.h>

#include "topo/machine/machine.hpp"

namespace topo {

PciNames PciNames::installed() {
  const auto machine = Machine::live();
  for (const char* path : {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids", "/usr/share/pci.ids"}) {
    if (auto database = machine.ask(Topic::File, path)) return PciNames(std::move(*database));
  }
  return PciNames();
}

std::string PciNames::nameOf(const PciIds& ids) const {
  const auto [entry, isNew] = known_.try_emplace({ids.vendor, ids.device});
  if (isNew) entry->second = lookUp(ids);
  return entry->second;
}

std::string PciNames::lookUp(const PciIds& ids) const {
  // Files give invented switches the vendor 0 or 0xffff.
  if (ids.vendor.value_or(0) == 0 || ids.vendor >= 0xffffU) return "";
  const auto vendorLabel = fmt::format("\n{:04x}  ", *ids.vendor);
  const auto start = database_.find(vendorLabel);
  if (start == std::string::npos) return "";
  auto rest = std::string_view(database_).substr(start + vendorLabel.size());
  const auto nextLine = [&] {
    const auto line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return line;
  };
  const auto vendor = nextLine();
  const auto deviceLabel = fmt::format("\t{:04x}  ", ids.device.value_or(0));
  while (ids.device && (rest.starts_with('\t') || rest.starts_with('#'))) {
    if (const auto line = nextLine(); line.starts_with(deviceLabel))
      return std::string(line.substr(deviceLabel.size()));
  }
  return std::string(vendor);
}

}  // namespace topo
