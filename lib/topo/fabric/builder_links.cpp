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
  const auto own = nodeOfElement_[isLaterPartition(device) ? device.index : pci.index];
  const bool isBuilt =
      own && (fabric_.nodes[*own].kind == NodeKind::Gpu || fabric_.nodes[*own].kind == NodeKind::Npu);
  const auto isRead = [&](const Element& link) {
    return merge_.keeps(link) && (release_.reads(link.tag) || link.tag == Tag::Hccs);
  };
  const auto links = device.descendants();
  if (std::none_of(links.begin(), links.end(), isRead)) return;
  // A ranked GPU in what the library takes for a switch has been reported with its class.
  if (!isBuilt && !(own && device.has(Key::Rank))) reportUnbuiltGpu(device);
  if (!isBuilt) return;
  const auto& node = fabric_.nodes[*own];
  if (node.host != 0 && !release_.linksGpusOfLaterHosts) {
    auto& finding =
        findings_
            .add(Rule::HostHashMixed, pci.enclosing(Tag::Cpu)->spanOf(Key::HostHash),
                 "the cpu of {} has another host_hash than the first, so {} cannot find the GPU to link it",
                 describe(pci), release_.title)
            .as(Severity::Error, LoadResult::Rejected)
            .quote("{}", release_.unbuiltGpuMessage);
    if (merge_.isFinished())
      finding.onceFor("merged").note(
          "an absent host_hash counts as 0, and a cpu that the file omits is added with the machine's own");
  }
  // Of two GPUs with one bus id, the first gets the links of both.
  const auto from = isLaterPartition(device) ? *own : *find(node.kind, node.host, node.address);
  const double rate = readGpuLinkRate(release_, device);
  if (auto* gpu = std::get_if<GpuTraits>(&fabric_.nodes[from].traits)) gpu->linkRate = rate;
  for (const auto& link : device.children()) {
    if (isRead(link)) addPeerLink(link, from, rate);
  }
}

void FabricBuilder::reportUnbuiltGpu(const Element& gpu) {
  const auto& pci = *gpu.parent;
  auto& finding = gpu.has(Key::Rank)
                      ? findings_.add(Rule::ClassMisread, pci.spanOf(Key::Class),
                                      "{} has links, but {} builds no GPU for its class or its place",
                                      describe(pci), release_.title)
                      : reportMissing(release_, gpu, Key::Rank, LoadResult::Misread, findings_)
                            .note("a GPU without a rank is left out, but its links are still read");
  finding.as(Severity::Error, LoadResult::Rejected).quote("{}", release_.unbuiltGpuMessage);
}

void FabricBuilder::addPeerLink(const Element& link, NodeId from, double rate) {
  const auto kind = fabric_.nodes[from].kind;
  const auto cpu = fabric_.nodes[from].cpu;
  const auto peer = find(kind, fabric_.nodes[from].host, readBusNumber(link, Key::Target));
  if (link.tag == Tag::Hccs) {
    // No source gives a figure for these, so they limit no path.
    if (peer) accumulate(from, {*peer, LinkKind::GpuLink, kLocalBandwidth});
    return;
  }
  require(link, Key::Count);
  const double count = readInteger(link, Key::Count).value_or(0);
  if (link.tag == Tag::C2c) {
    require(link, Key::Bw);
    refuseC2cInTrap(link, from);
    return accumulateBoth(from, {cpu, LinkKind::C2c, count * readInteger(link, Key::Bw).value_or(0) / 1000});
  }
  const bool classed = link.has(Key::TClass);
  if (!classed && !release_.classifiesListedLinks) {
    reportMissing(release_, link, Key::TClass, LoadResult::Rejected, findings_)
        .note("earlier releases look it up");
    return;
  }
  // Detection looks the class up by the target, without checking that there is one.
  if (require(link, Key::TClass) && !classed) require(link, Key::Target, LoadResult::Crashes);
  const auto role = classed ? readClass(release_, link.text(Key::TClass))
                    : peer  ? ClassRole::Gpu
                            : ClassRole::GpuSwitch;
  if (role == ClassRole::Cpu && release_.crashesOnCpuLinkBelowSwitch &&
      link.parent->parent->parent->tag == Tag::Pci) {
    findings_
        .add(Rule::ClassMisread, link.spanOf(Key::TClass),
             "a link to the CPU from a GPU below a switch crashes {}", release_.title)
        .as(Severity::Error, LoadResult::Crashes);
  }
  if (role != ClassRole::Gpu) {
    if (role != ClassRole::Cpu && !gpuSwitch_)
      gpuSwitch_ = addNode(NodeKind::GpuSwitch, nullptr, std::nullopt);
    return accumulateBoth(from,
                          {role == ClassRole::Cpu ? cpu : *gpuSwitch_, LinkKind::GpuLink, count * rate});
  }
  require(link, Key::Target);
  if (!peer) return void(strayLinks_.insert(&link));
  // The link reaches each partition in the peer's `pci`.
  for (auto to = *peer; to < fabric_.nodes.size() && fabric_.nodes[to].kind == kind &&
                        elementOfNode_[to] == elementOfNode_[*peer];
       ++to)
    connectOneWay(from, {to, LinkKind::GpuLink, count * rate}, link);
}

