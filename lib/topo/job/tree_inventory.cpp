#include "topo/job/tree_inventory.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include "topo/base/text.hpp"
#include "topo/loader/release.hpp"

namespace topo {
namespace {

CpuModel cpuOf(std::string_view traits) {
  constexpr std::array<const char*, 3> kArchitectures{"x86_64", "ppc64", "arm64"};
  constexpr std::array<const char*, 3> kVendors{"GenuineIntel", "AuthenticAMD", "CentaurHauls"};
  const auto numbers = split(traits, "/");
  const auto nameAt = [&](std::size_t place, const auto& names) -> std::optional<std::string> {
    const auto number = place < numbers.size() ? parseInteger<std::size_t>(numbers[place]).value_or(0) : 0;
    return number >= 1 && number <= names.size() ? std::optional(names[number - 1]) : std::nullopt;
  };
  const auto arch = nameAt(0, kArchitectures);
  return {arch, arch == kArchitectures[0] ? nameAt(1, kVendors) : std::nullopt};
}

/// GB/s of one GPU link: the first of the libraries' rates of which every link's is a multiple. Logs come
/// from releases older than the table of releases too, and the order settles which rate is the likelier.
double linkRateOf(const LogTree& tree, TreeEntry::Link kind) {
  static const std::vector<double> kNvlinkRates{20.6, 40.1, 20, 40, 21, 22, 18, 25, 12};
  static const std::vector<double> kXgmiRates{48, 36, 24};
  const auto& rates = kind == TreeEntry::Link::Xgmi ? kXgmiRates : kNvlinkRates;
  const auto found = std::ranges::find_if(rates, [&](double rate) {
    return std::ranges::all_of(tree, [&](const TreeEntry& entry) {
      constexpr double kMostLinks = 18.5;
      return entry.link != kind || (std::abs(std::remainder(entry.bandwidth, rate)) < 0.06 &&
                                    (rate > 40 || entry.bandwidth / rate < kMostLinks));
    });
  });
  return found != rates.end() ? *found : rates.back();
}

class TreeReader {
 public:
  TreeReader(const LogTree& tree, const std::map<int, std::string>& netNames, Inventory::Dialect dialect)
      : tree_(tree), netNames_(netNames) {
    node_.dialect = std::ranges::count(tree, TreeEntry::Link::Xgmi, &TreeEntry::link) > 0
                        ? Inventory::Dialect::Rccl
                        : dialect;
    node_.hosts.emplace_back();
    node_.guessesLinks = true;
  }

  Inventory read() {
    for (const auto& entry : tree_) {
      while (!open_.empty() && (open_.back().column >= entry.column || entry.link == TreeEntry::Link::None))
        open_.pop_back();
      add(entry);
    }
    node_.derive();
    return std::move(node_);
  }

 private:
  /// An entry that others may hang below.
  struct Open {
    std::size_t column;
    std::optional<std::size_t> device;
  };

  std::optional<std::size_t> holder() const { return open_.empty() ? std::nullopt : open_.back().device; }

  void add(const TreeEntry& entry) {
    switch (entry.link) {
      case TreeEntry::Link::None: return addCpu(entry);
      case TreeEntry::Link::Pci: return addDevice(entry);
      // Newer releases list each net again for their other ways to use it.
      case TreeEntry::Link::Net: return entry.kind == TreeEntry::Kind::Net ? addNet(entry) : void();
      case TreeEntry::Link::C2c: return addC2cLink(entry);
      case TreeEntry::Link::Nvlink:
      case TreeEntry::Link::Xgmi: return addGpuLink(entry);
      default: return;
    }
  }

  void addCpu(const TreeEntry& entry) {
    const bool isNumbered = entry.id < CpuSet::kCapacity;
    node_.numaNodes.push_back({.number = isNumbered ? std::optional<std::int64_t>(entry.id) : std::nullopt,
                               .cpu = cpuOf(entry.traits)});
  }

