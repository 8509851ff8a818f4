#include "topo/machine/pci_names.hpp"

#include <fmt/format.h>
#include <array>

#include "topo/base/text.hpp"
#include "topo/machine/machine.hpp"

namespace topo {

namespace {

struct Product {
  std::uint32_t vendor;
  std::uint32_t device;
  std::string_view name;
};

/// Accelerators that are newer than the `pci.ids` of distributions that clusters run.
constexpr auto kProducts = std::to_array<Product>({
    {kAmdVendor, 0x740c, "Instinct MI250X/MI250"},
    {kAmdVendor, 0x740f, "Instinct MI210"},
    {kAmdVendor, 0x74a0, "Instinct MI300A"},
    {kAmdVendor, 0x74a1, "Instinct MI300X"},
    {kAmdVendor, 0x74a2, "Instinct MI308X"},
    {kAmdVendor, 0x74a5, "Instinct MI325X"},
    {kAmdVendor, 0x74b5, "Instinct MI300X VF"},
    {kAmdVendor, 0x75a0, "Instinct MI350X"},
    {kAmdVendor, 0x75a3, "Instinct MI355X"},
    {kNvidiaVendor, 0x2330, "H100 SXM5 80GB"},
    {kNvidiaVendor, 0x2335, "H200 SXM 141GB"},
    {kNvidiaVendor, 0x2901, "B200"},
});

}  // namespace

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
  for (const auto& product : kProducts) {
    if (product.vendor == ids.vendor && product.device == ids.device) return std::string(product.name);
  }
  // Files give invented switches the vendor 0 or 0xffff.
  if (ids.vendor.value_or(0) == 0 || ids.vendor >= 0xffffU) return "";
  const auto vendorLabel = fmt::format("\n{:04x}  ", *ids.vendor);
  const auto start = database_.find(vendorLabel);
  if (start == std::string::npos) return "";
  auto rest = std::string_view(database_).substr(start + vendorLabel.size());
  const auto vendor = takeUpTo(rest, '\n');
  const auto deviceLabel = fmt::format("\t{:04x}  ", ids.device.value_or(0));
  while (ids.device && (rest.starts_with('\t') || rest.starts_with('#'))) {
    if (const auto line = takeUpTo(rest, '\n'); line.starts_with(deviceLabel))
      return std::string(line.substr(deviceLabel.size()));
  }
  return std::string(vendor);
}

}  // namespace topo
