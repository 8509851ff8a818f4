#include "topo/render/marks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "topo/base/text.hpp"
#include "topo/inventory/names.hpp"
#include "topo/inventory/slow_ports.hpp"

namespace topo {

Marks::Marks(const Inventory& node) : node_(node), isTemplate_(node.isTemplate()) {
  for (const auto& slow : findSlowLinks(node)) slowLinks_.emplace(slow.device->index, slow);
  for (const auto& slow : findSlowPorts(node)) slowPorts_.insert(slow.port->index);
  const auto shortfalls = findLinkShortfalls(node);
  for (const auto& shortfall : shortfalls) shortfalls_.emplace(shortfall.device->physical, shortfall);
  missingLinks_ = findMissingLinks(node, shortfalls);
}

Caption Marks::pcieLink(const Device& device) const {
  const auto most = device.bestLink();
  Caption caption{most.str()};
  // A template leaves to detection what it does not state.
  if (!most.generation && !isTemplate_) caption.text += most.lanes ? ", speed unknown" : "link unknown";
  for (auto [entry, end] = slowLinks_.equal_range(device.physical); entry != end; ++entry) {
    const auto& slow = entry->second;
    caption.isFault = caption.isFault || slow.reason != SlowLink::Reason::BelowMaximum || !slow.mayBeIdle;
    if (slow.reason != SlowLink::Reason::BelowMaximum) {
      caption.text += " (narrow)";
      continue;
    }
    caption.text += ", now " + slow.actual.str();
    if (most.bandwidth() && slow.actual.bandwidth())
      caption.text += fmt::format(" ({}, now {} GB/s{})", formatNumber(*most.bandwidth()),
                                  formatNumber(*slow.actual.bandwidth()), slow.mayBeIdle ? "; idle?" : "");
  }
  return caption;
}

Caption Marks::port(const Port& port) const {
  if (port.isDown()) return {port.awaitsManager ? "no subnet manager" : "down", true};
  if (!port.megabits) return {"speed unknown"};
  const bool isSlow = slowPorts_.contains(port.index);
  Caption caption{netSpeedText(*port.megabits) + (isSlow ? " (slow)" : ""), isSlow};
  if (port.role == PortRole::SwitchManagement) caption.text += ", manages the NVSwitches";
  if (port.members.empty()) return caption;
  const auto fastest = std::ranges::max(port.members, {}, &Interface::megabits).megabits;
  const auto down = std::ranges::count(port.members, false, &Interface::isUp);
  const auto noun = fastest ? netSpeedText(*fastest) + " port" : "port";
  caption.text += ", a bond of " + (port.members.size() == 2 ? fmt::format("two {}s", noun)
                                                             : counted(port.members.size(), noun));
  if (down > 0) caption.text += fmt::format(" ({} down)", down);
  caption.isFault = caption.isFault || down > 0;
  return caption;
}

Caption Marks::peerLinks(const Device& device) const {
  const auto tally = tallyLinks(node_, device);
  const auto peers = linksToPhysicalPeers(node_, device);
  std::vector<std::string> parts;
  std::int64_t toPeers = 0;
  for (const auto& [peer, count] : peers) toPeers += count;
  if (!peers.empty())
    parts.push_back(
        fmt::format("{} to {}", countedLinks(toPeers, *tally.technology), counted(peers.size(), "peer")));
  if (tally.toSwitch > 0) parts.push_back(countedLinks(tally.toSwitch, *tally.technology) + " to NVSwitch");
  const auto text = fmt::format("{}", fmt::join(parts, ", "));
  const auto shortfall = shortfalls_.find(device.physical);
  if (shortfall == shortfalls_.end()) return {text};
  const auto& [shortDevice, technology, links, usual] = shortfall->second;
  return {fmt::format("{} ({} missing)", text.empty() ? countedLinks(0, technology) : text, usual - links),
          true};
}

std::vector<std::string> Marks::sentences() const {
  std::vector<std::string> sentences;
  for (auto entry = slowLinks_.begin(); entry != slowLinks_.end();
       entry = slowLinks_.upper_bound(entry->first)) {
    const auto& device = node_.devices[entry->first];
    if (leadsToJobDevice(node_, device))
      sentences.push_back(fmt::format("{}: {}", describe(node_, device), pcieLink(device).text));
  }
  for (const auto& [index, shortfall] : shortfalls_)
    sentences.push_back(
        fmt::format("{}: {}", describe(node_, node_.devices[index]), peerLinks(node_.devices[index]).text));
  for (const auto& each : node_.ports) {
    if (const auto caption = port(each); caption.isFault)
      sentences.push_back(fmt::format("{}: {}", describe(node_, each), caption.text));
  }
  return sentences;
}

}  // namespace topo