  void addDevice(const TreeEntry& entry) {
    // The NICs that are not on PCI share one entry. A link between two switches has no limit either.
    if (entry.bandwidth >= kLocalBandwidth || entry.kind == TreeEntry::Kind::Cpu)
      return open_.push_back({entry.column, std::nullopt});
    Device device{.address = BusId::fromNumber(entry.id).str(),
                  .numaNode = node_.numaNodes.size() - 1,
                  .parent = holder(),
                  .maximumLink = PcieLink::carrying(entry.bandwidth)};
    if (const auto ids = parseInteger<std::uint64_t>(entry.traits, 16); ids > 0U)
      device.ids = {.vendor = *ids >> 48U, .device = *ids >> 32U & 0xffffU};
    device.kind = entry.kind == TreeEntry::Kind::Gpu   ? DeviceKind::Gpu
                  : entry.kind == TreeEntry::Kind::Nic ? DeviceKind::Nic
                                                       : DeviceKind::Switch;
    constexpr std::uint32_t kNicClass = 0x020000;
    device.ids.classCode = device.computes()                ? kGpuClass
                           : device.kind == DeviceKind::Nic ? kNicClass
                                                            : kSwitchClass;
    if (device.computes()) {
      device.ids.vendor = node_.dialect == Inventory::Dialect::Rccl ? kAmdVendor : kNvidiaVendor;
      device.accelerator.emplace();
    }
    open_.push_back({entry.column, node_.devices.size()});
    node_.devices.push_back(std::move(device));
  }

  void addNet(const TreeEntry& entry) {
    const auto traits = split(entry.traits, "/");
    const double bandwidth = traits.size() == 2 ? leadingNumber(traits[1]).value_or(0) : entry.bandwidth;
    Port port{.device = holder(),
              .numaNode = node_.numaNodes.size() - 1,
              .libraryNumber = static_cast<int>(entry.id),
              .isUp = true,
              .megabits = std::llround(std::min(bandwidth, kLocalBandwidth) / netBandwidth(1))};
    if (traits.size() == 2) port.number = parseInteger<std::uint16_t>(traits[0]);
    if (const auto name = netNames_.find(static_cast<int>(entry.id)); name != netNames_.end())
      port.name = name->second;
    node_.ports.push_back(std::move(port));
  }

  void addC2cLink(const TreeEntry& entry) {
    constexpr double kRate = 44.712;
    if (holder() && node_.devices[*holder()].accelerator)
      node_.devices[*holder()].accelerator->links.push_back(
          {LinkTechnology::C2c, FarEnd::Cpu, std::nullopt, std::llround(entry.bandwidth / kRate)});
  }

  void addGpuLink(const TreeEntry& entry) {
    if (!holder() || !node_.devices[*holder()].accelerator) return;
    auto& rate = rates_[entry.link];
    if (rate == 0) rate = linkRateOf(tree_, entry.link);
    const auto end = entry.kind == TreeEntry::Kind::Gpu   ? FarEnd::Peer
                     : entry.kind == TreeEntry::Kind::Cpu ? FarEnd::Cpu
                                                          : FarEnd::Switch;
    node_.devices[*holder()].accelerator->links.push_back(
        {entry.link == TreeEntry::Link::Xgmi ? LinkTechnology::Xgmi : LinkTechnology::Nvlink, end,
         end == FarEnd::Peer ? std::optional(BusId::fromNumber(entry.id)) : std::nullopt,
         std::llround(entry.bandwidth / rate)});
  }

  const LogTree& tree_;
  const std::map<int, std::string>& netNames_;
  Inventory node_;
  std::vector<Open> open_;
  std::map<TreeEntry::Link, double> rates_;
};

}  // namespace

Inventory inventoryOf(const LogTree& tree, const std::map<int, std::string>& netNames,
                      Inventory::Dialect dialect) {
  return TreeReader(tree, netNames, dialect).read();
}

}  // namespace topo
