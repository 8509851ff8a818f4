#include "topo/job/log_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "topo/base/text.hpp"
#include "topo/loader/release.hpp"

namespace topo {
namespace {

using EntryKind = TreeEntry::Kind;
using EntryLink = TreeEntry::Link;

template <class Value, std::size_t kSize>
Value lookUp(const std::array<std::pair<std::string_view, Value>, kSize>& table, std::string_view word) {
  const auto* found = std::ranges::find(table, word, &std::pair<std::string_view, Value>::first);
  return found != table.end() ? found->second : Value::Other;
}

// From NCCL 2.30 a DEV has the GPU's place and links, and the GPU hangs below it.
constexpr auto kEntryKinds =
    std::to_array<std::pair<std::string_view, EntryKind>>({{"CPU", EntryKind::Cpu},
                                                           {"PCI", EntryKind::Switch},
                                                           {"GPU", EntryKind::Gpu},
                                                           {"DEV", EntryKind::Gpu},
                                                           {"NIC", EntryKind::Nic},
                                                           {"NET", EntryKind::Net},
                                                           {"NVS", EntryKind::GpuSwitch}});
constexpr auto kEntryLinks =
    std::to_array<std::pair<std::string_view, EntryLink>>({{"PCI", EntryLink::Pci},
                                                           {"NVL", EntryLink::Nvlink},
                                                           {"XGMI", EntryLink::Xgmi},
                                                           {"C2C", EntryLink::C2c},
                                                           {"NET", EntryLink::Net}});

/// A rank and a GUID differ on every host.
std::string traitsOf(EntryKind kind, std::string_view inParentheses) {
  constexpr std::size_t kIdDigits = 16;
  if (kind == EntryKind::Gpu) return std::string(inParentheses.size() == kIdDigits ? inParentheses : "");
  if (kind != EntryKind::Net) return std::string(inParentheses);
  const auto speed = inParentheses.rfind('/');
  return std::string(inParentheses.substr(inParentheses.substr(0, speed).rfind('/') + 1));
}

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

/// GB/s of one GPU link: the first of the libraries' rates of which every link's is a multiple.
double linkRateOf(const LogTree& tree, EntryLink kind) {
  static const std::vector<double> kNvlinkRates{20.6, 40.1, 20, 21, 22, 18, 25, 12};
  static const std::vector<double> kXgmiRates{48, 36, 24};
  const auto& rates = kind == EntryLink::Xgmi ? kXgmiRates : kNvlinkRates;
  const auto found = std::ranges::find_if(rates, [&](double rate) {
    return std::ranges::all_of(tree, [&](const TreeEntry& entry) {
      return entry.link != kind || std::abs(std::remainder(entry.bandwidth, rate)) < 0.06;
    });
  });
  return found != rates.end() ? *found : rates.back();
}

class TreeReader {
 public:
  TreeReader(const LogTree& tree, const std::map<int, std::string>& netNames, Inventory::Dialect dialect)
      : tree_(tree), netNames_(netNames) {
    node_.dialect =
        std::ranges::count(tree, EntryLink::Xgmi, &TreeEntry::link) > 0 ? Inventory::Dialect::Rccl : dialect;
    node_.hosts.emplace_back();
    node_.guessesLinks = true;
  }

