#include <map>

#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/peers.hpp"

namespace topo {

// Whether Ethernet ports can reach their like on other hosts.
namespace {

using PeerPorts = std::vector<const Port*>;

void checkGidsAreRoutable(const Checkup& checkup, const PeerPorts& peers) {
  const auto& node = checkup.node;
  const auto routable = std::ranges::count(peers, true, &Port::isRoutable);
  const bool hasOtherNetwork = std::ranges::any_of(node.ports, [](const Port& port) {
    return port.servesJobs() && (port.isRoutable == true || port.linkLayer == "InfiniBand");
  });
  std::vector<std::string> labels;
  for (const auto* port : peers) {
    if (port->isRoutable != false) continue;
    labels.push_back(port->label);
    if (routable == 0) continue;
    auto& finding =
        checkup.report(Rule::NoRoutableGid, "{} has no routable GID, unlike its peers", describe(node, *port))
            .onPort(node.busIdOf(*port), port->label);
    if (port->interfaceName) finding.advise(fmt::format("give {} an IP address", *port->interfaceName));
    if (2 * routable <= std::ssize(peers)) finding.severity = Severity::Warning;
  }
  if (routable > 0 || labels.empty()) return;
  checkup
      .report(Rule::NoRoutableGid, "{} {} no routable GID", listed(labels),
              labels.size() > 1 ? "have" : "has")
      .on(labels.size() == 1 ? node.busIdOf(*peers.front()) : std::nullopt)
      .note("that is by design on a flat network, or where only pods get addresses")
      .severity = hasOtherNetwork && labels.size() <= 2 ? Severity::Note : Severity::Warning;
}

/// RoCE sends the largest of these packets that fits the MTU with its headers.
std::int64_t rocePacketSize(std::int64_t mtu) {
  constexpr std::int64_t kHeaders = 96;
  std::int64_t size = 4096;
  while (size > 256 && size + kHeaders > mtu) size /= 2;
  return size;
}

void compareWithPeers(const Checkup& checkup, const PeerPorts& peers, DifferenceKind kind,
                      std::optional<std::int64_t> Port::*value) {
  std::map<std::int64_t, std::size_t> counts;
  for (const auto* port : peers) {
    if (port->*value) ++counts[*(port->*value)];
  }
  if (counts.size() < 2 || checkup.options.ignoredKinds.contains(kind)) return;
  // Of values that are as common, the larger MTU and the lower index are the likelier to be meant.
  const bool isMtu = kind == DifferenceKind::Mtu;
  const auto [usual, usualCount] = *std::ranges::max_element(
      counts, {}, [&](const auto& each) { return std::pair(each.second, isMtu ? each.first : ~each.first); });
  for (const auto* port : peers) {
    const auto own = port->*value;
    if (!own || own == usual) continue;
    auto& finding = checkup
                        .report(Rule::UnlikePeers, "{} has {} {} where its peers have {}",
                                describe(checkup.node, *port), infoOf(kind).measure.noun, *own, usual)
                        .onPort(checkup.node.busIdOf(*port), port->label)
                        .about(kind);
    if (isMtu && port->isRdma() && rocePacketSize(*own) == rocePacketSize(usual)) {
      finding.note("RoCE sends packets of one size under both").severity = Severity::Note;
    } else if (counts.at(*own) == usualCount && usualCount > 1) {
      finding.note("half of them do, so they may be on another network").severity = Severity::Note;
    } else if (!isMtu) {
      finding.note("no one NCCL_IB_GID_INDEX fits them all");
    }
  }
}

}  // namespace

void checkAddressesDiffer(const Checkup& checkup) {
  std::map<IpAddress, const Port*> firstWith;
  for (const auto& port : checkup.node.ports) {
    const auto* gid = bestRoutableGid(port.addresses.gids);
    if (gid == nullptr || !port.servesJobs() || !checkup.scope.covers(port)) continue;
    const auto& first = *firstWith.try_emplace(gid->address, &port).first->second;
    // The members of a bond have its address, and may have no interface of their own.
    if (!port.interfaceName || !first.interfaceName || port.interfaceName == first.interfaceName) continue;
    checkup
        .report(Rule::AddressRepeated, "{} has the address {}, as {} has", describe(checkup.node, port),
                gid->address.str(), first.label)
        .onPort(checkup.node.busIdOf(port), port.label)
        .advise(fmt::format("give {} or {} another address", *first.interfaceName, *port.interfaceName));
  }
}

void checkAddresses(const Checkup& checkup) {
  std::map<std::pair<PortPeerGroup, std::optional<std::string>>, PeerPorts> groups;
  for (const auto& port : checkup.node.ports) {
    if ((port.mtu || port.isRoutable) && port.device && port.servesJobs() && checkup.scope.covers(port))
      groups[{peerGroupOf(checkup.node, port), port.linkLayer}].push_back(&port);
  }
  for (const auto& [group, peers] : groups) {
    checkGidsAreRoutable(checkup, peers);
    compareWithPeers(checkup, peers, DifferenceKind::Mtu, &Port::mtu);
    compareWithPeers(checkup, peers, DifferenceKind::GidIndex, &Port::gidIndex);
  }
}

}  // namespace topo
