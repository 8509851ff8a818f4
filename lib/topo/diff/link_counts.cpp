#include <algorithm>
#include <map>

#include "topo/base/text.hpp"
#include "topo/diff/ledger.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// The far end of a link, as the reference host has it.
struct LinkEnd {
  enum class Kind : std::uint8_t { Peer, GpuSwitch, Cpu };
  Kind kind;
  const Element* peer = nullptr;

  friend std::strong_ordering operator<=>(const LinkEnd&, const LinkEnd&) = default;
};

struct LinkCounts {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

using LinkTable = std::map<std::pair<const Element*, LinkEnd>, LinkCounts>;

/// Links to and from a device that only one host describes are that device's finding, and are left out.
void countLinks(const Pairing& pairing, bool isBefore, LinkTable& table) {
  const auto& outline = isBefore ? pairing.before() : pairing.after();
  std::map<std::string_view, const Element*> inReference;
  for (const auto* pci : outline.all(Tag::Pci)) {
    const auto* partner = isBefore ? pairing.afterOf(*pci) : pairing.beforeOf(*pci);
    if (partner == nullptr || acceleratorOf(*pci) == nullptr || acceleratorOf(*partner) == nullptr) continue;
    inReference.emplace(pci->text(Key::BusId), isBefore ? pci : partner);
  }
  for (const auto& link : outline.elements()) {
    if (!isPeerLink(link) && !link.is(Tag::C2c)) continue;
    const auto own = inReference.find(link.parent->parent->text(Key::BusId));
    const auto peer = inReference.find(link.text(Key::Target));
    LinkEnd end{leadsToCpu(link)         ? LinkEnd::Kind::Cpu
                : leadsToGpuSwitch(link) ? LinkEnd::Kind::GpuSwitch
                                         : LinkEnd::Kind::Peer};
    if (own == inReference.end() || (end.kind == LinkEnd::Kind::Peer && peer == inReference.end())) continue;
    if (end.kind == LinkEnd::Kind::Peer) end.peer = peer->second;
    auto& counts = table[{own->second, end}];
    (isBefore ? counts.before : counts.after) +=
        static_cast<std::int32_t>(numberOf(link, Key::Count).value_or(1));
  }
}

std::string nameOfEnd(const LinkEnd& end) {
  return end.peer != nullptr              ? describe(*end.peer)
         : end.kind == LinkEnd::Kind::Cpu ? "its CPU"
                                          : "the NVSwitch";
}

}  // namespace

void comparePeerLinks(Ledger& ledger) {
  LinkTable table;
  countLinks(ledger.pairing, true, table);
  countLinks(ledger.pairing, false, table);
  std::erase_if(table, [](const auto& entry) { return entry.second.before == entry.second.after; });

  // A failed link shows at both ends, and a GPU that lost all its links at every peer. So the GPUs with most
  // changes go first, and take the reverse directions with them.
  std::map<const Element*, int> changes;
  for (const auto& [link, counts] : table) ++changes[link.first];
  std::vector<std::pair<const Element*, int>> gpus(changes.begin(), changes.end());
  std::stable_sort(gpus.begin(), gpus.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  for (const auto& [gpu, count] : gpus) {
    LinkCounts total;
    std::vector<std::string> ends;
    for (auto link = table.lower_bound({gpu, {LinkEnd::Kind::Peer}});
         link != table.end() && link->first.first == gpu; ++link) {
      const auto& end = link->first.second;
      total.before += link->second.before;
      total.after += link->second.after;
      ends.push_back(nameOfEnd(end));
      if (end.peer != gpu) table.erase({end.peer, {LinkEnd::Kind::Peer, gpu}});
    }
    if (ends.empty()) continue;
    ledger.add(DifferenceKind::GpuLinks, *gpu, "{} has {} to {} instead of {}{}", describe(*gpu),
               counted(total.after, "link"), listed(ends, 3), total.before,
               total.before == total.after ? ", spread differently" : "");
  }
}

}  // namespace topo