  Inventory read() {
    bool isOwnHost = false;
    for (const auto& entry : tree_) {
      while (!open_.empty() && (open_.back().column >= entry.column || entry.link == EntryLink::None))
        open_.pop_back();
      if (entry.link == EntryLink::None) isOwnHost = entry.system == 0;
      if (isOwnHost) add(entry);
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
      case EntryLink::None: return addCpu(entry);
      case EntryLink::Pci: return addDevice(entry);
      case EntryLink::Net: return addNet(entry);
      case EntryLink::Nvlink:
      case EntryLink::Xgmi: return addGpuLink(entry);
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
    if (entry.bandwidth >= kLocalBandwidth || entry.kind == EntryKind::Cpu)
      return open_.push_back({entry.column, std::nullopt});
    Device device{.address = BusId::fromNumber(entry.id).str(),
                  .numaNode = node_.numaNodes.size() - 1,
                  .parent = holder(),
                  .maximumLink = PcieLink::carrying(entry.bandwidth)};
    if (const auto ids = parseInteger<std::uint64_t>(entry.traits, 16); ids > 0U)
      device.ids = {.vendor = *ids >> 48U, .device = *ids >> 32U & 0xffffU};
    device.kind = entry.kind == EntryKind::Gpu   ? DeviceKind::Gpu
                  : entry.kind == EntryKind::Nic ? DeviceKind::Nic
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

  void addGpuLink(const TreeEntry& entry) {
    if (!holder() || !node_.devices[*holder()].accelerator) return;
    auto& rate = rates_[entry.link];
    if (rate == 0) rate = linkRateOf(tree_, entry.link);
    const auto end = entry.kind == EntryKind::Gpu   ? FarEnd::Peer
                     : entry.kind == EntryKind::Cpu ? FarEnd::Cpu
                                                    : FarEnd::Switch;
    node_.devices[*holder()].accelerator->links.push_back(
        {entry.link == EntryLink::Xgmi ? LinkTechnology::Xgmi : LinkTechnology::Nvlink, end,
         end == FarEnd::Peer ? std::optional(BusId::fromNumber(entry.id)) : std::nullopt,
         std::llround(entry.bandwidth / rate)});
  }

  const LogTree& tree_;
  const std::map<int, std::string>& netNames_;
  Inventory node_;
  std::vector<Open> open_;
  std::map<EntryLink, double> rates_;
};

}  // namespace

std::optional<TreeEntry> parseTreeEntry(std::string_view message) {
  TreeEntry entry;
  entry.column = std::min(message.find_first_not_of(' '), message.size());
  auto rest = trimmed(message);
  if (rest.starts_with("+ ")) {
    const auto open = rest.find('[');
    const auto close = rest.find("] - ");
    const auto bandwidth =
        open < close && close != std::string_view::npos ? leadingNumber(rest.substr(open + 1)) : std::nullopt;
    if (!(bandwidth >= 0 && bandwidth <= kLocalBandwidth)) return std::nullopt;
    entry.link = lookUp(kEntryLinks, rest.substr(2, open - 2));
    entry.bandwidth = *bandwidth;
    rest.remove_prefix(close + 4);
  }
  const auto name = rest.substr(0, rest.find(' '));
  const auto traits = rest.substr(name.size());
  const auto slash = name.find('/');
  const bool hasTraits = traits.starts_with(" (") && traits.ends_with(')');
  if (slash == std::string_view::npos || (!traits.empty() && !hasTraits)) return std::nullopt;
  const auto numbers = name.substr(slash + 1);
  const auto dash = numbers.find('-');
  const auto id = parseInteger<std::uint64_t>(numbers.substr(dash + 1), 16);
  const auto system =
      dash != std::string_view::npos ? parseInteger<std::uint64_t>(numbers.substr(0, dash), 16) : 0;
  entry.kind = lookUp(kEntryKinds, name.substr(0, slash));
  if (!id || !system || (entry.link == EntryLink::None && entry.kind != EntryKind::Cpu)) return std::nullopt;
  entry.id = *id;
  entry.system = *system;
  if (hasTraits) entry.traits = traitsOf(entry.kind, traits.substr(2, traits.size() - 3));
  return entry;
}

bool isWhole(const LogTree& tree) {
  std::set<std::tuple<EntryKind, std::uint64_t, std::uint64_t>> parts;
  return !tree.empty() && tree.front().link == EntryLink::None &&
         std::ranges::all_of(tree, [&](const TreeEntry& entry) {
           const bool isPart = entry.link == EntryLink::None || entry.link == EntryLink::Net ||
                               (entry.link == EntryLink::Pci && entry.kind == EntryKind::Gpu);
           return !isPart || parts.emplace(entry.kind, entry.system, entry.id).second;
         });
}

Inventory inventoryOf(const LogTree& tree, const std::map<int, std::string>& netNames,
                      Inventory::Dialect dialect) {
  return TreeReader(tree, netNames, dialect).read();
}

}  // namespace topo
