#include "topo/job/log_tree.hpp"

#include <algorithm>
#include <array>
#include <map>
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

/// The hosts are numbered by their lowest ranks.
std::uint64_t systemOfRanks(const LogTree& tree, const std::set<int>& localRanks) {
  if (localRanks.empty()) return 0;
  std::map<std::uint64_t, int> gpusOfSystem;
  for (const auto& entry : tree) {
    if (entry.link == EntryLink::Pci && entry.kind == EntryKind::Gpu) ++gpusOfSystem[entry.system];
  }
  int lowest = *localRanks.begin();
  // A launcher that deals ranks out in turn gives the first of them to each host.
  const bool isDealt =
      localRanks.size() > 1 && std::ranges::all_of(localRanks, [&](int rank) {
        return (rank - lowest) % static_cast<int>(std::max<std::size_t>(gpusOfSystem.size(), 1)) == 0;
      });
  if (isDealt && gpusOfSystem.contains(lowest)) return lowest;
  for (const auto& [system, gpus] : gpusOfSystem) {
    if (lowest < gpus) return system;
    lowest -= gpus;
  }
  return 0;
}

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
           const bool isPart = entry.link == EntryLink::None ||
                               (entry.link == EntryLink::Net && entry.kind == EntryKind::Net) ||
                               (entry.link == EntryLink::Pci && entry.kind == EntryKind::Gpu);
           return !isPart || parts.emplace(entry.kind, entry.system, entry.id).second;
         });
}

LogTree ownPartOf(const LogTree& tree, const std::set<int>& localRanks, std::vector<std::size_t>& lines) {
  const auto own = systemOfRanks(tree, localRanks);
  LogTree part;
  bool isOwn = false;
  for (std::size_t index = 0; index < tree.size(); ++index) {
    if (tree[index].link == EntryLink::None) isOwn = tree[index].system == own;
    if (!isOwn) continue;
    lines[part.size()] = lines[index];
    part.emplace_back(tree[index]).system = 0;
  }
  lines.resize(part.size());
  return part;
}

}  // namespace topo
