#include <algorithm>
#include <array>
#include <utility>

#include "topo/fabric/builder.hpp"
#include "topo/loader/reading.hpp"
#include "topo/loader/required.hpp"
#include "topo/xml/meaning.hpp"

namespace topo {

void FabricBuilder::addPeerLinks(const Element& device) {
  const auto& pci = *device.parent;
  const auto own = nodeOfElement_[pci.index];
  const bool isBuilt =
      own && (fabric_.nodes[*own].kind == NodeKind::Gpu || fabric_.nodes[*own].kind == NodeKind::Npu);
  const auto children = device.children();
  const auto isRead = [&](const Element& link) {
    return merge_.keeps(link) && (release_.reads(link.tag) || link.tag == Tag::Hccs);
  };
  for (const auto& link : children) {
    if (!isRead(link)) continue;
    if (isBuilt &&
        (fabric_.nodes[*own].host == 0 || release_.linksGpusOfLaterHosts || purpose_ == Purpose::Show)) {
      // Of two GPUs with one bus id, the first gets the links of both.
      const auto& node = fabric_.nodes[*own];
      addPeerLink(link, *find(node.kind, node.host, node.address));
      continue;
    }
    if (own && !isBuilt && device.has(Key::Rank)) return;  // reported with the class
    auto& finding =
        isBuilt
            ? findings_.add(Rule::HostHashMixed, pci.enclosing(Tag::Cpu)->spanOf(Key::HostHash),
                            "this cpu's host_hash is not the first one's, so {} cannot find {} to link it",
                            release_.title, describe(pci))
        : device.has(Key::Rank)
            ? findings_.add(Rule::ClassMisread, pci.spanOf(Key::Class),
                            "{} has links, but {} builds no GPU for its class or its place", describe(pci),
                            release_.title)
            : reportMissing(release_, device, Key::Rank, Verdict::Misread, findings_)
                  .note("a GPU without a rank is left out, but its links are still read");
    finding.as(Severity::Error, Verdict::Rejected).quote("{}", release_.unbuiltGpuMessage);
    return;
  }
}

void FabricBuilder::addPeerLink(const Element& link, NodeId from) {
  const auto kind = fabric_.nodes[from].kind;
  const auto cpu = fabric_.nodes[from].cpu;
  const auto peer = find(kind, fabric_.nodes[from].host, readBusNumber(link.text(Key::Target)));
  if (link.tag == Tag::Hccs) {
    // No source gives a figure for these, so they limit no path.
    if (peer) connect(from, {*peer, LinkKind::GpuLink, kLocalBandwidth, &link});
    return;
  }
  require(link, Key::Count);
  const double count = readInteger(link.text(Key::Count));
  if (link.tag == Tag::C2c) {
    require(link, Key::Bw);
    return connectBoth(from, {cpu, LinkKind::C2c, count * readInteger(link.text(Key::Bw)) / 1000, &link});
  }
  const bool classed = link.has(Key::TClass);
  // Detection looks the class up by the target, without checking that there is one.
  if (require(link, Key::TClass) && !classed) require(link, Key::Target, Verdict::Crashes);
  const auto role = classed ? readClass(release_, link.text(Key::TClass))
                    : peer  ? ClassRole::Gpu
                            : ClassRole::GpuSwitch;
  const double bandwidth = purpose_ == Purpose::Show ? count * readGpuLinkRate(release_, *link.parent) : 0;
  if (role == ClassRole::Gpu) {
    if (classed) require(link, Key::Target);
    if (peer) return connect(from, {*peer, LinkKind::GpuLink, bandwidth, &link});
    strayLinks_.insert(&link);
    return;
  }
  if (role != ClassRole::Cpu && !gpuSwitch_) gpuSwitch_ = addNode(NodeKind::GpuSwitch, nullptr, std::nullopt);
  connectBoth(from, {role == ClassRole::Cpu ? cpu : *gpuSwitch_, LinkKind::GpuLink, bandwidth, &link});
}

void FabricBuilder::addSwitchLink(const Element& link) {
  const auto from = nodeOfElement_[link.parent->index];
  if (!from || fabric_.nodes[*from].kind != NodeKind::Switch) {
    findings_
        .add(Rule::MisplacedElement, link.span, "<pcilink> belongs in a switch, which {} is not",
             describe(*link.parent))
        .as(Severity::Error, Verdict::Rejected);
    return;
  }
  require(link, Key::Target);
  const auto peer = find(NodeKind::Switch, fabric_.nodes[*from].host, readBusNumber(link.text(Key::Target)));
  if (peer) connect(*from, {*peer, LinkKind::Pci, kLocalBandwidth, &link});
}

void FabricBuilder::joinCpus() {
  auto& nodes = fabric_.nodes;
  const auto cpus = fabric_.all(NodeKind::Cpu);
  const auto island = [&](NodeId cpu) {
    return std::pair(nodes[cpu].host,
                     release_.isolatesUnknownNumaNode && readInteger(*nodes[cpu].element, Key::NumaId) == -1);
  };
  for (const auto from : cpus) {
    const auto bandwidth = readCpuBandwidth(release_, *nodes[from].element);
    for (const auto to : cpus) {
      if (to != from && island(to) == island(from))
        nodes[from].links.push_back({to, LinkKind::Sys, bandwidth, nodes[from].element});
    }
  }
}

/// A link of the peer's that leads nowhere may be the missing reverse.
void FabricBuilder::explainByLinksOf(const Element& peer, Diagnostic& oneWay) const {
  bool named = false;
  for (const auto& link : peer.children()) {
    if (!link.is(release_.gpuLink) && !link.is(Tag::Pcilink)) continue;
    if (!link.has(Key::Target)) oneWay.restsOn(link.tagSpan());
    if (!strayLinks_.contains(&link) || !link.has(Key::Target) || std::exchange(named, true)) continue;
    oneWay.note("it has a link to {}, which the file does not list", link.text(Key::Target));
  }
}

void FabricBuilder::checkReverseLinks() {
  if (purpose_ == Purpose::Show) return;
  const auto& nodes = fabric_.nodes;
  for (NodeId id = 0; id < nodes.size(); ++id) {
    for (const auto& link : nodes[id].links) {
      const bool directional = link.source->tag == Tag::Pcilink ||
                               (link.kind == LinkKind::GpuLink && nodes[link.to].kind == NodeKind::Gpu);
      if (!directional || nodes[link.to].linkTo(id, link.kind) != nullptr) continue;
      const auto& peer = *nodes[link.to].element;
      auto& finding = findings_.add(Rule::LinkOneWay, link.source->spanOf(Key::Target),
                                    "{} lists a link to {}, which lists none back",
                                    describe(*nodes[id].element), peer.text(Key::BusId));
      const auto* peerGpu = peer.child(Tag::Gpu);
      explainByLinksOf(peerGpu != nullptr ? *peerGpu : peer, finding);
      const bool peerListsLinks = peerGpu != nullptr && peerGpu->child(Tag::Xgmi) != nullptr;
      if (merge_.detects() && link.source->tag == Tag::Xgmi &&
          (release_.addsMissingGpuLinks || !peerListsLinks)) {
        finding.as(Severity::Error, Verdict::Loads)
            .note("it loads only on the assumption that detection supplies the missing XGMI link")
            .note("without that, the library says: Failed to find reverse path from remNode");
        continue;
      }
      finding.quote("Failed to find reverse path from remNode");
      if (merge_.detects() && link.source->tag == Tag::Nvlink)
        finding.note("this assumes that detection adds no NVLink");
    }
  }
}

void FabricBuilder::checkSize() {
  if (!release_.mostNodesOfAKind || !release_.mostLinksOfANode) return;
  std::array<std::size_t, static_cast<std::size_t>(NodeKind::GpuSwitch) + 1> counts{};
  for (const auto& node : fabric_.nodes) {
    if (node.element == nullptr) continue;
    if (counts.at(static_cast<std::size_t>(node.kind))++ == *release_.mostNodesOfAKind) {
      findings_.add(Rule::TooManyNodes, node.element->span,
                    "{} is one more than the {} of its kind that {} builds", describe(*node.element),
                    *release_.mostNodesOfAKind, release_.title);
    }
    if (node.links.size() > *release_.mostLinksOfANode) {
      findings_.add(Rule::TooManyNodes, node.element->span, "{} has {} links; {} holds {}",
                    describe(*node.element), node.links.size(), release_.title, *release_.mostLinksOfANode);
    }
  }
}

/// Repeats add up.
void FabricBuilder::connect(NodeId from, const Link& link) {
  auto& links = fabric_.nodes[from].links;
  // Only the stated links can repeat; searching for the others would make a wide switch quadratic.
  const bool mayRepeat = link.source->tag != Tag::Pci && link.source->tag != Tag::Net;
  const auto same =
      !mayRepeat ? links.rend() : std::find_if(links.rbegin(), links.rend(), [&](const auto& known) {
        return known.to == link.to && known.kind == link.kind;
      });
  if (same == links.rend()) return links.push_back(link);
  same->bandwidth += link.bandwidth;
}

void FabricBuilder::connectBoth(NodeId from, const Link& link) {
  connect(from, link);
  connect(link.to, {from, link.kind, link.bandwidth, link.source});
}

}  // namespace topo
