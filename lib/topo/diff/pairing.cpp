#include "topo/diff/pairing.hpp"

#include <algorithm>
#include <map>

namespace topo {
namespace {

/// The switches above a device, nearest first.
std::vector<const Device*> switchesAbove(const Inventory& node, const Device& device) {
  std::vector<const Device*> chain;
  for (const auto* above = node.parentOf(device); above != nullptr; above = node.parentOf(*above))
    chain.push_back(above);
  return chain;
}

/// A device that has no partner yet.
struct Candidate {
  const Inventory* node;
  const Device* device;
  std::vector<const Device*> switches;
  /// Under the same top switch, a NIC's first GPU by its number, or any other device's first port.
  std::string neighbour{};
};

Candidate candidateFor(const Inventory& node, const Device& device) {
  Candidate candidate{&node, &device, switchesAbove(node, device)};
  for (const auto& other : node.branchOf(candidate.switches.empty() ? device : *candidate.switches.back())) {
    if (device.kind == DeviceKind::Nic && other.number) candidate.neighbour = std::to_string(*other.number);
    if (device.kind != DeviceKind::Nic && !other.ports.empty())
      candidate.neighbour = node.ports[other.ports.front()].label;
    if (!candidate.neighbour.empty()) break;
  }
  return candidate;
}

/// What tells devices of a kind apart when their addresses cannot.
int likeness(const Candidate& a, const Candidate& b) {
  return (a.device->ids.device == b.device->ids.device ? 4 : 0) +
         (a.node->nodeOf(*a.device).number == b.node->nodeOf(*b.device).number ? 2 : 0) +
         (a.switches.size() == b.switches.size() ? 1 : 0) + (a.neighbour == b.neighbour ? 1 : 0);
}

/// For each of `fewer`, its partner in `more`: in the same order, and as alike as that allows. Keeping the
/// order is what lets a swap of NUMA nodes show; pairing by place alone would undo it.
std::vector<std::size_t> alignInOrder(const std::vector<Candidate>& fewer,
                                      const std::vector<Candidate>& more) {
  constexpr std::size_t kMostCells = 1'000'000;
  auto spare = more.size() - fewer.size();
  if (fewer.size() * spare > kMostCells) spare = 0;
  // best[i][s]: the best total for fewer[i...], with s of `more` skipped so far.
  std::vector<std::vector<int>> best(fewer.size() + 1, std::vector<int>(spare + 2, 0));
  for (auto i = fewer.size(); i-- > 0;) {
    best[i][spare + 1] = -1;
    for (auto s = spare + 1; s-- > 0;)
      best[i][s] = std::max(likeness(fewer[i], more[i + s]) + best[i + 1][s], best[i][s + 1]);
  }
  std::vector<std::size_t> partners;
  for (std::size_t i = 0, s = 0; i < fewer.size(); ++i) {
    while (best[i][s] != likeness(fewer[i], more[i + s]) + best[i + 1][s]) ++s;
    partners.push_back(i + s);
  }
  return partners;
}

std::vector<Candidate> unpairedInOrder(const Inventory& node, std::size_t host, DeviceKind kind,
                                       const std::vector<const Device*>& partners) {
  std::vector<Candidate> candidates;
  for (const auto* device : node.inOrder(kind)) {
    if (device->host == host && partners[device->index] == nullptr)
      candidates.push_back(candidateFor(node, *device));
  }
  return candidates;
}

}  // namespace

Pairing::Pairing(const Inventory& before, const Inventory& after, Method method)
    : before_(before),
      after_(after),
      method_(method),
      afterOf_(before.devices.size()),
      beforeOf_(after.devices.size()) {
  // Names follow the order of the bus, and shift when a NIC is missing, so structure does better without
  // them.
  if (method == Method::BusId) {
    pairByBusId();
    pairByNetName();
  }
  if (std::ranges::count(afterOf_, nullptr) == 0) return;
  for (std::size_t host = 0; host < std::min(before.hosts.size(), after.hosts.size()); ++host) {
    for (const auto kind : {DeviceKind::Gpu, DeviceKind::Npu, DeviceKind::Nic, DeviceKind::Other})
      pairInOrder(host, kind);
  }
  pairSwitches();
}

Pairing Pairing::likeliest(const Inventory& before, const Inventory& after) {
  Pairing byBusId(before, after, Method::BusId);
  if (byBusId.isMostlyReaddressed()) return {before, after, Method::Structure};
  return byBusId;
}

void Pairing::join(const Device& before, const Device& after) {
  if (afterOf(before) != nullptr || beforeOf(after) != nullptr) return;
  afterOf_[before.index] = &after;
  beforeOf_[after.index] = &before;
  if (before.kind != DeviceKind::Switch) ++(before.address == after.address ? inPlace_ : readdressed_);
}

void Pairing::pairByBusId() {
  using Address = std::pair<std::size_t, std::string_view>;
  std::multimap<Address, const Device*> byAddress;
  for (const auto& device : after_.devices) byAddress.emplace(Address(device.host, device.address), &device);
  for (const auto& device : before_.devices) {
    const Address address(device.host, device.address);
    const auto found = byAddress.lower_bound(address);
    if (found == byAddress.end() || found->first != address) continue;
    const auto otherKind = found->second->kind;
    if (device.kind != otherKind && device.kind != DeviceKind::Other && otherKind != DeviceKind::Other)
      continue;
    join(device, *found->second);
    byAddress.erase(found);
  }
}

void Pairing::pairByNetName() {
  std::map<std::pair<std::size_t, std::string_view>, const Device*> byName;
  for (const auto& port : after_.ports) {
    if (port.name && port.device)
      byName.try_emplace({after_.deviceOf(port)->host, *port.name}, after_.deviceOf(port));
  }
  for (const auto& port : before_.ports) {
    if (!port.name || !port.device) continue;
    const auto found = byName.find({before_.deviceOf(port)->host, *port.name});
    if (found != byName.end()) join(*before_.deviceOf(port), *found->second);
  }
}

void Pairing::pairInOrder(std::size_t host, DeviceKind kind) {
  const auto before = unpairedInOrder(before_, host, kind, afterOf_);
  const auto after = unpairedInOrder(after_, host, kind, beforeOf_);
  const bool shrank = after.size() < before.size();
  const auto partners = shrank ? alignInOrder(after, before) : alignInOrder(before, after);
  for (std::size_t i = 0; i < partners.size(); ++i) {
    const auto& was = *before[shrank ? partners[i] : i].device;
    const auto& is = *after[shrank ? i : partners[i]].device;
    // At another address and of another model, it is another device.
    if (method_ == Method::Structure || !differ(was.ids.device, is.ids.device)) join(was, is);
  }
}

/// A switch without a partner of its bus id gets the one that stands above most of its devices.
void Pairing::pairSwitches() {
  std::map<std::pair<const Device*, const Device*>, int> votes;
  for (const auto& device : before_.devices) {
    if (afterOf(device) == nullptr || device.kind == DeviceKind::Switch) continue;
    const auto was = switchesAbove(before_, device);
    const auto is = switchesAbove(after_, *afterOf(device));
    for (std::size_t i = 0; was.size() == is.size() && i < was.size(); ++i) ++votes[{was[i], is[i]}];
  }
  std::vector<std::pair<std::pair<const Device*, const Device*>, int>> ranked(votes.begin(), votes.end());
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  for (const auto& [pair, count] : ranked) join(*pair.first, *pair.second);
}

}  // namespace topo
