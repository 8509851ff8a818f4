#include "topo/plan/what_if.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <bit>

#include "topo/base/error.hpp"
#include "topo/base/text.hpp"
#include "topo/fabric/edits.hpp"
#include "topo/inventory/names.hpp"
#include "topo/plan/bottlenecks.hpp"

namespace topo {
namespace {

/// What a name stands for.
struct Named {
  NodeId id;
  const Port* port = nullptr;  ///< if it is a port's name

  std::string label(const Fabric& fabric) const { return port != nullptr ? port->label : fabric.labelOf(id); }
};

std::optional<Named> findNamed(const PlanSubject& subject, std::string_view name) {
  const auto& fabric = subject.fabric;
  for (const auto& port : subject.node.ports) {
    const auto net = port.label == name || (port.number && fmt::format("{}:{}", port.name.value_or(""),
                                                                       *port.number) == name)
                         ? subject.netOf(port)
                         : std::nullopt;
    if (net) return Named{*net, &port};
  }
  const auto lower = lowerCase(name);
  const auto id = BusId::parseTyped(name);
  for (NodeId each = 0; each < fabric.nodes.size(); ++each) {
    const auto& node = fabric.nodes[each];
    if (node.kind == NodeKind::Cpu) continue;
    const auto label = lowerCase(fabric.labelOf(each));
    if (label == lower || (node.kind == NodeKind::Nic && endLabelOf(fabric, each) == name) ||
        (node.kind == NodeKind::Gpu && label == "gpu" + lower) ||
        (node.kind == NodeKind::GpuSwitch && lower == "nvswitch"))
      return Named{each};
  }
  const auto* device = subject.node.deviceAt(id);
  if (const auto node = device != nullptr ? subject.nodeOf(*device) : std::nullopt) return Named{*node};
  // A file may have invented it.
  for (const auto each : fabric.all(NodeKind::Switch)) {
    if (id && id == BusId::parseTyped(fabric.nodes[each].name)) return Named{each};
  }
  return std::nullopt;
}

Named requireNamed(const PlanSubject& subject, std::string_view option, std::string_view name) {
  const auto named = findNamed(subject, name);
  if (named && !subject.fabric.nodes[named->id].isRemoved) return *named;
  if (named) throw Error("{}: {} has been left out already", option, name);
  std::vector<std::string> known;
  for (const auto kind : {NodeKind::Gpu, NodeKind::Net}) {
    std::vector<std::string> labels;
    for (const auto id : subject.fabric.all(kind)) labels.push_back(subject.fabric.labelOf(id));
    if (!labels.empty()) known.push_back(listed(labels, 3));
  }
  throw Error("{}: the job has no GPU, port or bus id \"{}\"; it has {}", option, name,
              fmt::join(known, "; "));
}

/// Bus ids have colons of their own, so each colon is tried.
std::optional<std::pair<NodeId, NodeId>> findEnds(const PlanSubject& subject, std::string_view name) {
  for (auto colon = name.find(':'); colon != std::string_view::npos; colon = name.find(':', colon + 1)) {
    const auto one = findNamed(subject, name.substr(0, colon));
    const auto other = findNamed(subject, name.substr(colon + 1));
    if (one && other) return std::pair(one->id, other->id);
  }
  return std::nullopt;
}

/// One port's part of a net, of which the plugin may have joined two.
void setPortBandwidth(PlanSubject& subject, const Named& named, double bandwidth) {
  auto& net = subject.fabric.nodes[named.id];
  const bool isJoined = named.port != nullptr && named.port->name != net.name;
  const double others =
      isJoined ? net.links.front().bandwidth - netBandwidth(named.port->megabits.value_or(0)) : 0;
  if (others + bandwidth <= 0) return removeNode(subject.fabric, named.id);
  std::get<NetTraits>(net.traits).isSpeedKnown = true;
  setBandwidth(subject.fabric, named.id, net.adapter(), LinkKind::Net, others + bandwidth);
  if (bandwidth > 0) return;
  auto names = split(net.name, "+");
  std::erase(names, *named.port->name);
  net.name = fmt::format("{}", fmt::join(names, "+"));
  subject.matchPorts();
}

void setPortSpeed(PlanSubject& subject, std::string_view name, const Named& named, std::int64_t megabits) {
  const auto node = subject.fabric.nodes[named.id];
  if (node.kind != NodeKind::Net && node.kind != NodeKind::Nic)
    throw Error("--set: {} is no NIC, so it has no port speed", name);
  if (node.kind == NodeKind::Net) setPortBandwidth(subject, named, netBandwidth(megabits));
  for (const auto& link : node.links) {
    if (node.kind == NodeKind::Nic && link.kind == LinkKind::Net)
      setPortBandwidth(subject, {link.to}, netBandwidth(megabits));
  }
}

/// A PCIe link as an option would have it.
struct ChangedUplink {
  NodeId id;
  Device* device;  ///< null if a file has invented it
  PcieLink link;   ///< its maximum, with the wanted figures in their place
};

ChangedUplink changedUplink(PlanSubject& subject, std::string_view option, std::string_view name,
                            const Named& named, const PcieLink& wanted) {
  const auto& fabric = subject.fabric;
  const auto id = fabric.nodes[named.id].kind == NodeKind::Net ? fabric.nodes[named.id].adapter() : named.id;
  if (fabric.uplinkOf(id) == nullptr)
    throw Error("{}: {} counts no PCIe link for {}", option, subject.release.title, name);
  const auto* device = subject.deviceOf(named.id);
  auto link = device != nullptr ? device->maximumLink : PcieLink();
  if (wanted.generation) link.generation = wanted.generation;
  if (wanted.lanes) link.lanes = wanted.lanes;
  if (!link.bandwidth())
    throw Error("{}: the link of {} is unknown, so give both figures, as in {}=gen5x16", option, name, name);
  return {id, device != nullptr ? &subject.node.devices[device->index] : nullptr, link};
}

void setMaximum(PlanSubject& subject, const ChangedUplink& uplink) {
  auto& fabric = subject.fabric;
  setBandwidth(fabric, uplink.id, fabric.uplinkOf(uplink.id)->to, LinkKind::Pci, *uplink.link.bandwidth());
  subject.trainedUplinks.erase(uplink.id);
  if (uplink.device == nullptr) return;
  uplink.device->maximumLink = uplink.link;
  uplink.device->trainedLink = {};
}

/// The device's name, and its value in lower case.
std::pair<std::string_view, std::string> splitAssignment(std::string_view assignment) {
  const auto equals = assignment.rfind('=');
  return {assignment.substr(0, equals),
          equals == std::string_view::npos ? "" : lowerCase(assignment.substr(equals + 1))};
}

/// `x8`, `gen4` or `gen4x8`.
std::optional<PcieLink> parsePcieLink(std::string_view text) {
  const auto cross = std::min(text.find('x'), text.size());
  const auto speed = trimmed(text.substr(0, cross));
  const auto width = text.substr(cross);
  const auto link = PcieLink::parse(speed, width);
  const bool isSound = speed.empty() != link.generation.has_value() &&
                       width.empty() != link.lanes.has_value() && !text.empty() &&
                       std::has_single_bit(static_cast<unsigned>(link.lanes.value_or(1)));
  return isSound && (speed.empty() || speed.starts_with("gen")) ? std::optional(link) : std::nullopt;
}

}  // namespace

void cutGpuLink(PlanSubject& subject, NodeId gpu, NodeId other) {
  auto& nodes = subject.fabric.nodes;
  if (nodes[gpu].kind != NodeKind::Gpu) std::swap(gpu, other);
  const auto* link = nodes[gpu].linkTo(other, LinkKind::GpuLink);
  if (link == nullptr)
    throw Error("--without: no GPU link joins {} and {}", subject.fabric.labelOf(gpu),
                subject.fabric.labelOf(other));
  const double rate = nodes[gpu].asGpu().linkRate;
  const bool hasOthersLeft = nodes[other].kind != NodeKind::Gpu && link->bandwidth > 1.5 * rate;
  setBandwidth(subject.fabric, gpu, other, LinkKind::GpuLink, hasOthersLeft ? link->bandwidth - rate : 0);
}

std::string leaveOut(PlanSubject& subject, std::string_view name) {
  auto& fabric = subject.fabric;
  if (const auto ends = findNamed(subject, name) ? std::nullopt : findEnds(subject, name)) {
    const auto [one, other] = *ends;
    cutGpuLink(subject, one, other);
    const bool isOfPair = fabric.nodes[one].kind == fabric.nodes[other].kind;
    return fmt::format("without {} link between {} and {}", isOfPair ? "the" : "one", fabric.labelOf(one),
                       fabric.labelOf(other));
  }
  const auto named = requireNamed(subject, "--without", name);
  const auto label = named.label(fabric);
  if (named.port != nullptr) {
    setPortBandwidth(subject, named, 0);
  } else {
    removeNode(fabric, named.id);
  }
  return "without " + label;
}

std::string setLink(PlanSubject& subject, std::string_view assignment) {
  constexpr int kMostGigabits = 100000;
  const auto [name, value] = splitAssignment(assignment);
  const auto gigabits = value.ends_with('g') ? parseInteger(value.substr(0, value.size() - 1)) : std::nullopt;
  const auto link = parsePcieLink(value);
  if (!link && !(gigabits > 0 && gigabits <= kMostGigabits))
    throw Error("--set: \"{}\" is not of the form DEVICE=x8, DEVICE=gen4, DEVICE=gen4x8 or PORT=200G",
                assignment);
  const auto named = requireNamed(subject, "--set", name);
  const auto label = named.label(subject.fabric);
  if (link) {
    const auto uplink = changedUplink(subject, "--set", name, named, *link);
    setMaximum(subject, uplink);
    return fmt::format("with {} in a {} slot", label, uplink.link.str());
  }
  const auto megabits = std::int64_t{1000} * *gigabits;
  setPortSpeed(subject, name, named, megabits);
  return fmt::format("with {} at {}", label, netSpeedText(megabits));
}

std::string degradeLink(PlanSubject& subject, std::string_view assignment) {
  const auto [name, value] = splitAssignment(assignment);
  const auto wanted = parsePcieLink(value);
  if (!wanted)
    throw Error("--degrade: \"{}\" is not of the form DEVICE=x8, DEVICE=gen4 or DEVICE=gen4x8", assignment);
  const auto named = requireNamed(subject, "--degrade", name);
  const auto uplink = changedUplink(subject, "--degrade", name, named, *wanted);
  if (uplink.device != nullptr) {
    const auto& maximum = uplink.device->maximumLink;
    const auto exceeds = [](std::optional<int> figure, std::optional<int> most) {
      return most && figure > most;
    };
    if (exceeds(uplink.link.generation, maximum.generation) || exceeds(uplink.link.lanes, maximum.lanes))
      throw Error("--degrade: the link of {} can do only {}; --set changes that", name, maximum.str());
    uplink.device->trainedLink = uplink.link;
  }
  subject.trainedUplinks[uplink.id] = *uplink.link.bandwidth();
  return fmt::format("with {} degraded to {}", named.label(subject.fabric), uplink.link.str());
}

}  // namespace topo