/// To find the CPU, the library follows each node's widest link. One that leads down brings it back for ever.
void FabricBuilder::refuseC2cInTrap(const Element& link, NodeId gpu) {
  using enum Release::C2cTrap;
  if (release_.c2cTrap == None) return;
  const auto& nodes = fabric_.nodes;
  for (const auto* up = fabric_.uplinkOf(gpu); up != nullptr && nodes[up->to].kind == NodeKind::Switch;) {
    const auto above = up->to;
    up = fabric_.uplinkOf(above);
    const auto leadsAstray = [&](const Link& down) {
      return &down != up && up != nullptr && down.kind == LinkKind::Pci && down.bandwidth >= up->bandwidth &&
             (release_.c2cTrap == AnyChild || nodes[down.to].kind == NodeKind::Switch);
    };
    if (std::ranges::none_of(nodes[above].links, leadsAstray)) continue;
    findings_
        .add(Rule::MisplacedElement, link.span, "<c2c> on a GPU below {} crashes {}", nodes[above].describe(),
             release_.title)
        .as(Severity::Error, LoadResult::Crashes)
        .note("a link down from that switch is as wide as its uplink, so the library never finds the CPU")
        .advise("use NCCL 2.26 or later")
        .onceFor("c2c");
    return;
  }
}

void FabricBuilder::addSwitchLink(const Element& link) {
  const auto from = nodeOfElement_[link.parent->index];
  if (!from || fabric_.nodes[*from].kind != NodeKind::Switch) {
    findings_
        .add(Rule::MisplacedElement, link.span, "<pcilink> belongs in a switch, which {} is not",
             describe(*link.parent))
        .as(Severity::Error, LoadResult::Rejected);
    return;
  }
  require(link, Key::Target);
  const auto peer = find(NodeKind::Switch, fabric_.nodes[*from].host, readBusNumber(link, Key::Target));
  if (peer) connectOneWay(*from, {*peer, LinkKind::Pci, kLocalBandwidth}, link);
}

void FabricBuilder::joinCpus() {
  auto& nodes = fabric_.nodes;
  const auto cpus = fabric_.all(NodeKind::Cpu);
  // No library reads so many, and joining them all would take memory out of all proportion.
  constexpr std::size_t kMostCpus = 1024;
  if (cpus.size() > kMostCpus) return;
  const auto island = [&](NodeId cpu) {
    return std::pair(nodes[cpu].host, release_.isolatesUnknownNumaNode &&
                                          readInteger(*elementOfNode_[cpu], Key::NumaId) == -1);
  };
  for (const auto from : cpus) {
    const auto bandwidth = readCpuBandwidth(release_, *elementOfNode_[from]);
    for (const auto to : cpus) {
      if (to != from && island(to) == island(from))
        nodes[from].links.push_back({to, LinkKind::Sys, bandwidth});
    }
  }
}

