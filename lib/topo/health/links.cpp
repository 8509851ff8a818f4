#include <algorithm>
#include <map>

#include "topo/health/checks.hpp"
#include "topo/inventory/names.hpp"
#include "topo/machine/network.hpp"
#include "topo/validate/checks.hpp"
#include "topo/validate/link_census.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {
namespace {

bool servesJobs(const Element& pci) {
  const std::span inside(&pci, pci.descendantCount + 1);
  return std::any_of(inside.begin(), inside.end(), [](const auto& each) {
    return each.is(Tag::Pci) &&
           (kindOf(each) == DeviceKind::Gpu || kindOf(each) == DeviceKind::Npu || isFastNic(each));
  });
}

/// A port is known by its function and number, which unlike its name do not shift; failing those, by name.
std::pair<std::string_view, std::string_view> identityOf(const Element& net) {
  const auto* pci = net.enclosing(Tag::Pci);
  return {pci != nullptr ? pci->text(Key::BusId) : net.text(Key::Name), net.text(Key::Port)};
}

void reportDownPort(const Element& net, const Outline& expected, Findings& findings) {
  auto& finding = findings.add(Rule::PortDown, {}, "port {} is down", netName(net));
  const auto theirs = expected.all(Tag::Net);
  auto same = std::find_if(theirs.begin(), theirs.end(),
                           [&](const auto* other) { return identityOf(*other) == identityOf(net); });
  if (same == theirs.end())
    same = std::find_if(theirs.begin(), theirs.end(),
                        [&](const auto* other) { return netName(*other) == netName(net); });
  if (same == theirs.end()) {
    finding.note("it may be uncabled");
  } else if (isDown(**same)) {
    finding.note("so is the expected node's").severity = Severity::Note;
  } else {
    finding.note("the expected node has it up").severity = Severity::Error;
  }
}

}  // namespace

void checkPcieLinks(const Outline& outline, Findings& findings) {
  std::set<std::optional<BusId>> seen;
  for (const auto* pci : outline.all(Tag::Pci)) {
    const auto most = linkOf(*pci);
    const auto now = currentLinkOf(*pci);
    // A device's functions and partitions share its link.
    if (now == most || !seen.insert(busIdOf(*pci).value_or(BusId{}).firstFunction()).second) continue;
    auto& finding = findings.add(Rule::LinkDegraded, {}, "{} runs at {}, but both ends can do {}",
                                 describe(*pci), now.str(), most.str());
    if (now.bandwidth() && most.bandwidth())
      finding.note("that is {} GB/s instead of {}", formatNumber(*now.bandwidth()),
                   formatNumber(*most.bandwidth()));
    if (now.lanes == most.lanes && leadsToOneGpu(*pci)) {
      finding.note("an idle GPU lowers its link's speed, so check it under load").severity = Severity::Note;
    } else if (!servesJobs(*pci)) {
      finding.severity = Severity::Warning;
    }
  }
}

void checkPeerLinkCounts(const Outline& outline, Findings& findings) {
  for (const auto tag : {Tag::Gpu, Tag::Npu}) {
    for (const auto& [device, links, usual] : findLinkShortfalls(outline.all(tag))) {
      findings.add(
          Rule::GpuLinksFewer, {}, "{} has {} {} links where its peers have {}", describe(*device), links,
          tag == Tag::Npu ? "HCCS" : releaseOfFile(outline.root()->text(Key::Version)).gpuLinkTitle, usual);
    }
  }
}

void checkPorts(const Outline& outline, const Machine* machine, const Outline& expected, Findings& findings) {
  std::map<std::pair<std::string, std::optional<std::int64_t>>, std::string> layers;
  for (const auto& port : machine != nullptr ? readNetworkPorts(*machine) : std::vector<NetworkPort>())
    layers[{port.name, port.number}] = port.linkLayer;
  std::map<std::string, std::vector<const Element*>> peers;
  for (const auto* net : outline.all(Tag::Net)) {
    if (isDown(*net)) reportDownPort(*net, expected, findings);
    if (numberOf(*net, Key::Speed) <= 0) continue;
    const auto* pci = net->enclosing(Tag::Pci);
    const auto port = numberOf(*net, Key::Port);
    // Without a PCI function, the name's stem is all that tells the model.
    const auto name = net->text(Key::Name);
    const auto model = pci != nullptr ? fmt::format("{}:{}", pci->text(Key::Vendor), pci->text(Key::Device))
                                      : std::string(name.substr(0, name.find_last_not_of(kDigits) + 1));
    peers[fmt::format("{} {} {}", model, layers[{std::string(name), port}], port == 0)].push_back(net);
  }
  for (const auto& [model, nets] : peers) {
    std::int64_t fastest = 0;
    for (const auto* net : nets) fastest = std::max(fastest, *numberOf(*net, Key::Speed));
    for (const auto* net : nets) {
      const auto speed = *numberOf(*net, Key::Speed);
      if (speed < fastest)
        findings.add(Rule::PortSlow, {}, "port {} runs at {} where its peers reach {}", netName(*net),
                     netSpeedText(speed), netSpeedText(fastest));
    }
  }
}

}  // namespace topo
