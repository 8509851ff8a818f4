#include "topo/diff/pairing.hpp"

#include <algorithm>
#include <map>

#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

/// The switches above a `pci`, nearest first.
std::vector<const Element*> switchesAbove(const Element& pci) {
  std::vector<const Element*> chain;
  for (const auto* above = pci.parent; above->is(Tag::Pci); above = above->parent) chain.push_back(above);
  return chain;
}

/// What tells devices of a kind apart when their addresses cannot.
struct Surroundings {
  const Element* pci;
  std::optional<std::int64_t> numaNode;
  std::size_t depth;
  std::string_view model;
  std::string_view
      neighbour;  ///< under the same top switch, a NIC's first GPU by number, or a GPU's first net

  explicit Surroundings(const Element& device)
      : pci(&device), numaNode(numaNodeOf(device)), model(device.text(Key::Device)) {
    const auto chain = switchesAbove(device);
    depth = chain.size();
    const auto nearby = (chain.empty() ? device : *chain.back()).descendants();
    const bool isNic = kindOf(device) == DeviceKind::Nic;
    const auto other = std::find_if(nearby.begin(), nearby.end(),
                                    [&](const auto& each) { return each.is(isNic ? Tag::Gpu : Tag::Net); });
    if (other != nearby.end()) neighbour = other->text(isNic ? Key::Dev : Key::Name);
  }

  int likeness(const Surroundings& other) const {
    return (model == other.model ? 4 : 0) + (numaNode == other.numaNode ? 2 : 0) +
           (depth == other.depth ? 1 : 0) + (neighbour == other.neighbour ? 1 : 0);
  }
};

/// For each of `fewer`, its partner in `more`: in the same order, and as alike as that allows. Keeping the
/// order is what lets a swap of NUMA nodes show; pairing by place alone would undo it.
std::vector<std::size_t> alignInOrder(const std::vector<Surroundings>& fewer,
                                      const std::vector<Surroundings>& more) {
  constexpr std::size_t kMostCells = 1'000'000;
  auto spare = more.size() - fewer.size();
  if (fewer.size() * spare > kMostCells) spare = 0;
  // best[i][s]: the best total for fewer[i...], with s of `more` skipped so far.
  std::vector<std::vector<int>> best(fewer.size() + 1, std::vector<int>(spare + 2, 0));
  for (auto i = fewer.size(); i-- > 0;) {
    best[i][spare + 1] = -1;
    for (auto s = spare + 1; s-- > 0;)
      best[i][s] = std::max(fewer[i].likeness(more[i + s]) + best[i + 1][s], best[i][s + 1]);
  }
  std::vector<std::size_t> partners;
  for (std::size_t i = 0, s = 0; i < fewer.size(); ++i) {
    while (best[i][s] != fewer[i].likeness(more[i + s]) + best[i + 1][s]) ++s;
    partners.push_back(i + s);
  }
  return partners;
}

std::vector<Surroundings> unpairedInOrder(const Outline& outline, DeviceKind kind,
                                          const std::vector<const Element*>& partners) {
  std::vector<Surroundings> devices;
  for (const auto& device : numberedDevices(outline, kind)) {
    if (partners[device.pci->index] == nullptr) devices.emplace_back(*device.pci);
  }
  return devices;
}

}  // namespace

Pairing::Pairing(const Outline& before, const Outline& after, Method method)
    : before_(before),
      after_(after),
      method_(method),
      afterOf_(before.elements().size()),
      beforeOf_(after.elements().size()) {
  // Names follow the order of the bus, and shift when a NIC is missing, so structure does better without
  // them.
  if (method == Method::BusId) {
    pairByBusId();
    pairByNetName();
  }
  pairInOrder();
  pairSwitches();
}

void Pairing::join(const Element& before, const Element& after) {
  if (afterOf(before) != nullptr || beforeOf(after) != nullptr) return;
  afterOf_[before.index] = &after;
  beforeOf_[after.index] = &before;
  if (kindOf(before) != DeviceKind::Switch)
    ++(before.text(Key::BusId) == after.text(Key::BusId) ? inPlace_ : readdressed_);
}

void Pairing::pairByBusId() {
  std::multimap<std::string_view, const Element*> byBusId;
  for (const auto* pci : after_.all(Tag::Pci)) byBusId.emplace(pci->text(Key::BusId), pci);
  for (const auto* pci : before_.all(Tag::Pci)) {
    const auto found = byBusId.lower_bound(pci->text(Key::BusId));
    if (found == byBusId.end() || found->first != pci->text(Key::BusId)) continue;
    const auto kinds = std::pair(kindOf(*pci), kindOf(*found->second));
    if (kinds.first != kinds.second && kinds.first != DeviceKind::Other && kinds.second != DeviceKind::Other)
      continue;
    join(*pci, *found->second);
    byBusId.erase(found);
  }
}

void Pairing::pairByNetName() {
  std::map<std::string_view, const Element*> byName;
  for (const auto* net : after_.all(Tag::Net)) {
    if (net->has(Key::Name)) byName.emplace(net->text(Key::Name), net->enclosing(Tag::Pci));
  }
  for (const auto* net : before_.all(Tag::Net)) {
    const auto found = byName.find(net->text(Key::Name));
    const auto* pci = net->enclosing(Tag::Pci);
    if (pci != nullptr && found != byName.end() && found->second != nullptr) join(*pci, *found->second);
  }
}

void Pairing::pairInOrder() {
  for (const auto kind : {DeviceKind::Gpu, DeviceKind::Npu, DeviceKind::Nic, DeviceKind::Other}) {
    const auto before = unpairedInOrder(before_, kind, afterOf_);
    const auto after = unpairedInOrder(after_, kind, beforeOf_);
    const bool shrank = after.size() < before.size();
    const auto partners = shrank ? alignInOrder(after, before) : alignInOrder(before, after);
    for (std::size_t i = 0; i < partners.size(); ++i) {
      const auto& was = before[shrank ? partners[i] : i];
      const auto& is = after[shrank ? i : partners[i]];
      // At another address and of another model, it is another device.
      if (method_ == Method::Structure || was.model == is.model || was.model.empty() || is.model.empty())
        join(*was.pci, *is.pci);
    }
  }
}

/// A switch without a partner of its bus id gets the one that stands above most of its devices.
void Pairing::pairSwitches() {
  std::map<std::pair<const Element*, const Element*>, int> votes;
  for (const auto* pci : before_.all(Tag::Pci)) {
    if (afterOf(*pci) == nullptr || kindOf(*pci) == DeviceKind::Switch) continue;
    const auto was = switchesAbove(*pci);
    const auto is = switchesAbove(*afterOf(*pci));
    for (std::size_t i = 0; was.size() == is.size() && i < was.size(); ++i) ++votes[{was[i], is[i]}];
  }
  std::vector<std::pair<std::pair<const Element*, const Element*>, int>> ranked(votes.begin(), votes.end());
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  for (const auto& [pair, count] : ranked) join(*pair.first, *pair.second);
}

}  // namespace topo