/// A link of the peer's that leads nowhere may be the missing reverse.
void FabricBuilder::explainByLinksOf(const Element& peer, Finding& oneWay) const {
  bool named = false;
  for (const auto& link : peer.children()) {
    if (!link.is(release_.gpuLink) && !link.is(Tag::Pcilink)) continue;
    if (!link.has(Key::Target)) oneWay.restsOn(link.tagSpan());
    if (!strayLinks_.contains(&link) || !link.has(Key::Target) || std::exchange(named, true)) continue;
    oneWay.note("it has a link to {}, which the file does not list", link.text(Key::Target));
  }
}

void FabricBuilder::checkReverseLinks() {
  for (const auto& link : directedLinks_) {
    if (fabric_.nodes[link.to].linkTo(link.from, link.kind) != nullptr) continue;
    const auto& peer = *elementOfNode_[link.to];
    auto& finding = findings_.add(Rule::LinkOneWay, link.source->spanOf(Key::Target),
                                  "{} lists a link to {}, which lists none back",
                                  describe(*elementOfNode_[link.from]), peer.text(Key::BusId));
    const auto* peerGpu = peer.child(Tag::Gpu);
    explainByLinksOf(peerGpu != nullptr ? *peerGpu : peer, finding);
    const bool peerListsLinks = peerGpu != nullptr && peerGpu->child(Tag::Xgmi) != nullptr;
    if (merge_.detects() && link.source->tag == Tag::Xgmi &&
        (release_.addsMissingGpuLinks || !peerListsLinks)) {
      finding.as(Severity::Error, LoadResult::Loads)
          .note("it loads only on the assumption that detection supplies the missing XGMI link")
          .note("without that, the library says: Failed to find reverse path from remNode");
      continue;
    }
    finding.quote("Failed to find reverse path from remNode");
    if (merge_.detects() && link.source->tag == Tag::Nvlink)
      finding.note("this assumes that detection adds no NVLink");
  }
}

void FabricBuilder::checkSize() {
  if (!release_.mostNodesOfAKind || !release_.mostLinksOfANode) return;
  std::array<std::size_t, static_cast<std::size_t>(NodeKind::GpuSwitch) + 1> counts{};
  for (NodeId id = 0; id < fabric_.nodes.size(); ++id) {
    const auto& node = fabric_.nodes[id];
    const auto* element = elementOfNode_[id];
    if (element == nullptr) continue;
    if (counts.at(static_cast<std::size_t>(node.kind))++ == *release_.mostNodesOfAKind) {
      findings_.add(Rule::TooManyNodes, element->span,
                    "{} is one more than the {} of its kind that {} builds", describe(*element),
                    *release_.mostNodesOfAKind, release_.title);
    }
    if (node.links.size() > *release_.mostLinksOfANode) {
      findings_.add(Rule::TooManyNodes, element->span, "{} has {} links; {} holds {}", describe(*element),
                    node.links.size(), release_.title, *release_.mostLinksOfANode);
    }
  }
}

void FabricBuilder::connectBoth(NodeId from, const Link& link) {
  fabric_.nodes[from].links.push_back(link);
  fabric_.nodes[link.to].links.push_back({from, link.kind, link.bandwidth});
}

bool FabricBuilder::accumulate(NodeId from, const Link& link) {
  auto& links = fabric_.nodes[from].links;
  const auto same = std::find_if(links.rbegin(), links.rend(), [&](const auto& known) {
    return known.to == link.to && known.kind == link.kind;
  });
  if (same != links.rend()) {
    same->bandwidth += link.bandwidth;
    return false;
  }
  links.push_back(link);
  return true;
}

void FabricBuilder::accumulateBoth(NodeId from, const Link& link) {
  accumulate(from, link);
  accumulate(link.to, {from, link.kind, link.bandwidth});
}

void FabricBuilder::connectOneWay(NodeId from, const Link& link, const Element& source) {
  if (accumulate(from, link)) directedLinks_.push_back({from, link.to, link.kind, &source});
}

void FabricBuilder::sortLinks() {
  for (auto& node : fabric_.nodes) {
    if (!std::ranges::is_sorted(node.links, std::greater(), &Link::bandwidth))
      std::ranges::stable_sort(node.links, std::greater(), &Link::bandwidth);
  }
}

}  // namespace topo
